"""Fits the weights of the `probabilistic` and `learned` nowcasts, and records how.

python -m benchmark.forecasting.training.fit DATA_FOLDER
"""

import argparse
import json
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import sklearn
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from benchmark.forecasting.events import Event, observe
from benchmark.forecasting.history import Field, RadarHistory
from benchmark.forecasting.network import WEIGHTS_FOLDER, WEIGHTS_FORMAT, design
from benchmark.forecasting.predictors import Outlook
from benchmark.forecasting.training.radar_cases import RadarCase, training_cases

SEED = 0
THRESHOLDS = (0.5, 1, 2, 4, 8, 16, 32)
LEADS = (0, 10, 20, 30, 40, 60, 90, 120, 150)
WINDOWS = ((0, 10), (0, 30), (0, 60), (30, 60), (60, 120), (0, 120))
RADII_KM = (0, 10, 20, 20, 20, 40)
# Forecast origins as frame numbers, and cells drawn for each event. Large and convective cases get more.
SAMPLING = {
    "mch_20150515": (range(3, 28, 5), 500),
    "fmi_20170509": (range(6, 20, 8), 300),
    "knmi_20100826": (range(6, 70, 20), 300),
    "bom_66_20201031": (range(6, 70, 3), 200),
    "mrms_preciprate_20190610": ((1, 3), 4000),
}
REGRESSION: dict[str, Any] = {"C": 0.01, "solver": "newton-cholesky"}
NETWORK: dict[str, Any] = {"hidden_layer_sizes": (16, 8), "alpha": 1.0, "batch_size": 512, "max_iter": 12}


@dataclass(frozen=True, eq=False)
class Examples:
    case: str
    event: Event
    inputs: Field
    outcomes: Field


def draw_examples(case: RadarCase, random: np.random.Generator) -> Iterator[Examples]:
    """Each case is also played backward, so that one day's net growth or decay is not learned as a rule."""
    origins, cells = SAMPLING[case.name]
    for played, origin in product((case, replace(case, frames=case.frames[::-1])), origins):
        history = played.history(origin)
        yield from _examples_at(played, origin, history, cells, 4, random)
        alone = RadarHistory(history.frames[-1:], [0], case.cell_km)
        yield from _examples_at(played, origin, alone, cells // 2, 1, random)


def _examples_at(
    case: RadarCase, origin: int, history: RadarHistory, cells: int, levels: int, random: np.random.Generator
) -> Iterator[Examples]:
    outlook, minutes = Outlook(history), case.minutes_from(origin)
    thresholds = random.choice(THRESHOLDS, levels, replace=False).tolist()
    events = [Event("point", level, lead, lead) for lead in LEADS for level in thresholds]
    for start, end in WINDOWS:
        radius_km = float(random.choice(RADII_KM))
        events += [Event("neighbourhood", level, start, end, radius_km) for level in thresholds]
    for event in (event for event in events if event.end_minutes <= minutes[-1]):
        predictors = outlook.predictors(event)
        truth = observe(event, case.frames, minutes, cell_km=case.cell_km)
        outcomes = cv2.resize(
            truth, predictors.grid.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT
        ).ravel()
        fields = predictors.fields.reshape(outcomes.size, -1)
        usable = (outlook.seen(event.start_minutes, predictors.grid).ravel() > 0.5) & ~np.isnan(outcomes)
        # Cells near rain are drawn more often. The choice never looks at the outcome, so it keeps calibration.
        interest = np.minimum(0.02 + fields[:, 4] + 0.2 * fields[:, 9], 1) * usable
        rate = cells / max(interest.sum(), 0.1 * usable.sum(), 1)
        if (chosen := np.flatnonzero(random.random(outcomes.size) < interest * rate)).size:
            inputs = design(predictors.setting, fields[chosen])
            yield Examples(case.name, event, inputs, np.asarray(outcomes[chosen], np.float32))


def fit(tool: str, examples: Iterable[Examples]) -> dict[str, Any]:
    """One network, by least log loss."""
    inputs, outcomes = map(np.concatenate, zip(*((e.inputs, e.outcomes) for e in examples), strict=True))
    if tool == "probabilistic":
        model = LogisticRegression(**REGRESSION).fit(inputs.astype(np.float64), outcomes)
        weights, biases = [model.coef_.T], [model.intercept_]
    else:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the epochs are fixed
            model = MLPClassifier(**NETWORK, random_state=SEED).fit(inputs, outcomes)
        weights, biases = model.coefs_, model.intercepts_
    return {
        "examples": len(outcomes),
        "weights": [layer.astype(np.float64).round(5).tolist() for layer in weights],
        "biases": [layer.astype(np.float64).round(5).tolist() for layer in biases],
    }


def write_weights(examples: list[Examples]) -> None:
    for tool, options in (("probabilistic", REGRESSION), ("learned", NETWORK)):
        method = {
            "script": "benchmark.forecasting.training.fit",
            "cases": list(SAMPLING),
            "seed": SEED,
            "scikit-learn": sklearn.__version__,
            "options": options,
        }
        networks = {
            kind: fit(tool, (drawn for drawn in examples if drawn.event.kind == kind))
            for kind in ("point", "neighbourhood")
        }
        document = {"format": WEIGHTS_FORMAT, "method": method, "networks": networks}
        (WEIGHTS_FOLDER / f"{tool}.json").write_text(json.dumps(document) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cases/ and radar/")
    random = np.random.default_rng(SEED)
    cases = training_cases(parser.parse_args().data)
    write_weights([drawn for case in cases for drawn in draw_examples(case, random)])


if __name__ == "__main__":
    main()
