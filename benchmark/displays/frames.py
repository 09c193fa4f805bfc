"""A field as the map asks for it: a palette PNG of some window, or a block of exact values."""

import io
import json
import math
import threading
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import Grid
from benchmark.displays.colours import ColourScale

OVERVIEW_PIXELS = 1280
MAX_PIXELS = 4096
BLOCK_CELLS = 32

# Numba's fallback threading layer aborts the process when two threads enter it.
_datashader_lock = threading.Lock()


def answer(values: NDArray[Any], scale: ColourScale, query: Mapping[str, Any]) -> tuple[bytes, str]:
    """The body and content type for a frame's URL, to which the map may have added `window` or `values`."""
    if "values" in query:
        row, column = _integers(query, "values", 2)
        block = np.asarray(values[row : row + BLOCK_CELLS, column : column + BLOCK_CELLS], np.float32)
        # Through text, so that a float32 0.1 is sent as 0.1.
        rows = [[float(str(value)) if np.isfinite(value) else None for value in line] for line in block]
        return json.dumps(rows, separators=(",", ":")).encode(), "application/json"
    if "window" not in query:
        return render_frame(values, scale, step=overview_step(values.shape)), "image/png"
    top, left, bottom, right, step = _integers(query, "window", 5)
    part = values[top:bottom, left:right]
    if not part.size or not 1 <= step <= overview_step(values.shape) or max(part.shape) > MAX_PIXELS * step:
        raise Refusal(f"the window {query['window']!r} is off the grid, too coarse or too large")
    return render_frame(part, scale, step=step), "image/png"


def _integers(query: Mapping[str, Any], name: str, count: int) -> list[int]:
    parts = str(query[name]).split(",")
    if len(parts) != count or not all(part.isdecimal() and len(part) < 9 for part in parts):
        raise Refusal(f"{name} must be {count} whole numbers with commas between them")
    return [int(part) for part in parts]


def overview_step(shape: tuple[int, ...]) -> int:
    """How many cells make a pixel's side in the picture of the whole grid: a power of two."""
    return 2 ** max(0, math.ceil(math.log2(max(shape) / OVERVIEW_PIXELS)))


def render_frame(values: NDArray[Any], scale: ColourScale, *, step: int = 1) -> bytes:
    """A PNG in which each pixel shows the highest of `step` x `step` cells, so that no storm core is lost."""
    if step > 1:
        values = -_highest(-values, step) if scale.lowest_matters else _highest(values, step)
    picture = Image.fromarray(scale.classify(values))
    picture.putpalette(scale.palette(), "RGBA")
    output = io.BytesIO()
    picture.save(output, "PNG", compress_level=3, bits=8)
    return output.getvalue()


def _highest(values: NDArray[Any], step: int) -> NDArray[np.float32]:
    import datashader
    import xarray as xr

    # Whole blocks only, or the pixels would drift off their cells.
    padding = [(0, -size % step) for size in values.shape]
    padded = np.pad(np.asarray(values, np.float32), padding, constant_values=np.nan)
    ny, nx = padded.shape
    field = xr.DataArray(padded, dims=("y", "x"), coords={"y": np.arange(ny) + 0.5, "x": np.arange(nx) + 0.5})
    canvas = datashader.Canvas(
        plot_width=nx // step, plot_height=ny // step, x_range=(0, nx), y_range=(0, ny)
    )
    with _datashader_lock:
        return np.asarray(canvas.raster(field, agg="max", interpolate="nearest"))


def count_points(
    columns: ArrayLike, rows: ArrayLike, shape: tuple[int, int], size: float
) -> NDArray[np.uint32]:
    """How many points lie in each block of `size` x `size` cells of a grid."""
    import datashader
    import pandas as pd

    down, across = (math.ceil(cells / size) for cells in shape)
    canvas = datashader.Canvas(across, down, x_range=(0, across * size), y_range=(0, down * size))
    with _datashader_lock:
        return np.asarray(canvas.points(pd.DataFrame({"column": columns, "row": rows}), "column", "row"))


def resample(values: NDArray[Any], grid: Grid, target: Grid) -> NDArray[Any]:
    """The nearest cell's value for each cell of the map's grid; NaN outside."""
    if grid == target:
        return values
    if grid.located != target.located:
        return np.full(target.shape, np.nan, np.float32)
    rows, columns, inside = _nearest_cells(grid, target)
    return np.where(inside, values[rows, columns], np.nan)


@lru_cache(maxsize=4)
def _nearest_cells(grid: Grid, target: Grid) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.bool_]]:
    x, y = np.meshgrid(target.x, target.y)
    return (
        grid.cell_of(x, y)
        if grid.crs == target.crs
        else grid.cell_of(*grid.from_lonlat(*target.to_lonlat(x, y)))
    )
