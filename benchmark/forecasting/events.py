"""The events that a nowcast gives probabilities for, and whether they happened."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from benchmark.contracts.errors import Refusal
from benchmark.forecasting.history import CellSize, Field, checked_cell_size

__all__ = ["Event", "observe", "within_radius"]

TIME_TOLERANCE_MINUTES = 0.01


@dataclass(frozen=True)
class Event:
    """A value of `threshold` or more: at a cell at one time, or near a cell at any time in (start, end]."""

    kind: Literal["point", "neighbourhood"]
    threshold: float
    start_minutes: float
    end_minutes: float
    radius_km: float = 0.0

    def __post_init__(self) -> None:
        numbers = (self.threshold, self.start_minutes, self.end_minutes, self.radius_km)
        if not all(math.isfinite(number) and number >= 0 for number in numbers) or self.threshold == 0:
            raise Refusal(f"{self} needs a positive threshold, and times and a radius of 0 or more.")
        if self.kind == "point":
            if self.start_minutes != self.end_minutes or self.radius_km:
                raise Refusal(f"{self} is a point event, so it must start when it ends and have no radius.")
        elif self.kind != "neighbourhood":
            raise Refusal(f"An event is 'point' or 'neighbourhood', not {self.kind!r}.")
        elif self.start_minutes >= self.end_minutes:
            raise Refusal(f"{self} must end after it starts.")


def observe(event: Event, frames: ArrayLike, minutes: ArrayLike, *, cell_km: CellSize) -> Field:
    """1 where the event happened and 0 where not, from (time, y, x) frames at `minutes` after the origin.

    A cell is NaN if it is missing in any frame that the event needs, whatever happened around it: a mask that
    depended on the outcome would bias the base rate.
    """
    fields, offsets = np.asarray(frames, dtype=np.float32), np.asarray(minutes, dtype=np.float64)
    if fields.ndim != 3 or offsets.shape != fields.shape[:1]:
        raise Refusal(
            f"Truth needs (time, y, x) frames, one a time: got {fields.shape} for {offsets.size} times."
        )
    if event.kind == "point":
        needed = np.abs(offsets - event.end_minutes) <= TIME_TOLERANCE_MINUTES
    else:
        shifted = offsets - TIME_TOLERANCE_MINUTES
        needed = (shifted > event.start_minutes) & (shifted <= event.end_minutes)
    if not needed.any():
        raise Refusal(f"No frame verifies {event}: the frames are at {offsets.tolist()} minutes.")
    reached, missing = np.zeros((2, *fields.shape[1:]), dtype=bool)
    for index in np.flatnonzero(needed):
        reached |= fields[index] >= np.float32(event.threshold)
        missing |= np.isnan(fields[index])
    outcome = within_radius(reached, event.radius_km, cell_km).astype(np.float32)
    outcome[missing] = np.nan
    return outcome


def within_radius(marked: NDArray[np.bool_], radius_km: float, cell_km: CellSize) -> NDArray[np.bool_]:
    """The cells whose centre is at most `radius_km` from a marked cell's. Any radius costs the same."""
    height, width = checked_cell_size(cell_km)
    if radius_km == 0 or not marked.any():
        return marked
    reach = radius_km * (1 + 1e-9)  # keeps a cell that lies exactly on the circle
    rows_km = np.arange(min(int(reach / height), len(marked)) + 1) * height
    chords = np.minimum(np.sqrt(np.maximum(reach**2 - rows_km**2, 0)) / width, marked.shape[1])
    return _dilate(np.ascontiguousarray(marked), np.append(chords.astype(np.int32) + 1, 0).astype(np.int32))


@njit(cache=True, nogil=True)
def _dilate(marked: NDArray[np.bool_], spans: NDArray[np.int32]) -> NDArray[np.bool_]:
    """`spans[d]` is how many cells a mark d rows away covers, from its own column outward. The last is 0."""
    rows, columns = marked.shape
    far = spans.size - 1
    distance = np.full((rows + 1, columns), far, np.int32)
    for y in range(rows - 1, -1, -1):
        for x in range(columns):
            distance[y, x] = 0 if marked[y, x] else min(distance[y + 1, x] + 1, far)
    near = np.zeros((rows, columns), np.bool_)
    nearest = np.full(columns, far, np.int32)
    for y in range(rows):
        closest = far
        for x in range(columns):
            nearest[x] = min(nearest[x] + 1, distance[y, x])
            closest = min(closest, nearest[x])
        if closest == far:
            continue
        end = 0
        for x in range(columns):
            end = max(end, x + spans[nearest[x]])
            near[y, x] = x < end
        start = columns
        for x in range(columns - 1, -1, -1):
            start = min(start, x - spans[nearest[x]])
            near[y, x] |= x > start
    return near
