"""Warnings, outlooks and exposure as marks (see `marks`)."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np

from benchmark.contracts.base import iso
from benchmark.contracts.grid import Grid
from benchmark.displays.colours import POPULATION
from benchmark.displays.lines import cells_of
from benchmark.displays.viewing import Viewing
from benchmark.geography.boundaries import counties, find_state
from benchmark.official.warnings import Alert, warnings_in_force

_PHENOMENA = {
    "TO": ("Tornado", "#e6001f"),
    "SV": ("Severe thunderstorm", "#ffb000"),
    "FF": ("Flash flood", "#00c853"),
    "FA": ("Areal flood", "#2e8b57"),
    "FL": ("Flood", "#2e8b57"),
    "MA": ("Marine", "#ff8c42"),
    "HW": ("High wind", "#daa520"),
    "WI": ("Wind", "#d2b48c"),
    "EH": ("Excessive heat", "#c71585"),
    "XH": ("Extreme heat", "#c71585"),
    "HT": ("Heat", "#ff7f50"),
    "EC": ("Extreme cold", "#4d6bff"),
    "WC": ("Wind chill", "#4d9bff"),
    "WS": ("Winter storm", "#ff69b4"),
}
_SIGNIFICANCE = {"W": "warning", "A": "watch", "Y": "advisory", "S": "statement"}
_RISKS = {
    "TSTM": "#55bb55",
    "MRGL": "#1b7f3b",
    "SLGT": "#ddaa00",
    "ENH": "#ff6600",
    "MDT": "#e6001f",
    "HIGH": "#cc00cc",
}
_OTHER = "#9467bd"


def alert_name(alert: Alert) -> str:
    name = _PHENOMENA.get(alert.phenomenon, (alert.phenomenon,))[0]
    return f"{name} {'emergency' if alert.emergency else _SIGNIFICANCE.get(alert.significance, 'product')}"


def alert_paths(alert: Alert) -> list[Any]:
    """Its polygon or else its counties. Forecast zones have no outline."""
    if alert.polygon:
        return [alert.polygon]
    codes = (
        state.id + code[3:] for code in alert.ugc if code[2:3] == "C" and (state := find_state(code[:2]))
    )
    return [path for code in codes if code in counties() for path in paths_of(counties()[code].geometry)]


def count_in_force(viewing: Viewing) -> str:
    alerts = warnings_in_force(viewing.snapshot)
    undrawn = sum(not alert_paths(alert) for alert in alerts)
    return f"{len(alerts) or 'none'} in force at {viewing.shown(viewing.now):%H:%M} UTC" + (
        f", {undrawn} without an outline (see Text)" if undrawn else ""
    )


def paths_of(geometry: dict[str, Any] | None) -> list[Any]:
    """The rings and lines of a GeoJSON geometry; a point is a path of one."""
    if not geometry:
        return []
    if geometry["type"] == "GeometryCollection":
        return [path for part in geometry["geometries"] for path in paths_of(part)]
    points = geometry["coordinates"]
    match geometry["type"]:
        case "Point":
            return [[points]]
        case "MultiPoint":
            return [[point] for point in points]
        case "LineString":
            return [points]
        case "MultiPolygon":
            return [ring for polygon in points for ring in polygon]
    return list(points)


def _in_cells(paths: list[Any], grid: Grid) -> list[Any]:
    """Nothing, if they lie off the grid."""
    found = (cells_of(np.array([point[:2] for point in path], float), grid) for path in paths if len(path))
    placed = [cells for cells in found if np.isfinite(cells).all()]
    if not placed:
        return []
    points = np.concatenate(placed)
    off = (points.max(axis=0) < 0).any() or (points.min(axis=0) > [grid.nx, grid.ny]).any()
    return [] if off else [cells.tolist() for cells in placed]


def warnings(viewing: Viewing, grid: Grid) -> Iterator[dict[str, Any]]:
    # Tornado warnings last, and so on top.
    for alert in sorted(
        warnings_in_force(viewing.snapshot), key=lambda a: (a.significance == "W", a.phenomenon == "TO")
    ):
        if paths := _in_cells(alert_paths(alert), grid):
            until = f" until {viewing.label(alert.end)}" if alert.end else ""
            yield {
                "shape": "area",
                "paths": paths,
                "colour": _PHENOMENA.get(alert.phenomenon, ("", _OTHER))[1],
                "width": 4 if alert.emergency else 2.5 if alert.significance == "W" else 1.2,
                "time": iso(viewing.shown(min(alert.start, alert.updated))),
                "about": f"{alert_name(alert)}, {alert.office}{until}",
            }


def outlooks(viewing: Viewing, grid: Grid) -> Iterator[dict[str, Any]]:
    newest = {}
    for item in sorted(viewing.snapshot.objects(variable="outlook"), key=lambda item: item.valid_time):
        product = viewing.snapshot.document(item)
        days = frozenset(segment.get("day") for segment in product.get("segments", []))
        newest[product.get("office"), product.get("product"), days] = product
    for product in newest.values():
        if product.get("expires") and datetime.fromisoformat(product["expires"]) <= viewing.now:
            continue
        for segment in product.get("segments", []):
            if paths := _in_cells([segment["polygon"] or [], *(segment.get("holes") or [])], grid):
                day = f"day {segment['day']} " if segment.get("day") else ""
                colour = _RISKS.get(segment.get("category", ""), _OTHER)
                about = f"{day}{segment.get('label') or ''}"
                yield {"shape": "area", "paths": paths, "colour": colour, "width": 1.5, "about": about}


def exposure(features: list[dict[str, Any]], variable: str, grid: Grid) -> Iterator[dict[str, Any]]:
    facilities: dict[tuple[float, ...], list[str]] = {}
    for feature in features:
        about, geometry = feature.get("properties") or {}, feature.get("geometry")
        if not geometry or not (paths := _in_cells(paths_of(geometry), grid)):
            continue
        name = ", ".join(str(about[key]) for key in ("name", "state") if about.get(key)) or "unnamed"
        people = about.get("population")
        if variable == "facilities":
            # Kinds and totals only, never a facility's name.
            capacity = f" (capacity {about['capacity']})" if about.get("capacity") else ""
            kind = str(about.get("type", "facility")).lower()
            facilities.setdefault(tuple(paths[0][0]), []).append(f"{about.get('count', 1)} {kind}{capacity}")
        elif "Point" in geometry["type"]:
            yield from ({"shape": "place", "at": path[0], "text": name, "about": name} for path in paths)
        elif "Polygon" not in geometry["type"]:
            yield {"shape": "line", "paths": paths, "colour": "--series-1", "width": 1.5, "about": name}
        elif variable == "population" and isinstance(people, int | float):
            fill = POPULATION.colours[int(POPULATION.classify(np.array([max(people, 0)]))[0]) - 1]
            yield {"shape": "area", "paths": paths, "fill": fill, "about": f"{name}: {people:,.0f} people"}
        else:
            yield {"shape": "area", "paths": paths, "colour": _OTHER, "width": 1.2, "about": name}
    for place, kinds in facilities.items():
        yield {
            "shape": "square",
            "at": place,
            "colour": "--series-4",
            "about": f"in the county: {', '.join(kinds)}",
        }
