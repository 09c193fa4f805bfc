"""Names on a map: the places that a task asks about, and the counties and towns around them."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from benchmark.contracts.base import Record
from benchmark.contracts.grid import Grid
from benchmark.displays.lines import cells_of
from benchmark.geography.boundaries import counties, shipped_json

MOST_NAMES = 600


class Place(Record):
    name: str
    longitude: float | None = None
    latitude: float | None = None
    cell: tuple[int, int] | None = None
    """Its row and column, for a grid with no projection."""
    radius_km: float = 0.0


def marked_on(grid: Grid, places: Sequence[Place]) -> list[dict[str, Any]]:
    """Each with its column and row. A place of unknown position is left out."""
    marked = []
    for place in places:
        if grid.located and place.longitude is not None:
            at = cells_of(np.array([[place.longitude, place.latitude]], float), grid)[0]
        elif place.cell and not grid.located:
            at = np.array(place.cell[::-1]) + 0.5
        else:
            continue
        if np.isfinite(at).all():
            marked.append({"name": place.name, "at": at.tolist(), "radius_km": place.radius_km})
    return marked


@cache
def _counties() -> tuple[list[str], Any]:
    regions = counties().values()
    return [region.name for region in regions], np.array([region.centre for region in regions])


@cache
def _towns() -> tuple[list[str], Any]:
    """The most populous first."""
    towns = shipped_json("towns.json.gz")
    return [name for name, _, _ in towns], np.array([position for _, *position in towns])


@lru_cache(maxsize=32)
def names_on(grid: Grid) -> dict[str, list[tuple[str, float, float]]]:
    """By kind, each name with its column and row. A grid too wide to show the counties' names gets none."""
    if not grid.located:
        return {}
    found = _inside(grid, *_counties())
    return {
        "towns": _inside(grid, *_towns())[:MOST_NAMES],
        "counties": found if len(found) <= MOST_NAMES else [],
    }


def _inside(grid: Grid, names: Sequence[str], positions: Any) -> list[tuple[str, float, float]]:
    cells = cells_of(positions, grid)
    inside = ((cells >= 0) & (cells <= (grid.nx, grid.ny))).all(axis=1)
    return [(names[n], float(cells[n, 0]), float(cells[n, 1])) for n in np.flatnonzero(inside).tolist()]
