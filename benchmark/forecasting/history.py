"""The radar frames that a nowcast starts from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchmark.contracts.errors import Refusal

Field = NDArray[np.float32]
CellSize = tuple[float, float]

HISTORY_MINUTES = 30  # no tool looks further back from the newest frame, unless that leaves it only one


@dataclass(frozen=True, eq=False, init=False)
class RadarHistory:
    """Rain rates in mm/h as (time, y, x), oldest first, with NaN where there is no coverage.

    `minutes` are the frames' offsets from the forecast's origin; a delayed feed ends below 0.
    `cell_km` is a cell's (height, width).
    """

    frames: Field
    minutes: tuple[float, ...]
    cell_km: CellSize

    def __init__(self, frames: ArrayLike, minutes: ArrayLike, cell_km: CellSize) -> None:
        rates = np.ascontiguousarray(frames, dtype=np.float32)
        offsets = np.asarray(minutes, dtype=np.float64)
        if rates.ndim != 3 or rates.size == 0:
            raise Refusal(
                f"A radar history needs at least one frame, as (time, y, x), not shape {rates.shape}."
            )
        if offsets.shape != rates.shape[:1]:
            raise Refusal(f"A radar history has {len(rates)} frames but {offsets.size} times.")
        if not (np.isfinite(offsets).all() and (np.diff(offsets) > 0).all() and offsets[-1] <= 0):
            raise Refusal(
                f"A radar history's minutes must rise and end at 0 or before, not {offsets.tolist()}."
            )
        object.__setattr__(self, "frames", rates)
        object.__setattr__(self, "minutes", tuple(offsets.tolist()))
        object.__setattr__(self, "cell_km", checked_cell_size(cell_km))

    @property
    def shape(self) -> tuple[int, int]:
        return self.frames.shape[1], self.frames.shape[2]

    @property
    def age_minutes(self) -> float:
        """How long before the origin the newest frame was observed."""
        return -self.minutes[-1]

    def spaced_indices(self, step_minutes: float = 10) -> list[int]:
        """The frames nearest to each whole step back from the newest, oldest first.

        This makes a 2-minute and a 10-minute feed look alike to the tools.
        """
        return spaced_indices(self.minutes, step_minutes)


def spaced_indices(minutes: Sequence[float], step_minutes: float = 10) -> list[int]:
    """As `RadarHistory.spaced_indices`, from the times alone, so that the other frames need not be loaded."""
    ages = minutes[-1] - np.array(minutes)
    chosen = {len(ages) - 1}
    if len(ages) > 1:
        usable = np.flatnonzero(ages[:-1] <= max(HISTORY_MINUTES + 1, ages[-2]))
        for wanted in np.arange(step_minutes, HISTORY_MINUTES + 1, step_minutes):
            chosen.add(int(usable[np.argmin(np.abs(ages[usable] - wanted))]))
    return sorted(chosen)


def checked_cell_size(cell_km: CellSize) -> CellSize:
    sizes = np.asarray(cell_km, dtype=np.float64)
    if sizes.shape != (2,) or not (np.isfinite(sizes) & (sizes > 0)).all():
        raise Refusal(f"A cell's size must be a positive (height, width) in km, not {cell_km}.")
    return float(sizes[0]), float(sizes[1])
