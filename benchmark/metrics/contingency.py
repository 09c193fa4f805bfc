"""Scores of a yes-or-no forecast, from its 2 x 2 table."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from benchmark.metrics.inputs import in_precision_of, paired, refuse_gaps
from benchmark.metrics.sums import Sums, ratio

__all__ = ["ContingencySums", "contingency_sums"]


@dataclass(frozen=True)
class ContingencySums(Sums):
    hits: float = 0.0
    false_alarms: float = 0.0
    misses: float = 0.0
    correct_negatives: float = 0.0

    @property
    def count(self) -> float:
        return self.hits + self.false_alarms + self.misses + self.correct_negatives

    @property
    def csi(self) -> float | None:
        """Critical success index: hits among all that was forecast or observed."""
        return ratio(self.hits, self.hits + self.false_alarms + self.misses)

    @property
    def pod(self) -> float | None:
        """Probability of detection: the share of events that were forecast."""
        return ratio(self.hits, self.hits + self.misses)

    @property
    def far(self) -> float | None:
        """False alarm ratio: the share of forecast events that did not happen."""
        return ratio(self.false_alarms, self.hits + self.false_alarms)

    @property
    def pofd(self) -> float | None:
        """Probability of false detection: the share of non-events that were forecast as events."""
        return ratio(self.false_alarms, self.false_alarms + self.correct_negatives)

    @property
    def bias(self) -> float | None:
        """Frequency bias: forecast events for each observed event."""
        return ratio(self.hits + self.false_alarms, self.hits + self.misses)

    @property
    def accuracy(self) -> float | None:
        return ratio(self.hits + self.correct_negatives, self.count)

    @property
    def ets(self) -> float | None:
        """Equitable threat score: CSI after taking away the hits expected by chance."""
        return ratio(self._determinant, self._determinant + self._errors * self.count)

    @property
    def heidke(self) -> float | None:
        """Heidke skill score: accuracy against that of chance."""
        return ratio(2 * self._determinant, 2 * self._determinant + self._errors * self.count)

    @property
    def peirce(self) -> float | None:
        """Peirce skill score: POD less POFD."""
        return None if self.pod is None or self.pofd is None else self.pod - self.pofd

    @property
    def _determinant(self) -> float:
        return self.hits * self.correct_negatives - self.false_alarms * self.misses

    @property
    def _errors(self) -> float:
        return self.false_alarms + self.misses


def contingency_sums(forecast: ArrayLike, observed: ArrayLike, *, threshold: float) -> ContingencySums:
    """Count events (values >= threshold) over the cells that have truth."""
    predicted, truth = paired(forecast, observed)
    refuse_gaps(predicted, truth)
    known = ~np.isnan(truth)
    warned = (predicted >= in_precision_of(predicted, threshold)) & known
    happened = truth >= in_precision_of(truth, threshold)
    hits, warnings, events, cells = (
        float(np.count_nonzero(mask)) for mask in (warned & happened, warned, happened, known)
    )
    return ContingencySums(hits, warnings - hits, events - hits, cells - warnings - events + hits)
