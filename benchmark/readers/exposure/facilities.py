"""Facilities one by one, which only partners may see, and their aggregate, which is what a cube holds."""

import math
from collections.abc import Iterable
from typing import Any

from benchmark.readers.exposure.features import Feature, feature, point
from benchmark.readers.tabular import Table

LATITUDE, LONGITUDE = "latitude|lat|y", "longitude|lon|x"
_CAPACITY, _COUNTY = "beds|capacity|enrollment", "countyfips|county_fips"
_CELL_DEGREES = 0.5


def facilities_of(table: Table) -> list[Feature]:
    """From HIFLD's layout, or any table with a name, a type and a position."""
    import pandas as pd

    from benchmark.readers.stations.positions import checked_positions

    def optional(name: str) -> Any:
        return table.texts(name, ["not available"]) if table.find(name) else pd.Series("", table.cells.index)

    latitudes, longitudes = checked_positions(table, LATITUDE, LONGITUDE, required=True)
    rows = pd.DataFrame(
        {
            "name": optional("name"),
            "type": "hospital" if table.find("trauma") else optional("type").str.lower(),
            "capacity": table.numbers(_CAPACITY, ["not available"]) if table.find(_CAPACITY) else math.nan,
            "county": optional(_COUNTY).str.extract(r"^(\d+)", expand=False).str.zfill(5).fillna(""),
            "trauma": optional("trauma"),
            "status": optional("status").str.lower(),
        }
    )
    return [
        feature(point(x, y), **row | {"capacity": int(row["capacity"]) if row["capacity"] >= 0 else None})
        for x, y, row in zip(longitudes.tolist(), latitudes.tolist(), rows.to_dict("records"), strict=True)
    ]


def aggregate_facilities(features: Iterable[Feature]) -> list[Feature]:
    """One point for each county and type, at the county's centre; outside the US, for each half-degree cell.

    `count` and `capacity` cover the facilities that are not closed, and `capacity_unknown` says how many of those
    state none. Aggregating an aggregate changes nothing.
    """
    from shapely.geometry import shape

    from benchmark.geography.boundaries import counties, county_at

    totals: dict[tuple[str, tuple[float, ...], str], dict[str, int]] = {}
    for item in features:
        if not item["geometry"]:
            continue
        about, place = item["properties"], shape(item["geometry"]).representative_point()
        county = counties().get(str(about.get("county"))) or county_at(place.x, place.y)
        cell = tuple((degrees // _CELL_DEGREES + 0.5) * _CELL_DEGREES for degrees in (place.x, place.y))
        key = (
            county.id if county else "",
            county.centre if county else cell,
            str(about.get("type") or "facility"),
        )
        total = totals.setdefault(key, {"count": 0, "capacity": 0, "capacity_unknown": 0, "closed": 0})
        count, capacity = _amount(about.get("count", 1)) or 0, _amount(about.get("capacity"))
        if str(about.get("status")).lower() == "closed":
            total["closed"] += count
            continue
        total["count"] += count
        total["capacity"] += capacity or 0
        total["capacity_unknown"] += (
            count if capacity is None else _amount(about.get("capacity_unknown")) or 0
        )
        total["closed"] += _amount(about.get("closed")) or 0
    return [
        feature(point(*centre), type=kind, county=county_id, **total)
        for (county_id, centre, kind), total in sorted(totals.items())
    ]


def _amount(value: object) -> int | None:
    return int(value) if isinstance(value, int | float) and value >= 0 else None
