"""Checks and conversions that every metric applies to its arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchmark.contracts.errors import Refusal

Floats = NDArray[np.floating[Any]]


def as_floats(values: ArrayLike) -> Floats:
    """A contiguous float32 or float64 array, with NaN for masked cells. Copies only when it must."""
    array = np.asanyarray(values)
    if array.dtype not in (np.float32, np.float64):
        array = array.astype(np.float32 if array.dtype.itemsize <= 2 else np.float64)
    return np.asarray(np.ma.filled(array, np.nan), order="C")


def paired(forecast: ArrayLike, observed: ArrayLike) -> tuple[Floats, Floats]:
    """Both arrays as floats, refused unless they have one shape."""
    left, right = as_floats(forecast), as_floats(observed)
    if left.shape != right.shape:
        raise Refusal(f"The forecast has shape {left.shape}, but the observations have shape {right.shape}.")
    return left, right


def in_precision_of(field: Floats, threshold: float) -> np.floating[Any]:
    """The threshold rounded as the field was, so that a float32 0.7 reaches a threshold of 0.7."""
    if not np.isfinite(threshold):
        raise Refusal(f"A threshold must be a finite number, not {threshold}.")
    return field.dtype.type(threshold)


def refuse_cells(wrong: NDArray[np.bool_], cause: str) -> None:
    """Refuse if any cell is marked, naming how many and the first."""
    if wrong.any():
        first = tuple(int(index) for index in np.unravel_index(np.argmax(wrong), wrong.shape))
        raise Refusal(f"{cause} at {np.count_nonzero(wrong)} of {wrong.size} places, first at index {first}.")


def refuse_gaps(forecast: Floats, observed: Floats) -> None:
    """Only truth may mask a cell: otherwise a forecast could leave out the hard ones."""
    refuse_cells(np.isnan(forecast) & ~np.isnan(observed), "The forecast has no value where truth has one")
