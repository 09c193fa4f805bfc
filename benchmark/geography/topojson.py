"""TopoJSON as GeoJSON. A topology keeps each border once, as an arc of quantised steps."""

from typing import Any

import numpy as np

_DECIMALS = 5
_ARC_DEPTH = {"LineString": 0, "MultiLineString": 1, "Polygon": 1, "MultiPolygon": 2}


class Topology:
    def __init__(self, document: dict[str, Any]) -> None:
        self.objects: dict[str, Any] = document["objects"]
        self._transform = document.get("transform")
        steps = (np.array(arc, float)[:, :2] for arc in document["arcs"])
        self.arcs = [self._placed(arc.cumsum(axis=0) if self._transform else arc) for arc in steps]

    def features(self, name: str) -> list[dict[str, Any]]:
        top = self.objects[name]
        return [
            {
                "type": "Feature",
                "properties": ({"id": shape["id"]} if "id" in shape else {})
                | (shape.get("properties") or {}),
                "geometry": self._geometry(shape),
            }
            for shape in (top["geometries"] if top["type"] == "GeometryCollection" else [top])
        ]

    def _placed(self, points: Any) -> Any:
        if self._transform:
            points = points * self._transform["scale"] + self._transform["translate"]
        return points.round(_DECIMALS).tolist()

    def _geometry(self, shape: dict[str, Any]) -> dict[str, Any] | None:
        kind = shape.get("type")
        if kind is None:
            return None
        if kind == "GeometryCollection":
            return {"type": kind, "geometries": list(filter(None, map(self._geometry, shape["geometries"])))}
        if kind in ("Point", "MultiPoint"):
            return {"type": kind, "coordinates": self._placed(np.array(shape["coordinates"], float)[..., :2])}
        return {"type": kind, "coordinates": self._joined(shape["arcs"], _ARC_DEPTH[kind], "Polygon" in kind)}

    def _joined(self, arcs: list[Any], depth: int, ring: bool) -> list[Any]:
        if depth:
            return [self._joined(inner, depth - 1, ring) for inner in arcs]
        points: list[Any] = []
        for number in arcs:
            points[-1:] = self.arcs[number] if number >= 0 else self.arcs[~number][::-1]
        # Simplification can shrink a ring to a line, and a ring needs four points.
        return points + points[:1] * (4 - len(points)) if ring else points
