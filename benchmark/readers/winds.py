"""Speed and true direction from the two components of the near-surface wind."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from benchmark.contracts.grid import Grid
from benchmark.readers.fields import Field, frame_reading
from benchmark.readers.reading import Reading
from benchmark.readers.units import conversion

_PARTNERS = {"eastward_wind": "northward_wind", "x_wind": "y_wind"}
_PARTNERS |= {second: first for first, second in _PARTNERS.items()}
_DERIVED = ("wind_speed", "wind_from_direction")


def with_winds(readings: Iterable[Reading]) -> Iterator[Reading]:
    """Passes the readings on, adding both for each pair of components. A file's own speed is preferred."""
    waiting: dict[object, Reading] = {}
    derived: dict[object, Reading] = {}
    given = set()
    for reading in readings:
        yield reading
        header = reading.header
        when = header.identity[2:]
        if header.variable in _DERIVED:
            given.add((header.variable, when))
        # The speed of an ensemble's mean wind is not its mean speed, and likewise over a window.
        if header.variable not in _PARTNERS or header.part in ("mean", "spread") or header.window_hours:
            continue
        if other := waiting.pop((_PARTNERS[header.variable], when), None):
            pair = (reading, other) if header.variable in ("eastward_wind", "x_wind") else (other, reading)
            derived.update({(found.header.variable, when): found for found in _speed_and_direction(*pair)})
        else:
            waiting[header.variable, when] = reading
    yield from (reading for key, reading in derived.items() if key not in given)


def _speed_and_direction(along: Reading, across: Reading) -> Iterator[Reading]:
    header, grid = along.header, Grid.of(along.payload)  # type: ignore[arg-type]
    if Grid.of(across.payload) != grid:  # type: ignore[arg-type]
        return
    u, v = (np.asarray(r.payload) * conversion(r.header.units, "wind_speed")[0] for r in (along, across))
    about = header.model_dump(include={"valid_time", "issue_time", "part", "model_version"})
    yield frame_reading("wind_speed", np.hypot(u, v), "m s-1", grid, along.provenance, **about)
    if grid.located or header.variable != "x_wind":
        turn = _bearing_of_y(grid) if header.variable == "x_wind" else 0
        direction = (np.degrees(np.arctan2(-u, -v)) + turn) % 360
        yield frame_reading("wind_from_direction", direction, "degree", grid, along.provenance, **about)


@lru_cache(maxsize=4)
def _bearing_of_y(grid: Grid) -> Field:
    """Degrees clockwise from true north to the grid's y axis, at each cell."""
    x, y = np.meshgrid(grid.x, grid.y)
    (longitude, latitude), (east, north) = grid.to_lonlat(x, y), grid.to_lonlat(x, y - grid.dy / 1000)
    eastward = ((east - longitude + 180) % 360 - 180) * np.cos(np.radians(latitude))
    return np.degrees(np.arctan2(eastward, north - latitude)).astype(np.float32)
