"""Lines on a map, in its own coordinates: cells from the grid's left edge and from its top edge."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchmark.contracts.base import Record
from benchmark.contracts.grid import Grid
from benchmark.geography.boundaries import atlas, shipped_json
from benchmark.geography.topojson import Topology

_UNITED_STATES = "840"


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


def cells_of(points: NDArray[Any], grid: Grid) -> NDArray[np.float64]:
    """Columns and rows from longitudes and latitudes; NaN where the projection has no place for one."""
    x, y = grid.from_lonlat(points[:, 0], points[:, 1])
    cells = np.column_stack([(x - grid.x0) / grid.dx, (y - grid.y0) / grid.dy]) + 0.5
    cells[~np.isfinite(cells).all(axis=1)] = np.nan
    return cells.round(2)


def lines_of(name: str, paths: Iterable[ArrayLike], grid: Grid, **style: Any) -> Lines:
    """From paths of (longitude, latitude) points. Those that do not come near the grid are left out."""
    gap = np.full((1, 2), np.nan)
    points = np.concatenate([gap, *(part for path in paths for part in (np.asarray(path, float), gap))])
    cells = cells_of(points, grid)
    size = np.array([grid.nx, grid.ny])
    near = (np.abs(cells - size / 2) < size / 2 + size.max()).all(axis=1)
    path_numbers = np.cumsum(np.isnan(points[:, 0]))
    kept = cells[np.isin(path_numbers, path_numbers[near])]
    columns, rows = (tuple(None if value != value else value for value in axis) for axis in kept.T.tolist())
    return Lines(name=name, columns=columns, rows=rows, **style)


@lru_cache(maxsize=32)
def boundaries(grid: Grid) -> tuple[Lines, ...]:
    """US county and state lines, and other borders and coasts, if the grid is located and near any."""
    if not grid.located:
        return ()
    counties, states = _atlas()
    found = (
        lines_of("Counties", counties, grid, colour="--muted", width=0.6, opacity=0.45, within_km=2.5),
        lines_of("States", states, grid, width=1.1, opacity=0.8),
        lines_of("Borders and coasts", _world(), grid, width=1.1, opacity=0.8),
    )
    return tuple(lines for lines in found if lines.columns)


@cache
def _atlas() -> tuple[list[NDArray[np.float64]], list[NDArray[np.float64]]]:
    """Each border once."""
    topology = atlas()
    arcs = [np.array(arc) for arc in topology.arcs]
    counties, states = (
        set(_arc_numbers([shape.get("arcs", []) for shape in topology.objects[level]["geometries"]]))
        for level in ("counties", "states")
    )
    # An Aleutian arc that crosses the date line would be drawn right round the world.
    whole = {number for number, arc in enumerate(arcs) if np.ptp(arc[:, 0]) < 180}
    return [arcs[n] for n in sorted((counties - states) & whole)], [arcs[n] for n in sorted(states & whole)]


@cache
def _world() -> list[NDArray[np.float64]]:
    """Without the outline of the United States, which the states' lines give more finely."""
    topology = Topology(shipped_json("countries-50m.json.gz"))
    countries = topology.objects["countries"]["geometries"]
    drawn = set(_arc_numbers([shape["arcs"] for shape in countries if shape.get("id") == _UNITED_STATES]))
    arcs = (np.array(arc) for number, arc in enumerate(topology.arcs) if number not in drawn)
    return [
        part for arc in arcs for part in np.split(arc, np.flatnonzero(np.abs(np.diff(arc[:, 0])) > 180) + 1)
    ]


def _arc_numbers(nested: list[Any]) -> Iterator[int]:
    for entry in nested:
        if isinstance(entry, list):
            yield from _arc_numbers(entry)
        else:
            yield entry if entry >= 0 else ~entry
