"""Makes a source object of GeoJSON features."""

from collections.abc import Iterator
from datetime import datetime

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import TIMELESS, ObjectHeader, SourceCard
from benchmark.readers.exposure.facilities import aggregate_facilities
from benchmark.readers.exposure.features import Feature
from benchmark.readers.exposure.features import feature as feature
from benchmark.readers.exposure.features import point as point
from benchmark.readers.reading import Box, Provenance, Reading, ReadOptions


def layer(
    variable: str,
    features: list[Feature],
    options: ReadOptions,
    *,
    source: str | None = None,
    version: int = 0,
    released: datetime | None = None,
    simulated: bool = False,
) -> Iterator[Reading]:
    """Every layer passes here, so no facility enters a cube but in aggregate."""
    features = _located(features, options.bbox)
    if not features:
        return
    if variable == "facilities":
        features = aggregate_facilities(features)
    card = SourceCard(name=source or variable, kind="exposure", description=f"A map layer of {variable}.")
    header = ObjectHeader(
        source=card.name,
        kind="layer",
        variable=variable,
        units="1",
        valid_time=TIMELESS,
        revision=version if options.version is None else options.version,
    )
    payload = {"type": "FeatureCollection", "features": features}
    yield Reading(header, payload, Provenance(card=card, simulated=simulated), options.released or released)


def _located(features: list[Feature], box: Box | None) -> list[Feature]:
    """Features that touch the box stay whole, so that a county keeps its population."""
    import shapely
    from shapely.geometry import shape

    area = shapely.box(box.west, box.south, box.east, box.north) if box else None
    kept = []
    for number, item in enumerate(features, start=1):
        try:
            geometry = shape(item["geometry"]) if item["geometry"] else shapely.Point()
        except (shapely.errors.ShapelyError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise Refusal(f"feature {number}: the geometry is not valid GeoJSON ({error})") from error
        west, south, east, north = geometry.bounds
        if not geometry.is_empty and not (-180.01 <= west <= east <= 180.01 and -90 <= south <= north <= 90):
            raise Refusal(
                f"feature {number}: the coordinates are not longitude, latitude; reproject to WGS 84"
            )
        if area is None or area.intersects(geometry):
            kept.append(item)
    return kept
