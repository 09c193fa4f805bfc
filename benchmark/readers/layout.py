"""Brings a file's grid to the canonical layout (see `contracts.grid`) and crops it to a box."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import GEOGRAPHIC, Grid
from benchmark.readers.reading import Box

MAX_FRAME_CELLS = 120_000_000

_PLAUSIBLE = {"precipitation_rate": (0, 1000), "precipitation_amount": (0, 2000), "reflectivity": (-100, 100)}


@dataclass(frozen=True)
class Layout:
    """The canonical grid, and which of the file's rows and columns fill it."""

    grid: Grid
    rows: slice
    columns: slice | NDArray[np.intp]

    def arrange(self, values: NDArray[Any]) -> NDArray[np.float32]:
        """From the file's `(..., y, x)`. A crop is a copy, so the whole frame can be freed."""
        return np.ascontiguousarray(values[..., self.rows, :][..., self.columns], dtype=np.float32)


def check_size(ny: int, nx: int) -> None:
    if ny * nx > MAX_FRAME_CELLS:
        raise Refusal(f"a frame of {ny} x {nx} cells is over the limit of {MAX_FRAME_CELLS:,}")


def lay_out(x: ArrayLike, y: ArrayLike, crs: str, bbox: Box | None) -> Layout:
    """`x` and `y` are the cell centres in the file's order, in degrees or metres."""
    x, y = np.asarray(x, float), np.asarray(y, float)
    check_size(y.size, x.size)
    if crs == GEOGRAPHIC:
        x = _signed_longitudes(x)
    _, columns = np.unique(x, return_index=True)
    rows = np.argsort(-y, kind="stable")
    x, y = x[columns], y[rows]
    grid = Grid(
        crs=crs,
        dx=_step(x, "x"),
        dy=_step(y, "y"),
        x0=round(x[0], 6),
        y0=round(y[0], 6),
        nx=x.size,
        ny=y.size,
    )
    if bbox is not None:
        top, bottom, left, right = _window(grid, bbox)
        rows, columns = rows[top:bottom], columns[left:right]
        corner = {"x0": round(grid.x[left], 6), "y0": round(grid.y[top], 6)}
        grid = Grid(**{**grid.model_dump(), **corner, "nx": columns.size, "ny": rows.size})
    row_slice = _as_slice(rows)
    if row_slice is None:
        raise Refusal("the y coordinate neither rises nor falls throughout")
    return Layout(grid, row_slice, _as_slice(columns) or columns)


def suspect_flags(variable: str, values: NDArray[np.float32]) -> tuple[str, ...]:
    """What is odd about a field. The values stay as they are."""
    lowest, highest = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if np.isnan(lowest):
        return ("all_missing",)
    low, high = _PLAUSIBLE.get(variable, (-np.inf, np.inf))
    return ("out_of_range",) if lowest < low or highest > high else ()


def _signed_longitudes(x: NDArray[np.float64]) -> NDArray[np.float64]:
    """To -180..180. A regional grid across the date line runs on past 180, since it must stay whole."""
    signed = np.round((x + 180) % 360 - 180, 8)
    if x.size == 2 and np.ptp(signed) > 180:
        return signed % 360
    gaps = np.diff(np.unique(signed))
    if gaps.size > 1 and gaps.max() > 1.5 * np.median(gaps):
        return signed % 360
    return signed


def _step(centres: NDArray[np.float64], axis: str) -> float:
    if centres.size < 2 or not np.isfinite(centres).all():
        raise Refusal(f"the {axis} coordinate needs two or more different values, with none missing")
    step = (centres[-1] - centres[0]) / (centres.size - 1)
    # Coordinates kept as float32, or rounded, wander a little.
    if step == 0 or np.abs(centres - centres[0] - step * np.arange(centres.size)).max() > 0.1 * abs(step):
        raise Refusal(f"the {axis} coordinate is not evenly spaced; regrid the file first")
    return round(float(step), 9)


def _as_slice(indices: NDArray[np.intp]) -> slice | None:
    first, last = int(indices[0]), int(indices[-1])
    step = 1 if last >= first else -1
    if (np.diff(indices) != step).any():
        return None
    return slice(first, last + step if last + step >= 0 else None, step)


@lru_cache(maxsize=16)
def _window(grid: Grid, box: Box) -> tuple[int, int, int, int]:
    """The smallest block of rows and columns that holds every cell whose centre is in the box."""
    if not grid.located:
        raise Refusal("the grid has no projection, so a box cannot be placed on it; leave out --bbox")
    if grid.crs == GEOGRAPHIC:
        longitude, latitude = ((grid.x + 180) % 360 - 180)[None, :], grid.y[:, None]
    else:
        longitude, latitude = grid.to_lonlat(*np.meshgrid(grid.x, grid.y))
    slack = 1e-7
    inside = ((longitude >= box.west - slack) & (longitude <= box.east + slack)) & (
        (latitude >= box.south - slack) & (latitude <= box.north + slack)
    )
    rows, columns = np.flatnonzero(inside.any(axis=1)), np.flatnonzero(inside.any(axis=0))
    if rows.size < 2 or columns.size < 2:
        lon, lat = longitude[np.isfinite(longitude)], latitude[np.isfinite(latitude)]
        cause = "is narrower than two cells of" if rows.size else "is outside, or between the cells of,"
        raise Refusal(
            f"the box {box} {cause} the grid, which covers "
            f"{lon.min():.2f} {lat.min():.2f} {lon.max():.2f} {lat.max():.2f} (west, south, east, north)"
        )
    return (int(rows[0]), int(rows[-1]) + 1, int(columns[0]), int(columns[-1]) + 1)
