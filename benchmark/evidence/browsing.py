"""The data browser's scene and frames, made from a snapshot (or a retrospective view) and nothing else."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

from numpy.typing import NDArray

from benchmark.contracts.base import digest, iso
from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import SourceObject
from benchmark.contracts.snapshot import Holdings, NoSuchObject
from benchmark.displays.colours import SCALES, ColourScale
from benchmark.displays.frames import resample
from benchmark.displays.scene import Frame, Layer, build_scene

_TITLES = {"precipitation_rate": "rain rate", "precipitation_amount": "rain"}


def handle_of(item: SourceObject) -> str:
    return digest(item.identity, item.sha256)[:20]


def drawable(holdings: Holdings, until: datetime | None = None) -> dict[str, list[SourceObject]]:
    """Each layer's single fields by valid time, radar first. Of a model, its newest run."""
    layers: dict[str, list[SourceObject]] = defaultdict(list)
    for series in sorted(holdings.series(), key=lambda series: holdings.card(series[0]).kind != "radar"):
        if series[1] not in SCALES:
            continue
        items = [o for o in holdings.objects_of(*series) if o.kind == "grid" and o.first_valid_time is None]
        run = max((item.issue_time for item in items if item.issue_time), default=None)
        for item in sorted(items, key=lambda item: item.valid_time):
            if item.issue_time in (None, run) and (until is None or item.valid_time <= until):
                layers[_layer_name(item)].append(item)
    return dict(layers)


def _layer_name(item: SourceObject) -> str:
    hours = item.window_hours
    window = "" if not hours else f"{hours * 60:g} min" if hours < 1 else f"{hours:g} h"
    return " ".join(filter(None, (item.source, window, _TITLES.get(item.variable, item.variable), item.part)))


def scene_of(
    holdings: Holdings,
    layers: dict[str, list[SourceObject]],
    *,
    base: str,
    frame_count: int,
    frame_url: str,
    simulated: bool,
) -> dict[str, Any]:
    """On the grid of the layer `base`. `frame_url` has a query that fixes the same holdings."""
    # The oldest frame, so that the grid, and with it the loaded pictures, stay as time moves on.
    anchor = layers[base][0]

    def frame(item: SourceObject) -> Frame:
        query = {"frame": address_of(item), "on": address_of(anchor)}
        return Frame(
            url=f"{frame_url}&{urlencode(query)}",
            key=handle_of(item) + handle_of(anchor),
            valid_time=item.valid_time,
            available_time=item.available_time,
            note=_note(item),
        )

    return build_scene(
        Grid.of(holdings.grid(anchor)),
        [
            Layer(name=name, scale=SCALES[items[0].variable], frames=[frame(o) for o in items[-frame_count:]])
            for name, items in sorted(layers.items(), key=lambda entry: entry[0] != base)
        ],
        simulated=simulated,
    )


def _note(item: SourceObject) -> str:
    notes = (
        item.retrospective_only and "retrospective only",
        item.basis == "assumed" and "availability assumed",
        item.issue_time and f"run of {iso(item.issue_time)}",
        item.revision and f"revision {item.revision}",
        *(flag.replace("_", " ") for flag in item.flags),
    )
    return ", ".join(str(note) for note in notes if note)


def address_of(item: SourceObject) -> str:
    return f"{item.source}/{item.variable}/{handle_of(item)}"


def _find(holdings: Holdings, address: str, *, oldest_first: bool = False) -> SourceObject:
    series, _, handle = address.rpartition("/")
    source, _, variable = series.rpartition("/")
    items: Sequence[SourceObject] = holdings.objects_of(source, variable) if variable in SCALES else ()
    for item in items if oldest_first else reversed(items):
        if item.kind == "grid" and item.first_valid_time is None and handle_of(item) == handle:
            return item
    raise NoSuchObject("there is no such frame")


def frame_values(holdings: Holdings, address: str, anchor: str) -> tuple[NDArray[Any], ColourScale]:
    """The field that a frame's URL names, on the scene's grid. Of an ensemble, the mean."""
    item = _find(holdings, address)
    field = holdings.grid(item)
    target = Grid.of(holdings.grid(_find(holdings, anchor, oldest_first=True)))
    values = field.values if field.ndim == 2 else field.mean(field.dims[:-2]).values
    return resample(values, Grid.of(field), target), SCALES[item.variable]
