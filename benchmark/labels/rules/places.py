"""Where and when a cube observes, and the region that this lies in."""

from datetime import datetime
from typing import NamedTuple

import numpy as np

from benchmark.contracts.grid import Grid
from benchmark.contracts.snapshot import Truth

Bounds = tuple[float, float, float, float]
"""West, south, east and north."""

# The climate regions of NOAA's National Centers for Environmental Information.
_STATES = {
    "northeast": "CT DC DE MA MD ME NH NJ NY PA RI VT",
    "upper-midwest": "IA MI MN WI",
    "ohio-valley": "IL IN KY MO OH TN WV",
    "southeast": "AL FL GA NC SC VA",
    "northern-plains": "MT ND NE SD WY",
    "south": "AR KS LA MS OK TX",
    "southwest": "AZ CO NM UT",
    "northwest": "ID OR WA",
    "west": "CA NV",
}
REGIONS = (*_STATES, "continental", "elsewhere", "unknown")
_CONTINENTAL_DEGREES = 25
_SAMPLED_OBJECTS = 4


class Coverage(NamedTuple):
    first: datetime
    last: datetime
    bounds: Bounds | None


def coverage(truth: Truth) -> Coverage | None:
    """Of radar and stations, which tasks are verified against. Models often cover far more."""
    times, points = [], []
    for series in truth.series():
        if truth.card(series[0]).kind not in ("radar", "station"):
            continue
        items = truth.objects_of(*series)
        times += [time for item in items for time in (item.first_valid_time, item.valid_time) if time]
        if items[0].kind == "table":
            for item in items[:: -(-len(items) // _SAMPLED_OBJECTS)]:
                table = truth.table(item)
                points.append(np.column_stack([table["longitude"], table["latitude"]]))
        elif items[0].kind == "grid" and (grid := Grid.of(truth.grid(items[0]))).located:
            x, y = np.meshgrid(np.linspace(grid.x[0], grid.x[-1], 5), np.linspace(grid.y[0], grid.y[-1], 5))
            points.append(np.column_stack(grid.to_lonlat(x.ravel(), y.ravel())))
    if not times:
        return None
    known = np.vstack([np.empty((0, 2)), *points])
    if not (known := known[np.isfinite(known).all(axis=1)]).size:
        return Coverage(min(times), max(times), None)
    (west, south), (east, north) = known.min(axis=0).tolist(), known.max(axis=0).tolist()
    return Coverage(min(times), max(times), (west, south, east, north))


def region_of(bounds: Bounds | None) -> str:
    from benchmark.geography.boundaries import county_at

    if bounds is None:
        return "unknown"
    west, south, east, north = bounds
    if east - west > _CONTINENTAL_DEGREES:
        return "continental"
    county = county_at((west + east) / 2, (south + north) / 2)
    return next(
        (name for name, states in _STATES.items() if county and county.state in states.split()), "elsewhere"
    )
