"""County and state polygons in longitude and latitude: the Census Bureau's of 2017, simplified."""

import gzip
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import shapely
from shapely.geometry import shape

from benchmark.geography.topojson import Topology

_ROOT = Path(__file__).resolve().parents[2]
_CODES = (
    "01AL 02AK 04AZ 05AR 06CA 08CO 09CT 10DE 11DC 12FL 13GA 15HI 16ID 17IL 18IN 19IA 20KS 21KY 22LA 23ME 24MD "
    "25MA 26MI 27MN 28MS 29MO 30MT 31NE 32NV 33NH 34NJ 35NM 36NY 37NC 38ND 39OH 40OK 41OR 42PA 44RI 45SC 46SD "
    "47TN 48TX 49UT 50VT 51VA 53WA 54WV 55WI 56WY 60AS 66GU 69MP 72PR 78VI"
)
POSTAL_CODES = {entry[:2]: entry[2:] for entry in _CODES.split()}
_OUTLYING = {"AK", "HI", "AS", "GU", "MP", "PR", "VI"}
_COAST_DEGREES = 0.1


@dataclass(frozen=True, eq=False)
class Region:
    id: str
    """FIPS: two digits for a state, five for a county."""
    name: str
    state: str
    """The postal code."""
    geometry: dict[str, Any]
    """GeoJSON. It is shared: never change it."""

    @cached_property
    def shape(self) -> Any:
        """A valid Shapely geometry."""
        return shapely.make_valid(shape(self.geometry), method="structure")

    @cached_property
    def centre(self) -> tuple[float, float]:
        """A longitude and latitude inside the region."""
        point = self.shape.representative_point()
        return (round(point.x, 4), round(point.y, 4))


def shipped_json(name: str) -> Any:
    """A compressed file of static/geo, in a checkout or in a wheel."""
    file = next(path for root in (_ROOT, _ROOT / "wrb_web") if (path := root / "static/geo" / name).exists())
    return json.loads(gzip.decompress(file.read_bytes()))


@cache
def atlas() -> Topology:
    return Topology(shipped_json("counties-10m.json.gz"))


@cache
def _regions(level: str) -> dict[str, Region]:
    found = ((feature["properties"], feature["geometry"]) for feature in atlas().features(level))
    return {
        about["id"]: Region(about["id"], about["name"], POSTAL_CODES[about["id"][:2]], geometry)
        for about, geometry in sorted(found, key=lambda pair: pair[0]["id"])
    }


def counties() -> Mapping[str, Region]:
    return _regions("counties")


def states() -> Mapping[str, Region]:
    return _regions("states")


def find_state(name: str) -> Region | None:
    """By name, postal code or FIPS code, in any letter case."""
    wanted = name.strip().casefold()
    return next(
        (s for s in states().values() if wanted in (s.id, s.name.casefold(), s.state.casefold())), None
    )


def find_counties(name: str, state: str | None = None) -> list[Region]:
    """All of that name, since names repeat. `Dallas` and `Dallas County` are alike."""
    full = name.strip().casefold()
    wanted = {full, *(full.removesuffix(word) for word in (" county", " parish", " borough"))}
    within = find_state(state) if state else None
    return [
        county
        for county in counties().values()
        if county.name.casefold() in wanted and (not state or (within and county.state == within.state))
    ]


@cache
def _county_index() -> tuple[list[Region], shapely.STRtree]:
    regions = list(counties().values())
    return regions, shapely.STRtree([region.shape for region in regions])


def county_at(longitude: float, latitude: float) -> Region | None:
    """The coast is simplified, so a point just off it counts as in the nearest county."""
    regions, tree = _county_index()
    found = tree.query_nearest(shapely.Point(longitude, latitude), max_distance=_COAST_DEGREES)
    return regions[found.min()] if len(found) else None


def counties_touching(area: Any) -> list[Region]:
    """`area` is a Shapely geometry."""
    regions, tree = _county_index()
    return [regions[number] for number in sorted(tree.query(area, predicate="intersects"))]


@cache
def contiguous_states() -> Any:
    """The lower 48 and the District of Columbia as one Shapely geometry."""
    return shapely.union_all([s.shape.buffer(0) for s in states().values() if s.state not in _OUTLYING])
