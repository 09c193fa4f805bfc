"""The Brier score, its reliability table and Murphy's (1973) decomposition."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from benchmark.metrics.inputs import Floats, paired, refuse_cells, refuse_gaps
from benchmark.metrics.sums import Sums, ratio, skill

__all__ = ["BrierSums", "ReliabilityRow", "brier_sums"]

BINS = 11  # centred on 0, 0.1, ... 1, so a forecast issued in tenths decomposes exactly
_EMPTY = (0.0,) * BINS


@dataclass(frozen=True)
class ReliabilityRow:
    """One occupied bin of a reliability diagram."""

    centre: float
    count: float
    mean_probability: float
    observed_frequency: float


@dataclass(frozen=True)
class BrierSums(Sums):
    """The squared error, and for each probability bin its cases, summed probability and events."""

    squared_error: float = 0.0
    bin_counts: tuple[float, ...] = _EMPTY
    bin_probabilities: tuple[float, ...] = _EMPTY
    bin_events: tuple[float, ...] = _EMPTY

    def as_dict(self) -> dict[str, float]:
        columns = {"n": self.bin_counts, "p": self.bin_probabilities, "o": self.bin_events}
        bins = {f"{key}{index}": column[index] for key, column in columns.items() for index in range(BINS)}
        return {"squared_error": self.squared_error, **bins}

    @classmethod
    def from_dict(cls, values: Mapping[str, float]) -> Self:
        columns = (tuple(float(values[f"{key}{index}"]) for index in range(BINS)) for key in "npo")
        return cls(float(values["squared_error"]), *columns)

    @property
    def count(self) -> float:
        return sum(self.bin_counts)

    @property
    def brier(self) -> float | None:
        """The mean of (probability - outcome) squared. It does not depend on the bins."""
        return ratio(self.squared_error, self.count)

    @property
    def base_rate(self) -> float | None:
        return ratio(sum(self.bin_events), self.count)

    @property
    def reliability_table(self) -> list[ReliabilityRow]:
        bins = zip(self.bin_counts, self.bin_probabilities, self.bin_events, strict=True)
        return [
            ReliabilityRow(index / (BINS - 1), count, probability / count, events / count)
            for index, (count, probability, events) in enumerate(bins)
            if count
        ]

    @property
    def reliability(self) -> float | None:
        """The mean squared gap between a bin's probability and its observed frequency; 0 is best."""
        rows = self.reliability_table
        return ratio(
            sum(r.count * (r.mean_probability - r.observed_frequency) ** 2 for r in rows), self.count
        )

    @property
    def resolution(self) -> float | None:
        """The mean squared gap between a bin's observed frequency and the base rate; more is better."""
        rate = self.base_rate
        if rate is None:
            return None
        return sum(r.count * (r.observed_frequency - rate) ** 2 for r in self.reliability_table) / self.count

    @property
    def uncertainty(self) -> float | None:
        """The Brier score of always forecasting the sample's base rate."""
        rate = self.base_rate
        return None if rate is None else rate * (1 - rate)

    @property
    def skill(self) -> float | None:
        """The Brier skill score against the sample's base rate."""
        return skill(self.brier, self.uncertainty)


def brier_sums(probability: ArrayLike, observed: ArrayLike) -> BrierSums:
    """Sum probabilities against outcomes that are 0, 1, or NaN where truth is missing."""
    forecast, outcome = paired(probability, observed)
    table = np.zeros((3, BINS))
    squared_error = _accumulate(forecast.ravel(), outcome.ravel(), table)
    if np.isnan(squared_error):
        refuse_gaps(forecast, outcome)
        known = ~np.isnan(outcome)
        refuse_cells(known & ((forecast < 0) | (forecast > 1)), "The probability is outside 0 to 1")
        refuse_cells(known & (outcome != 0) & (outcome != 1), "The outcome is neither 0 nor 1")
    return BrierSums(float(squared_error), *(tuple(column) for column in table.tolist()))


@njit(cache=True, nogil=True)
def _accumulate(forecast: Floats, outcome: Floats, table: NDArray[np.float64]) -> float:
    """Fill the table and return the squared error, or NaN at the first invalid pair."""
    squared_error = 0.0
    for cell in range(forecast.size):
        probability, event = np.float64(forecast[cell]), np.float64(outcome[cell])
        if np.isnan(event):
            continue
        if not (0 <= probability <= 1 and (event == 0 or event == 1)):
            return np.nan
        squared_error += (probability - event) ** 2
        # The margin sends a bin edge such as 0.35 upward in float32 and float64 alike.
        index = int(probability * (BINS - 1) + 0.500001)
        table[0, index] += 1
        table[1, index] += probability
        table[2, index] += event
    return squared_error
