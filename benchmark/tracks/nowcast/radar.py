"""Rain rate from whatever a cube's radar gives."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.evidence import Piece
from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import NO_ECHO_DBZ, ObjectHeader, SourceObject
from benchmark.contracts.snapshot import Holdings, Series

LONGEST_ACCUMULATION_HOURS = 0.25
_PREFERENCE = ("precipitation_rate", "precipitation_amount", "reflectivity")

Field = NDArray[np.float32]


def gives_rate(header: ObjectHeader) -> bool:
    if header.kind != "grid" or header.issue_time or header.variable not in _PREFERENCE:
        return False
    return header.variable != "precipitation_amount" or 0 < header.window_hours <= LONGEST_ACCUMULATION_HOURS


def rate_frames(holdings: Holdings, series: Series) -> list[SourceObject]:
    """The objects of a series that give a rain rate, one a valid time, oldest first."""
    by_time = {item.valid_time: item for item in holdings.objects_of(*series) if gives_rate(item)}
    return [by_time[moment] for moment in sorted(by_time)]


def rate_series(holdings: Holdings) -> list[Series]:
    """The radar series that give a rain rate, the most direct first."""
    found = [
        series
        for series in holdings.series()
        if series[1] in _PREFERENCE
        and holdings.card(series[0]).kind == "radar"
        and any(map(gives_rate, holdings.objects_of(*series)))
    ]
    return sorted(found, key=lambda series: _PREFERENCE.index(series[1]))


def rate_of_reflectivity(dbz: Field | float) -> Field:
    """Marshall and Palmer's Z = 200 R^1.6."""
    with np.errstate(over="ignore"):  # Values in a wrong unit can be far out of range.
        return np.asarray(
            (np.float32(10) ** (np.asarray(dbz, np.float32) / 10) / 200) ** (1 / 1.6), np.float32
        )


def as_rate(piece: Piece) -> Field:
    """In mm/h, provided that the piece is in canonical units."""
    values = piece.grid.to_numpy()
    if piece.header.variable == "precipitation_amount":
        return np.asarray(values * np.float32(1 / piece.header.window_hours), np.float32)
    if piece.header.variable == "reflectivity":
        return np.where(values <= NO_ECHO_DBZ, np.float32(0), rate_of_reflectivity(values))
    return values


def resample(values: Field, origin: Grid, target: Grid) -> Field:
    """The nearest cell's value, and NaN outside the origin."""
    if origin == target:
        return values
    if origin.crs != target.crs and not (origin.located and target.located):
        return np.full(target.shape, np.nan, np.float32)
    rows, columns, inside = _nearest_cells(origin, target)
    return np.where(inside, values[rows, columns], np.float32(np.nan))


@lru_cache(maxsize=2)
def _nearest_cells(
    origin: Grid, target: Grid
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.bool_]]:
    x, y = np.meshgrid(target.x, target.y)
    return origin.cell_of(
        *(origin.from_lonlat(*target.to_lonlat(x, y)) if origin.crs != target.crs else (x, y))
    )


def rate_stack(pieces: Sequence[Piece], grid: Grid) -> Field:
    return np.stack([resample(as_rate(piece), Grid.of(piece.grid), grid) for piece in pieces])


def minutes_after(origin: datetime, moment: datetime) -> float:
    return (moment - origin) / timedelta(minutes=1)
