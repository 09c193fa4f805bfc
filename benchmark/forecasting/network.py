"""Frozen weights that turn predictors into a probability."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from benchmark.forecasting.history import Field
from benchmark.forecasting.predictors import Predictors

WEIGHTS_FOLDER = Path(__file__).parent / "training"
WEIGHTS_FORMAT = 1


@dataclass(frozen=True, eq=False)
class Network:
    """Dense layers with ReLU between them. With one layer it is a logistic regression.

    The input is every product of a setting's term with 1 or a predictor, as `design` lays it out.
    """

    weights: list[Field]
    biases: list[Field]

    def probability(self, predictors: Predictors) -> Field:
        rows, columns, count = predictors.fields.shape
        # The setting is the same at every cell, so it is folded into the first layer once.
        first = np.tensordot(
            predictors.setting, self.weights[0].reshape(-1, count + 1, self.biases[0].size), 1
        )
        values = predictors.fields.reshape(-1, count) @ first[1:] + (first[0] + self.biases[0])
        for weight, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            values = np.maximum(values, 0, out=values) @ weight + bias
        return np.asarray(1 / (1 + np.exp(-np.clip(values, -30, 30)))).reshape(rows, columns)


def design(setting: Field, cells: Field) -> Field:
    """The network's input for (cell, predictor) values."""
    with_constant = np.insert(cells, 0, 1, axis=1)
    return (setting[None, :, None] * with_constant[:, None, :]).reshape(len(cells), -1)


@cache
def frozen_network(tool: str, kind: str) -> Network:
    document = json.loads((WEIGHTS_FOLDER / f"{tool}.json").read_text())
    if document["format"] != WEIGHTS_FORMAT:
        raise ValueError(f"The weights of {tool} have format {document['format']}, not {WEIGHTS_FORMAT}.")
    stored = document["networks"][kind]
    return Network(*([np.array(layer, np.float32) for layer in stored[key]] for key in ("weights", "biases")))
