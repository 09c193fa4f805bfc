"""Classifies a sentence by comparing it with labelled examples, through a linear head over the encoders."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.feature_extraction.text import HashingVectorizer

from benchmark.contracts.task import Hazard
from benchmark.tracks.service.reader.encoders import Encoders, Vectors

HEAD = Path(__file__).with_name("head.npz")
_REMEMBERED = 50_000
_SPELLING = HashingVectorizer(analyzer="char_wb", ngram_range=(2, 4), n_features=2**13, alternate_sign=False)


@dataclass(frozen=True)
class Examples:
    """Labelled sentences, as parallel arrays. An empty hazard stands for all."""

    texts: NDArray[np.str_]
    kinds: NDArray[np.str_]
    hazards: NDArray[np.str_]
    meanings: Vectors

    def suiting(self, hazard: str) -> NDArray[np.bool_]:
        return np.isin(self.hazards, ("", hazard))


def features(
    encoders: Encoders, examples: Examples, texts: Sequence[str], allowed: NDArray[np.bool_]
) -> list[Vectors]:
    """Four blocks, a row for each text. `allowed` says which examples each text may be compared with.

    They are its meaning, its likeness to each kind, its relation to the nearest sound advice, and its spelling.
    """
    meanings = encoders.meanings(texts)
    likeness = np.where(allowed, meanings @ examples.meanings.T, -1)
    nearest = [np.sort(likeness[:, examples.kinds == kind])[:, -3:] for kind in np.unique(examples.kinds)]
    premises = examples.texts[np.where(examples.kinds == "advice", likeness, -1).argmax(axis=1)]
    relations = encoders.relations(premises.tolist(), texts)
    compared = np.column_stack([*nearest, relations[:, :3] / 10])
    return [meanings, compared, relations[:, 3:], _SPELLING.transform(texts).toarray().astype(np.float32)]


class Reader:
    """Reads in batches, and remembers what it has read."""

    def __init__(self) -> None:
        self._encoders = Encoders()
        with np.load(HEAD) as stored:
            meanings = stored["meanings"].astype(np.float32)
            self._examples = Examples(stored["texts"], stored["kinds"], stored["hazards"], meanings)
            self._classes, self._weights, self._bias = stored["classes"], stored["weights"], stored["bias"]
        self._read: dict[tuple[Hazard, str], dict[str, float]] = {}

    def read(self, hazard: Hazard, passages: Sequence[str]) -> dict[str, dict[str, float]]:
        """Probabilities are rounded to hundredths, and those that round to zero are left out."""
        if len(self._read) > _REMEMBERED:
            self._read = {}
        read = self._read
        if new := sorted({text for text in passages if (hazard, text) not in read}):
            blocks = features(self._encoders, self._examples, new, self._examples.suiting(hazard)[None, :])
            chances = softmax(np.hstack(blocks) @ self._weights.T + self._bias, axis=1).round(2)
            for text, row in zip(new, chances.tolist(), strict=True):
                read[hazard, text] = {
                    k: round(p, 2) for k, p in zip(self._classes.tolist(), row, strict=True) if p
                }
        return {text: read[hazard, text] for text in passages}
