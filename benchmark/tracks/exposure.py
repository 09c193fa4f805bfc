"""Who and what lies at a threat's place, from the population and facility layers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import shapely

from benchmark.contracts.base import Record, canonical_json, digest
from benchmark.contracts.evidence import Piece
from benchmark.contracts.memo import Memo
from benchmark.contracts.products import Product
from benchmark.contracts.snapshot import Snapshot
from benchmark.tracks.threats import Threat

LAYERS = ("population", "facilities")


@dataclass(frozen=True)
class County:
    id: str
    name: str
    """With its state, and unique in its layer."""
    population: int | None
    outline: Any
    longitude: float
    latitude: float


class PlaceExposure(Record):
    """Totals for the county that holds the place. None is unknown."""

    county: str | None = None
    population: int | None = None
    facilities: int | None = None
    hospital_beds: int | None = None


@dataclass(frozen=True)
class Exposure(Product):
    kind = "exposure"

    places: dict[str, PlaceExposure]

    def content(self) -> str:
        return digest(canonical_json(self.summary()))

    def summary(self) -> dict[str, Any]:
        return {"places": {place: found.model_dump() for place, found in self.places.items()}}


_counties: Memo[tuple[list[County], shapely.STRtree]] = Memo(8)


def visible_layers(snapshot: Snapshot) -> dict[str, Piece]:
    """The newest population and facility layers, by variable."""
    newest = (snapshot.objects_of(*series)[-1] for series in snapshot.series() if series[1] in LAYERS)
    return {item.variable: Piece.of(snapshot, item) for item in newest if item.kind == "layer"}


def counties_of(layer: Piece) -> list[County]:
    return _indexed(layer)[0]


def _indexed(layer: Piece) -> tuple[list[County], shapely.STRtree]:
    def read() -> tuple[list[County], shapely.STRtree]:
        counties: dict[str, County] = {}
        for number, feature in enumerate(layer.document["features"], start=1):
            if not feature["geometry"] or (outline := shapely.geometry.shape(feature["geometry"])).is_empty:
                continue
            about, centre = feature["properties"], outline.centroid
            centre = centre if outline.intersects(centre) else outline.representative_point()
            code, people = str(about.get("id", number)), about.get("population")
            name = ", ".join(filter(None, [about.get("name") or f"Area {code}", about.get("state")]))
            name = f"{name} {number}" if name in counties else name
            people = int(people) if isinstance(people, int | float) else None
            counties[name] = County(code, name, people, outline, round(centre.x, 4), round(centre.y, 4))
        return list(counties.values()), shapely.STRtree([county.outline for county in counties.values()])

    return _counties.get(layer.header.sha256, read)


def _county_at(layer: Piece, threat: Threat) -> County | None:
    if threat.longitude is None or threat.latitude is None:
        return None
    counties, tree = _indexed(layer)
    found = tree.query(shapely.Point(threat.longitude, threat.latitude), predicate="intersects")
    return counties[min(found)] if len(found) else None


def exposure_at(threats: Sequence[Threat], layers: Iterable[Piece]) -> Exposure:
    """Facilities are counted by county, so they need the population layer's outlines too."""
    by_variable = {layer.header.variable: layer for layer in layers}
    people, facilities = (by_variable.get(name) for name in LAYERS)
    counts: Counter[str] = Counter()
    beds: Counter[str] = Counter()
    for feature in facilities.document["features"] if facilities else ():
        about = feature["properties"]
        counts[str(about.get("county"))] += int(about.get("count", 1))
        if about.get("type") == "hospital":
            beds[str(about.get("county"))] += int(about.get("capacity") or 0)
    places = {threat.place: PlaceExposure(population=threat.population) for threat in threats}
    for threat in threats:
        if people and (county := _county_at(people, threat)):
            places[threat.place] = PlaceExposure(
                county=county.name,
                population=county.population,
                facilities=counts[county.id] if facilities else None,
                hospital_beds=beds[county.id] if facilities else None,
            )
    return Exposure(places)
