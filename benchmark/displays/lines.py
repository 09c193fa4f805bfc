"""Lines on a map, in its own coordinates: cells from the grid's left edge and from its top edge."""

import gzip
import json
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchmark.contracts.base import Record
from benchmark.contracts.grid import Grid

_ROOT = Path(__file__).resolve().parents[2]
_ATLAS = "static/geo/counties-10m.json.gz"


class Lines(Record):
    """Paths of one style, with None between one path and the next."""

    name: str
    columns: tuple[float | None, ...]
    rows: tuple[float | None, ...]
    colour: str = "--text"
    """A CSS colour, or a design token, which follows the theme."""
    width: float = 2.0
    opacity: float = 1.0
    within_km: float | None = None
    """Drawn only while a pixel is smaller than this."""


def lines_of(name: str, paths: Iterable[ArrayLike], grid: Grid, **style: Any) -> Lines:
    """From paths of (longitude, latitude) points. Those that do not come near the grid are left out."""
    gap = np.full((1, 2), np.nan)
    points = np.concatenate([gap, *(part for path in paths for part in (np.asarray(path, float), gap))])
    x, y = grid.from_lonlat(points[:, 0], points[:, 1])
    cells = np.column_stack([(x - grid.x0) / grid.dx, (y - grid.y0) / grid.dy]) + 0.5
    cells[~np.isfinite(cells).all(axis=1)] = np.nan
    size = np.array([grid.nx, grid.ny])
    near = (np.abs(cells - size / 2) < size / 2 + size.max()).all(axis=1)
    path_numbers = np.cumsum(np.isnan(points[:, 0]))
    kept = cells[np.isin(path_numbers, path_numbers[near])].round(2)
    columns, rows = (tuple(None if value != value else value for value in axis) for axis in kept.T.tolist())
    return Lines(name=name, columns=columns, rows=rows, **style)


@lru_cache(maxsize=32)
def boundaries(grid: Grid) -> tuple[Lines, ...]:
    """US county and state lines, if the grid is located and near any."""
    if not grid.located:
        return ()
    counties, states = _atlas()
    found = (
        lines_of("Counties", counties, grid, colour="--muted", width=0.6, opacity=0.45, within_km=2.5),
        lines_of("States", states, grid, width=1.1, opacity=0.8),
    )
    return tuple(lines for lines in found if lines.columns)


@cache
def _atlas() -> tuple[list[NDArray[np.float64]], list[NDArray[np.float64]]]:
    """TopoJSON keeps each border once, as an arc of quantised steps."""
    file = next(path for path in (_ROOT / _ATLAS, _ROOT / "wrb_web" / _ATLAS) if path.exists())
    topology = json.loads(gzip.decompress(file.read_bytes()))
    scale, origin = topology["transform"]["scale"], topology["transform"]["translate"]
    arcs = [np.cumsum(arc, axis=0) * scale + origin for arc in topology["arcs"]]
    counties, states = (
        set(_arc_numbers([shape.get("arcs", []) for shape in topology["objects"][level]["geometries"]]))
        for level in ("counties", "states")
    )
    # An Aleutian arc that crosses the date line would be drawn right round the world.
    whole = {number for number, arc in enumerate(arcs) if np.ptp(arc[:, 0]) < 180}
    return [arcs[n] for n in sorted((counties - states) & whole)], [arcs[n] for n in sorted(states & whole)]


def _arc_numbers(nested: list[Any]) -> Iterator[int]:
    for entry in nested:
        if isinstance(entry, list):
            yield from _arc_numbers(entry)
        else:
            yield entry if entry >= 0 else ~entry
