"""One map of everything in a viewing, and the answers to its URLs."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from benchmark.contracts.grid import GEOGRAPHIC, Grid
from benchmark.contracts.snapshot import NoSuchObject
from benchmark.displays import fields, marks, outlines
from benchmark.displays.places import Place
from benchmark.displays.scene import Layer, build_scene
from benchmark.displays.stations import rows_of, station_list
from benchmark.displays.viewing import UrlMaker, Viewing, address_of
from benchmark.official.warnings import warnings_in_force

_BOX_CELLS = 600
_BOX = "box:"


class Composite(NamedTuple):
    scene: dict[str, Any] | None
    """None if nothing has a place."""
    grids: list[str]
    """The choices for `base`."""
    comparisons: dict[str, str]
    """The choices for `compare`, with their labels."""


def compose(
    viewing: Viewing,
    url: UrlMaker,
    *,
    base: str = "",
    about: Sequence[str] = (),
    compare: str = "",
    panels: Sequence[Sequence[str]] = (),
    frame_count: int = 48,
    places: Sequence[Place] = (),
) -> Composite:
    """On the grid of the field `base`, or else around the stations. Unknown choices fall back on the defaults.

    Without `base`, it opens on a field of the variables `about`, or on the stations alone if there is none.
    """
    found = fields.fields_of(viewing)
    comparisons = {}
    for name, field in found.items():
        if len(field.runs) > 1:
            comparisons[f"runs:{name}"] = f"Runs of {name}"
        if len(fields.members_of(viewing, field)) > 1:
            comparisons[f"members:{name}"] = f"Members of {name}"
    telling = [name for variable in about for name, f in found.items() if f.items[0].variable == variable]
    beside_the_point = bool(about and not telling and base not in found)
    base = base if base in found else next(iter(telling or found), "")
    # The oldest frame, so that the grid, and with it the loaded pictures, stay as time moves on.
    if not (on := address_of(found[base].items[0]) if found else _box_around(viewing)):
        return Composite(None, [], {})
    grid = _grid(viewing, on)
    overlays = marks.mark_layers(viewing, url, on, frame_count) if grid.located else []
    layers: list[Layer]
    if compare in comparisons:
        across, _, name = compare.partition(":")
        layers = fields.compared(viewing, found[name], across, url, on, frame_count)
        default = [[layer.name] for layer in layers[:4]]
    else:
        ordered = sorted(found.values(), key=lambda field: field.name != base)
        layers = [fields.field_layer(viewing, field, url, on, count=frame_count) for field in ordered]
        usual = [o.name for o in overlays if o.group != "Exposure" and o.name != "outlooks"]
        shown = [base] if base and not (beside_the_point and usual) else []
        default = [[*shown, *usual] or [o.name for o in overlays[:1]]]
    names = {layer.name for layer in (*layers, *overlays)}
    if not names:
        return Composite(None, [], {})
    chosen = [kept for panel in panels[:4] if (kept := [name for name in panel if name in names])]
    first = (chosen or default)[0]
    ahead = compare in comparisons or any(found[name].forecast for name in first if name in found)
    scene = build_scene(
        grid,
        [*layers, *overlays],
        panels=chosen or default,
        start="first" if ahead else "last",
        simulated=viewing.simulated,
        hide_dates=viewing.hide_dates,
        places=_positioned(places, viewing),
        now=viewing.shown(viewing.now),
    )
    return Composite(scene, list(found), comparisons)


def _positioned(places: Sequence[Place], viewing: Viewing) -> list[Place]:
    """A place that has only a name is looked for among the stations."""
    if all(place.longitude is not None or place.cell for place in places):
        return list(places)
    stations = station_list(viewing).dropna().to_dict("index")
    return [p if p.longitude is not None else p.model_copy(update=stations.get(p.name)) for p in places]


def grid_around(places: Sequence[Place]) -> Grid | None:
    """For a map of places that has no evidence yet."""
    box = _box_of(np.array([(place.longitude, place.latitude) for place in places], float).reshape(-1, 2))
    return _box_grid(box) if box else None


def marks_at(viewing: Viewing, query: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Answers a URL whose query has `marks`. `fields.frame_values` answers those with `frame`."""
    grid = _grid(viewing, query.get("on", ""))
    if not grid.located:
        raise NoSuchObject("there is no such layer")
    return marks.marks_of(viewing, grid, query)


def _box_around(viewing: Viewing) -> str:
    return next(filter(None, map(_box_of, _places(viewing))), "")


def _box_of(points: Any) -> str:
    """In whole degrees, so that it seldom moves."""
    if not len(points := points[np.isfinite(points).all(axis=1)]):
        return ""
    west, south = np.maximum(np.floor(points.min(axis=0) - 1.5), (-180, -90))
    east, north = np.minimum(np.ceil(points.max(axis=0) + 1.5), (180, 90))
    return f"{_BOX}{west:.0f},{south:.0f},{east:.0f},{north:.0f}"


def _places(viewing: Viewing) -> Any:
    """Sets of longitudes and latitudes, the most telling first."""
    yield station_list(viewing)[["longitude", "latitude"]].to_numpy(float)
    tables = viewing.series("table", ("lightning", "report")).values()
    yield rows_of(viewing, (o for items in tables for o in items[-200:]))[["longitude", "latitude"]].to_numpy(
        float
    )
    held = viewing.snapshot
    # Ended warnings too, so that the map stays when the last of them expires.
    products = (
        s["polygon"] or []
        for items in viewing.series("text").values()
        for o in items[-200:]
        for s in held.document(o).get("segments", [])
    )
    features = (f for items in viewing.series("layer").values() for f in held.document(items[-1])["features"])
    for paths in (
        (path for alert in warnings_in_force(held) for path in outlines.alert_paths(alert)),
        products,
        (path for feature in features for path in outlines.paths_of(feature.get("geometry"))),
    ):
        yield np.array([point[:2] for path in paths for point in path], float).reshape(-1, 2)


def _grid(viewing: Viewing, on: str) -> Grid:
    if not on.startswith(_BOX) or "/" in on:
        return Grid.of(viewing.snapshot.grid(viewing.find(on, "grid", oldest_first=True)))
    return _box_grid(on)


def _box_grid(on: str) -> Grid:
    try:
        west, south, east, north = map(int, on.removeprefix(_BOX).split(","))
    except ValueError:
        raise NoSuchObject("there is no such grid") from None
    if not (-180 <= west < east <= 180 and -90 <= south < north <= 90):
        raise NoSuchObject("there is no such grid")
    step = max(east - west, north - south) / _BOX_CELLS
    nx, ny = (max(1, round(side / step)) for side in (east - west, north - south))
    return Grid(crs=GEOGRAPHIC, x0=west + step / 2, y0=north - step / 2, dx=step, dy=-step, nx=nx, ny=ny)
