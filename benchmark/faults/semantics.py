"""Faults of meaning: the numbers are sound, but not what their labels say or what the tools expect."""

import math
import re
from datetime import timedelta
from typing import Any

import numpy as np

from benchmark.contracts.evidence import Piece
from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import CANONICAL_UNITS, NO_ECHO_DBZ
from benchmark.faults.kind import Change, Target, as_precise_as, biased, kind_of
from benchmark.faults.twin import Edit, arrival
from benchmark.quality import edits
from benchmark.quality.edits import Numbers, made_at, on_values
from benchmark.tracks.nowcast.radar import rate_of_reflectivity

_OTHER_UNITS = {
    "degC": ("degF", "K"),
    "K": ("degF", "degC"),
    "m s-1": ("knot", "mph", "km/h"),
    "mm": ("cm", "inch", "m"),
    "mm h-1": ("cm/hour", "inch/hour", "mm s-1"),
    "hPa": ("inHg", "Pa"),
    "dBZ": (edits.LINEAR_REFLECTIVITY,),
}
_MISLABELLED_ABOVE = 0.8
_LARGEST_OFFSET_HOURS = 14


def _latest(target: Target) -> list[Piece]:
    """The newest run, or up to eight observations. Three cycles are left as the history to judge them by."""
    if target.is_forecast:
        return target.last(1)
    return target.last(min(math.ceil(8 * target.severity), len(target.cycles) - 3))


def wrong_unit(target: Target) -> Change:
    """Values come in another unit. Above a severity of 0.8, kelvins come labelled as degC."""
    canonical = CANONICAL_UNITS.get(target.variable, "")
    if not target.is_measured or canonical not in _OTHER_UNITS or target.newest.header.units != canonical:
        return None
    units = target.grade(_OTHER_UNITS[canonical])
    label = canonical if canonical == "degC" and target.severity > _MISLABELLED_ABOVE else units
    convert = on_values(edits.from_canonical(units, target.variable), label)
    told = f"values are in {units} instead of {canonical}, " + (
        "and say so" if label == units else f"but labelled {label}"
    )
    return target.rewrite(_latest(target), convert, units=label), told


def time_zone(target: Target) -> Change:
    """Local times east of Greenwich are stamped as UTC."""
    if not target.is_measured:
        return None
    lag = arrival(target.newest.header) - made_at(target.newest.header)
    hours = max(math.ceil(9 * target.severity), math.ceil(lag / timedelta(hours=1) + 0.5))
    if hours > _LARGEST_OFFSET_HOURS:
        return None
    pieces = _latest(target)
    shifted = [
        edits.stamped_later(piece, f"{target.step} {hours}", timedelta(hours=hours)) for piece in pieces
    ]
    return Edit.replacing(pieces, shifted), f"times are {hours} h ahead"


def valid_and_issue_time_swapped(target: Target) -> Change:
    """The newest run has its valid time and its issue time the wrong way round."""
    run = [p for p in target.last(1) if target.is_forecast and p.header.valid_time > made_at(p.header)]
    if not run:
        return None
    swapped = [edits.times_swapped(piece, target.step) for piece in run]
    return Edit.replacing(run, swapped), "the newest run's valid and issue times are swapped"


def accumulation_window(target: Target) -> Change:
    """Totals or extremes are labelled with a window two to four times too short, or for short ones too long."""
    window = target.newest.header.window_hours
    if not target.is_measured or not window:
        return None
    factor = target.grade((2, 3, 4))
    label = window / factor if window > 1 else window * factor
    pieces = [piece for piece in _latest(target) if piece.header.window_hours == window]
    return target.rewrite(pieces, None, window_hours=label), f"{window:g} h windows are labelled {label:g} h"


def coordinate_shift(target: Target) -> Change:
    """The latest objects lie up to a fifth of the domain, or for stations a degree, from their true place."""
    if not target.is_measured:
        return None
    angle = target.rng().uniform(0, 2 * np.pi)
    if target.form == "grid":
        grid = Grid.of(target.newest.grid)
        cells = max(0.2 * target.severity * min(grid.shape), 1.5)
        east, north = round(cells * np.sin(angle)) * grid.dx, -round(cells * np.cos(angle)) * grid.dy
    elif target.newest.table[["longitude", "latitude"]].notna().all(axis=1).any():
        degrees = 0.1 + 0.9 * target.severity
        east, north = round(degrees * np.sin(angle), 2), round(degrees * np.cos(angle), 2)
    else:
        return None
    edit = target.rewrite(_latest(target), lambda payload: edits.moved(payload, east, north))
    return edit, f"coordinates are off by {east:g} east and {north:g} north"


def _reflectivity_of(rate: Numbers) -> Numbers:
    return np.where(rate < 0.05, NO_ECHO_DBZ, (46 + 32 * np.log10(np.maximum(rate, 0.05))).round() / 2)


def _rate_of(dbz: Numbers) -> Numbers:
    return np.where(dbz <= NO_ECHO_DBZ, 0, rate_of_reflectivity(dbz).round(1))


def _sibling(target: Target) -> Piece | None:
    """The object of another variable that came in the same file."""
    source, newest = target.series[0], target.newest
    for series in target.snapshot.series():
        if series[0] == source and series != target.series:
            for item in target.snapshot.objects_of(*series)[-20:]:
                if item.identity[2:] == newest.header.identity[2:] and item.kind == "table":
                    piece = Piece.of(target.snapshot, item)
                    if len(piece.table) == len(newest.table):
                        return piece
    return None


def wrong_variable(target: Target) -> Change:
    """Another variable comes under the name: reflectivity for rain, a minimum for a maximum, gusts for wind."""
    variable = target.variable
    if not target.is_measured:
        return None
    if target.form == "grid" and variable == "reflectivity":
        return target.rewrite(_latest(target), on_values(_rate_of, "mm h-1")), "it holds rain rate"
    if target.form == "grid" and variable.startswith("precipitation"):
        hours = target.newest.header.window_hours or 1
        as_echo = on_values(lambda values: _reflectivity_of(values / hours), "dBZ")
        return target.rewrite(_latest(target), as_echo), "it holds reflectivity"
    if target.form == "table" and (other := _sibling(target)):
        swapped = target.newest.changed(f"{target.step} {other.header.sha256}", lambda _: other.load())
        return Edit.replacing([target.newest], [swapped]), f"it holds {other.header.variable}"
    if variable.startswith("air_temperature"):
        name, size = "the dew point", -2 - 8 * target.severity
    elif variable == "wind_speed":
        name, size = "gusts", 2 + 3 * target.severity
    else:
        return None
    other_values = on_values(lambda values: as_precise_as(biased(values, variable, size), values))
    return target.rewrite(_latest(target), other_values), f"it holds {name}"


def version_mismatch(target: Target) -> Change:
    """The newest run comes from a retired version of the model, which has another bias."""
    if not target.is_forecast or len(target.cycles) < 2:
        return None
    size, run, version = (
        4 * target.severity * target.sign(),
        target.last(1),
        target.newest.header.model_version,
    )
    number = re.search(r"[1-9]\d*", version)
    retired = version.replace(number[0], str(int(number[0]) - 1), 1) if number else "v1"

    def older(values: Any) -> Numbers:
        return as_precise_as(biased(values, target.variable, size), values)

    edit = target.rewrite(run, on_values(older), model_version=retired)
    if not number:
        # A series that names no version needs one to fall back from.
        earlier = [piece for piece in target.last(6) if made_at(piece.header) < target.cycles[-1]]
        named = target.rewrite(earlier, None, model_version="v2")
        edit = Edit([*named.removed, *edit.removed], [*named.added, *edit.added])
    return edit, f"the newest run is of the retired version {retired}"


KINDS = [
    kind_of("semantics", change)
    for change in (
        wrong_unit,
        time_zone,
        valid_and_issue_time_swapped,
        accumulation_window,
        coordinate_shift,
        wrong_variable,
        version_mismatch,
    )
]
