"""A fitted controller: boosted trees as JSON, evaluated with numpy alone."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.base import Record

Values = NDArray[np.float64]
LEVEL = 0.9
"""Of every interval."""
BINS = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9)
MISSING = -1e9
"""Below every threshold, so that a tree can split the absent from the present."""


def matrix(rows: Sequence[Mapping[str, float]], names: Sequence[str]) -> Values:
    return np.array([[row.get(name, MISSING) for name in names] for row in rows], float).reshape(
        len(rows), -1
    )


def sigmoid(values: Any) -> Values:
    return np.asarray(1 / (1 + np.exp(-np.clip(values, -30, 30))))


class Trees(Record):
    """One member for each fold of families, which it never saw. A leaf points to itself."""

    names: tuple[str, ...]
    depth: int
    bases: tuple[float, ...]
    roots: tuple[tuple[int, ...], ...]
    feature: tuple[int, ...]
    threshold: tuple[float, ...]
    left: tuple[int, ...]
    right: tuple[int, ...]
    value: tuple[float, ...]

    @cached_property
    def _arrays(self) -> list[Any]:
        return [
            np.array(a) for a in (self.roots, self.feature, self.threshold, self.left, self.right, self.value)
        ]

    def members(self, rows: Sequence[Mapping[str, float]]) -> Values:
        """Shaped (row, member)."""
        roots, feature, threshold, left, right, value = self._arrays
        inputs, row = matrix(rows, self.names), np.arange(len(rows))[:, None, None]
        node = np.broadcast_to(roots, (len(rows), *roots.shape))
        for _ in range(self.depth):
            node = np.where(inputs[row, feature[node]] <= threshold[node], left[node], right[node])
        return np.asarray(value[node].sum(axis=2) + self.bases)


class Estimate(Record):
    mean: float
    low: float
    high: float


class Classifier(Record):
    trees: Trees
    slope: float
    intercept: float
    """Platt's scaling, from out-of-fold scores."""
    intervals: tuple[tuple[float, float], ...]
    """For each of `BINS`, where the out-of-fold frequency lay."""

    def members(self, rows: Sequence[Mapping[str, float]]) -> Values:
        return sigmoid(self.slope * self.trees.members(rows) + self.intercept)

    def clearly_over(self, chance: float, limit: float) -> bool:
        """Whether cases with this chance were, out of fold, above both the limit and the safest cases.

        A small fit never predicts much under 1%, and may put every case over a limit that it cannot resolve.
        """
        return self.estimate(chance).low > max(limit, min(high for _, high in self.intervals))

    def estimate(self, chance: float) -> Estimate:
        low, high = self.intervals[bisect_right(BINS, chance)]
        return Estimate(
            mean=round(chance, 4), low=round(min(low, chance), 4), high=round(max(high, chance), 4)
        )


class Valuation(Record):
    """An answer is worth its task's stake times the skill of its sources. A score is the mean of such worths."""

    stake: Trees
    """The logarithm of the most that a set wins or loses, as a share of the contract's mean range."""
    value: Trees
    ranking: Trees
    """Of a set's skill less the mean of its state's sets, which takes out the weather's share of the noise."""
    margin: float
    """Half the width of the conformal interval of one answer's worth."""
    kinds: dict[str, int]
    """The most sources of each kind that a training task had."""

    def knows(self, kinds: Iterable[str]) -> bool:
        """Trees cannot extrapolate, as from one model to eight."""
        return Counter(kinds) <= Counter(self.kinds)


def valuation_key(track: str, screened: bool) -> str:
    """An agent that checks nothing has models of its own, since faults cost it far more."""
    return track if screened else f"{track} unchecked"


class Fit(Record):
    format: Literal[1] = 1
    health: dict[str, Classifier]
    fault_rate: float
    """Among the training sources: the prior that `health` embodies."""
    valuations: dict[str, Valuation]
    """By `valuation_key`. On a track that training never met, the controller follows the routine."""
    gains: Classifier
    """That an answer beats the floor."""
    risk: Classifier
    static_skill: dict[str, dict[str, float]]
    """By contract, and by the kinds in a set joined with +: its lead over the task's other sets, without checks."""
    card: dict[str, Any]
