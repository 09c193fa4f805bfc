"""Semi-Lagrangian advection: each cell takes the value found where its air came from."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from benchmark.forecasting.grids import Grid
from benchmark.forecasting.history import Field
from benchmark.forecasting.motion import Motion

STEP_MINUTES = 10.0


class Trajectories:
    """Backward paths through a steady motion field, traced once on its coarse grid and shared by all leads."""

    def __init__(self, motion: Motion) -> None:
        self._motion = motion
        self._steps = [np.zeros_like(motion.velocity)]

    def sources(self, minutes: float, grid: Grid) -> Field:
        """For each cell of `grid`, the (column, row) at which its rain was `minutes` earlier."""
        whole, rest = divmod(minutes, STEP_MINUTES)
        while len(self._steps) <= whole:
            self._steps.append(self._step_back(self._steps[-1], STEP_MINUTES))
        offset_km = self._step_back(self._steps[int(whole)], rest) if rest else self._steps[int(whole)]
        return self._positions(offset_km, grid)

    def _positions(self, offset_km: Field, grid: Grid) -> Field:
        offset = cv2.transform(offset_km, np.diag([1 / grid.cell_km[1], 1 / grid.cell_km[0]]))
        positions = grid.interpolate(np.asarray(offset))
        rows, columns = grid.shape
        positions[..., 0] += np.arange(columns, dtype=np.float32)
        positions[..., 1] += np.arange(rows, dtype=np.float32)[:, None]
        return positions

    def _step_back(self, offset_km: Field, minutes: float) -> Field:
        midpoint = offset_km - np.float32(minutes / 2) * self._velocity_at(offset_km)
        return offset_km - np.float32(minutes) * self._velocity_at(midpoint)

    def _velocity_at(self, offset_km: Field) -> Field:
        return sample(self._motion.velocity, self._positions(offset_km, self._motion.grid))


def window_times(start: float, end: float, *, step_minutes: float) -> list[float]:
    """Evenly spaced times in (start, end], at most a step apart. An instant gives itself."""
    count = max(1, math.ceil((end - start) / step_minutes))
    return [end - (end - start) * index / count for index in range(count)]


def sample(field: Field, sources: Field, *, outside: float | None = None, nearest: bool = False) -> Field:
    """The field at (column, row) positions. Beyond the grid it is `outside`, or else the edge's value."""
    return np.asarray(
        cv2.remap(  # type: ignore[call-overload]
            field,
            sources,
            None,
            cv2.INTER_NEAREST if nearest else cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT,
            borderValue=(outside or 0.0,) * 4,
        )
    )


def advect(field: Field, motion: Motion, minutes: Iterable[float], *, outside: float = np.nan) -> Field:
    """The field carried forward by each of `minutes`, as (time, y, x).

    Values are taken from the nearest cell, so peaks keep their strength. Rain from beyond the grid is `outside`.
    """
    (height, width), (rows, columns) = motion.grid.cell_km, motion.grid.shape
    grid = Grid(field.shape, (height * rows / field.shape[0], width * columns / field.shape[1]))
    paths = Trajectories(motion)
    values = np.ascontiguousarray(field, dtype=np.float32)
    return np.stack(
        [sample(values, paths.sources(lead, grid), outside=outside, nearest=True) for lead in minutes]
    )
