"""A radar grid as its antenna sees it. A cube names no site, so the antenna is taken to stand at the centre."""

from functools import lru_cache

import numpy as np

from benchmark.quality.edits import Numbers

Shape = tuple[int, ...]
MOST_GATES = 240


@lru_cache(maxsize=4)
def bearings(shape: Shape) -> tuple[Numbers, Numbers]:
    """Each cell's azimuth, in degrees clockwise from the top of the grid, and its range in cells."""
    rows, columns = np.indices(shape, np.float32)
    north, east = (shape[0] - 1) / 2 - rows, columns - (shape[1] - 1) / 2
    return np.degrees(np.arctan2(east, north)) % 360, np.hypot(east, north)


def sector(shape: Shape, start: float, end: float) -> Numbers:
    """The cells from one azimuth clockwise to another."""
    return np.asarray((bearings(shape)[0] - start) % 360 <= (end - start) % 360)


def gate_cells(shape: Shape) -> float:
    return max(float(np.hypot(shape[0], shape[1])) / 2 / MOST_GATES, 1.0)


@lru_cache(maxsize=4)
def _gates(shape: Shape) -> tuple[Numbers, Numbers, Numbers]:
    angle = np.radians(np.arange(360))[:, None]
    distance = np.arange(0, np.hypot(shape[0], shape[1]) / 2 + gate_cells(shape), gate_cells(shape))
    rows = np.rint((shape[0] - 1) / 2 - distance * np.cos(angle)).astype(np.intp)
    columns = np.rint((shape[1] - 1) / 2 + distance * np.sin(angle)).astype(np.intp)
    inside = (rows >= 0) & (rows < shape[0]) & (columns >= 0) & (columns < shape[1])
    return rows * inside, columns * inside, inside


def to_rays(values: Numbers) -> Numbers:
    """Shaped (degree, gate), with NaN beyond the grid."""
    rows, columns, inside = _gates(values.shape)
    return np.where(inside, values[rows, columns], np.nan)


def from_rays(rays: Numbers, shape: Shape) -> Numbers:
    azimuth, distance = bearings(shape)
    gates = np.minimum(np.rint(distance / gate_cells(shape)).astype(np.intp), rays.shape[1] - 1)
    return np.asarray(rays[np.rint(azimuth).astype(np.intp) % 360, gates])
