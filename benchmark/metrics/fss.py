"""The fractions skill score of Roberts and Lean (2008).

Windows are N x N, centred and zero-padded; an even window reaches one cell further toward index 0. A cell
without truth holds no event in either field, and no window centred on it is scored.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from benchmark.contracts.errors import Refusal
from benchmark.metrics.inputs import Floats, in_precision_of, paired, refuse_gaps
from benchmark.metrics.sums import Sums, skill

__all__ = ["FssSums", "fss_sums", "fss_table"]


@dataclass(frozen=True)
class FssSums(Sums):
    """Sums over cells of (f - o)^2 and of f^2 + o^2, for the event's fractions f and o in each window."""

    squared_error: float = 0.0
    worst_squared_error: float = 0.0

    @property
    def fss(self) -> float | None:
        """1 is perfect and 0 is no overlap. Undefined when neither field has an event."""
        return skill(self.squared_error, self.worst_squared_error)


def fss_sums(forecast: ArrayLike, observed: ArrayLike, *, threshold: float, window: int) -> FssSums:
    """The sums for one threshold, and one window width in cells."""
    return fss_table(forecast, observed, thresholds=[threshold], windows=[window])[threshold, window]


def fss_table(
    forecast: ArrayLike, observed: ArrayLike, *, thresholds: Sequence[float], windows: Sequence[int]
) -> dict[tuple[float, int], FssSums]:
    """The sums keyed by (threshold, window). All windows share one pass over the fields."""
    predicted, truth = paired(forecast, observed)
    if truth.ndim != 2:
        raise Refusal(f"FSS needs two-dimensional fields, not shape {truth.shape}.")
    if len(windows) == 0 or any(window < 1 or window != int(window) for window in windows):
        raise Refusal(f"An FSS window must be a whole number of cells, 1 or more, not {list(windows)}.")
    refuse_gaps(predicted, truth)
    # A window wider than this sees the whole grid from every cell.
    widths = np.array([min(window, 2 * max(truth.shape) + 1) for window in windows], dtype=np.int64)
    table = {}
    for threshold in thresholds:
        levels = in_precision_of(predicted, threshold), in_precision_of(truth, threshold)
        totals = _window_sums(predicted, truth, *levels, widths)
        for window, (error, worst) in zip(windows, totals.tolist(), strict=True):
            table[threshold, window] = FssSums(error / int(window) ** 4, worst / int(window) ** 4)
    return table


@njit(cache=True, nogil=True)
def _window_sums(
    forecast: Floats,
    truth: Floats,
    forecast_level: np.floating,
    truth_level: np.floating,
    widths: NDArray[np.int64],
) -> NDArray[np.float64]:
    """Both sums for each width, in event counts.

    Only the last rows of each summed-area table are kept, in a ring that stays in the processor's cache.
    """
    rows, columns = truth.shape
    pad = widths.max() // 2
    ring = min(widths.max(), rows) + 1
    tables = np.zeros((ring, 2, columns + 2 * pad + 1), np.int32)
    totals = np.zeros((widths.size, 2))
    for row in range(rows + pad):
        done = min(row + 1, rows)
        if row < rows:
            above, current = tables[row % ring], tables[done % ring]
            _add_row(forecast[row], truth[row], forecast_level, truth_level, above, current, pad)
        for index, width in enumerate(widths):
            centre = row - (width - 1) // 2
            if 0 <= centre < rows:
                top, bottom = tables[max(centre - width // 2, 0) % ring], tables[done % ring]
                if top[0, -1] != bottom[0, -1] or top[1, -1] != bottom[1, -1]:
                    error, worst = _score_row(top, bottom, truth[centre], pad - width // 2, width)
                    totals[index, 0] += error
                    totals[index, 1] += worst
    return totals


@njit(cache=True, nogil=True)
def _add_row(
    forecast: Floats,
    truth: Floats,
    forecast_level: np.floating,
    truth_level: np.floating,
    above: NDArray[np.int32],
    current: NDArray[np.int32],
    pad: int,
) -> None:
    forecast_row, truth_row = current[0, pad + 1 :], current[1, pad + 1 :]
    warned = happened = 0
    for column in range(truth.size):
        warned += (forecast[column] >= forecast_level) & (truth[column] == truth[column])
        happened += truth[column] >= truth_level
        forecast_row[column] = warned
        truth_row[column] = happened
    forecast_row[truth.size :] = warned
    truth_row[truth.size :] = happened
    for field in range(2):
        target, source = current[field], above[field]
        for column in range(target.size):
            target[column] += source[column]


# The terms are whole numbers, so reordering the sum for vector instructions does not change it.
@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _score_row(
    top: NDArray[np.int32], bottom: NDArray[np.int32], truth: Floats, left: int, width: int
) -> tuple[float, float]:
    right = left + width
    f00, f01, f10, f11 = top[0, left:], top[0, right:], bottom[0, left:], bottom[0, right:]
    o00, o01, o10, o11 = top[1, left:], top[1, right:], bottom[1, left:], bottom[1, right:]
    error = worst = 0.0
    for x in range(truth.size):
        known = 1.0 if truth[x] == truth[x] else 0.0
        warned = known * np.int32(f11[x] - f10[x] - f01[x] + f00[x])
        happened = known * np.int32(o11[x] - o10[x] - o01[x] + o00[x])
        error += (warned - happened) * (warned - happened)
        worst += warned * warned + happened * happened
    return error, worst
