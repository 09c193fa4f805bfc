"""The scene: all that the browser needs to play some layers of frames on one grid."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

import numpy as np

from benchmark.contracts.base import Record, UtcTime
from benchmark.contracts.grid import Grid
from benchmark.displays.colours import ColourScale
from benchmark.displays.frames import BLOCK_CELLS, overview_step
from benchmark.displays.lines import Lines, boundaries
from benchmark.displays.places import Place, marked_on, names_on

SCENE_FORMAT = 1
_LATTICE_POINTS = 17


class Frame(Record):
    url: str
    """Answered by `frames.answer`, with values on the scene's grid."""
    valid_time: UtcTime
    available_time: UtcTime | None = None
    note: str = ""
    """Shown after the times, such as a lead or a revision."""
    key: str = ""
    """Equal for equal pictures, so that one that is loaded outlives a change of its URL."""


class Layer(Record):
    name: str
    """Unique in the scene."""
    scale: ColourScale | None = None
    frames: Sequence[Frame]
    marks: bool = False
    """Its frames' URLs give lists of marks (see `marks`) instead of pictures."""
    timing: Literal["newest", "exact", "fixed"] = "newest"
    """Which frame goes with a time: the newest up to it, only one of that very time, or always the last."""
    depth: int = 2
    """Higher is drawn later."""
    group: str = ""


def build_scene(
    grid: Grid,
    layers: Sequence[Layer],
    *,
    panels: Sequence[Sequence[str]] = (),
    lines: Sequence[Lines] = (),
    start: str = "last",
    simulated: bool = False,
    hide_dates: bool = False,
    places: Sequence[Place] = (),
    now: datetime | None = None,
) -> dict[str, Any]:
    """Plain JSON values. `panels` names each panel's layers; the default is one panel, with the first layer.

    `start` is the frame shown first: "first" or "last". `hide_dates` affects the display only, so shift the
    frames' times as well where the date is a secret. Against `now`, the newest observation shows its age.
    """
    return {
        "format": SCENE_FORMAT,
        "grid": {
            **grid.model_dump(exclude={"crs"}),
            "cell_km": grid.cell_km,
            "lonlat": _lattice(grid),
            "overview_step": overview_step(grid.shape),
            "block_cells": BLOCK_CELLS,
        },
        "layers": [
            {
                **layer.model_dump(mode="json", exclude={"frames"}),
                "frames": [
                    f.model_dump(mode="json") for f in sorted(layer.frames, key=lambda f: f.valid_time)
                ],
            }
            for layer in layers
        ],
        "panels": [list(names) for names in panels] or [[layer.name for layer in layers[:1]]],
        "lines": [dict(entry) for entry in (*boundaries(grid), *lines)],
        "places": marked_on(grid, places),
        "names": names_on(grid),
        "now": now and now.isoformat(),
        "start": start,
        "simulated": simulated,
        "hide_dates": hide_dates,
    }


def _lattice(grid: Grid) -> list[Any] | None:
    """Longitude and latitude at evenly spaced points from edge to edge, for the readout to interpolate."""
    if not grid.located:
        return None
    left, bottom, right, top = grid.extent
    x, y = np.meshgrid(np.linspace(left, right, _LATTICE_POINTS), np.linspace(top, bottom, _LATTICE_POINTS))
    points = np.stack(grid.to_lonlat(x, y), axis=-1).round(4)
    # The corners of a satellite's grid lie in space.
    return [[point.tolist() if np.isfinite(point).all() else None for point in row] for row in points]
