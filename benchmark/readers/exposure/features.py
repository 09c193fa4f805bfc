"""GeoJSON features."""

from typing import Any

Feature = dict[str, Any]


def feature(geometry: dict[str, Any] | None, **properties: Any) -> Feature:
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def point(longitude: float, latitude: float) -> dict[str, Any]:
    return {"type": "Point", "coordinates": [longitude, latitude]}
