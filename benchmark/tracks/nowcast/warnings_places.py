"""The places that a warning could be for, and the choice among them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from benchmark.contracts.grid import Grid
from benchmark.contracts.snapshot import Snapshot
from benchmark.tracks.exposure import counties_of, visible_layers
from benchmark.tracks.nowcast.radar import Field


@dataclass(frozen=True)
class Place:
    name: str
    cell: tuple[int, int]
    longitude: float | None = None
    latitude: float | None = None
    population: int | None = None


def counties_on(grid: Grid, snapshot: Snapshot) -> list[Place]:
    layer = visible_layers(snapshot).get("population")
    counties = counties_of(layer) if layer and grid.located else []
    if not counties:
        return []
    x, y = grid.from_lonlat([c.longitude for c in counties], [c.latitude for c in counties])
    return [
        Place(county.name, (int(row), int(column)), county.longitude, county.latitude, county.population)
        for county, row, column, inside in zip(counties, *grid.cell_of(x, y), strict=True)
        if inside
    ]


def sectors_of(grid: Grid, side_km: float) -> list[Place]:
    """Named like a spreadsheet's cells: letters from the left, numbers from the top."""
    centres = []
    for cells, cell_km in zip(grid.shape, grid.cell_km, strict=True):
        count = min(max(round(cells * cell_km / side_km), 1), cells)
        centres.append(((np.arange(count) + 0.5) * cells / count).astype(int))
    rows, columns = centres
    x, y = np.meshgrid(grid.x[columns], grid.y[rows])
    position = np.round(np.stack(grid.to_lonlat(x, y), axis=-1), 4).tolist() if grid.located else None
    return [
        Place(f"Sector {_letters(j)}{i + 1}", (row, column), *(position[i][j] if position else ()))
        for i, row in enumerate(rows.tolist())
        for j, column in enumerate(columns.tolist())
    ]


def _letters(index: int) -> str:
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def choose(
    places: Sequence[Place], rate: Field, threshold: float, grid: Grid, distances_km: Sequence[float]
) -> list[Place]:
    """One place at about each distance from the rain, the nearest first. Of equals, the more populous."""
    left = sorted(places, key=lambda place: -(place.population or 0))
    marked = next((m for share in (1, 0.25, 0.05) if (m := rate >= threshold * share).any()), None)
    if marked is None:
        return left[:: max(len(left) // len(distances_km), 1)][: len(distances_km)]
    away = cv2.distanceTransform((~marked).astype(np.uint8), cv2.DIST_L2, 5) * np.mean(grid.cell_km)
    km = {place.name: round(float(away[place.cell])) for place in left}
    chosen = []
    for wanted in distances_km[: len(left)]:
        chosen.append(left.pop(int(np.argmin([abs(km[place.name] - wanted) for place in left]))))
    return sorted(chosen, key=lambda place: km[place.name])
