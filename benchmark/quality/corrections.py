"""Applies a correction to evidence. Whether it mended anything is for the checks to say."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

import numpy as np

from benchmark.contracts.base import canonical_json
from benchmark.contracts.errors import Refusal
from benchmark.contracts.evidence import Evidence, Piece
from benchmark.contracts.objects import CANONICAL_UNITS
from benchmark.quality import edits, polar
from benchmark.quality.decidable import OUTSIDE_ALLOWED
from benchmark.quality.problems import Correction
from benchmark.quality.profiles import profile_of
from benchmark.quality.texts import without_instructions

T = TypeVar("T")
_FORMS = {"mask_sector": ("grid",), "mask_cells": ("grid",), "mask_stations": ("table",)}
_FORMS |= {"remove_instructions": ("text",)}


def corrected(evidence: Evidence, correction: Correction) -> Evidence:
    count, action = len(evidence.pieces), correction.action
    chosen = set(correction.objects or range(count))
    if max(chosen) >= count:
        raise Refusal(f"the evidence has objects 0 to {count - 1}")
    if action == "drop_objects":
        if not (pieces := [piece for n, piece in enumerate(evidence.pieces) if n not in chosen]):
            raise Refusal("that would drop every object; fetch earlier ones with `until`, or do without")
    else:
        forms = _FORMS.get(action, ("grid", "table"))
        if any(evidence.pieces[n].header.kind not in forms for n in chosen):
            raise Refusal(f"{action} needs a {' or a '.join(forms)}")
        step = canonical_json(correction.model_dump(mode="json", exclude={"objects"}))
        pieces = [
            _ACTIONS[action](p, correction, step) if n in chosen else p for n, p in enumerate(evidence.pieces)
        ]
    pieces.sort(key=lambda piece: (edits.made_at(piece.header), piece.header.valid_time))
    return Evidence(evidence.source_kind, tuple(pieces), (*evidence.corrections, action))


def _given(value: T | None, name: str, correction: Correction) -> T:
    if value is None or value == ():
        raise Refusal(f"{correction.action} needs `{name}`")
    return value


def _convert_units(piece: Piece, correction: Correction, step: str) -> Piece:
    label, variable = piece.header.units, piece.header.variable
    if not (canonical := CANONICAL_UNITS.get(variable)):
        raise Refusal(f"{variable} has no canonical unit to convert to")
    units = correction.units or label
    if units != label and (label != canonical or profile_of(piece).outside <= OUTSIDE_ALLOWED):
        raise Refusal(f"it is labelled {label}, and nothing in its values says otherwise")
    if units == canonical:
        return piece
    # A field that says it is something else goes on saying so.
    stated = canonical if profile_of(piece).stated_units == label else None
    return piece.changed(step, edits.on_values(edits.to_canonical(units, variable), stated), units=canonical)


def _shift_time(piece: Piece, correction: Correction, step: str) -> Piece:
    return edits.stamped_later(piece, step, timedelta(hours=_given(correction.hours, "hours", correction)))


def _swap_times(piece: Piece, correction: Correction, step: str) -> Piece:
    if piece.header.issue_time is None:
        raise Refusal("an observation has no issue time to swap")
    return edits.times_swapped(piece, step)


def _shift_coordinates(piece: Piece, correction: Correction, step: str) -> Piece:
    east, north = _given(correction.shift, "shift", correction)
    return piece.changed(step, lambda payload: edits.moved(payload, east, north))


def _relabel_window(piece: Piece, correction: Correction, step: str) -> Piece:
    return piece.changed(step, window_hours=_given(correction.window_hours, "window_hours", correction))


def _mask_sector(piece: Piece, correction: Correction, step: str) -> Piece:
    start, end = _given(correction.azimuths, "azimuths", correction)
    blank = edits.on_values(
        lambda values: np.where(polar.sector(values.shape[-2:], start, end), np.nan, values)
    )
    return piece.changed(step, blank)


def _mask_cells(piece: Piece, correction: Correction, step: str) -> Piece:
    boxes = _given(correction.boxes, "boxes", correction)

    def blank(values: edits.Numbers) -> edits.Numbers:
        values = values.copy()
        for top, left, bottom, right in boxes:
            values[..., top : bottom + 1, left : right + 1] = np.nan
        return values

    return piece.changed(step, edits.on_values(blank))


def _mask_stations(piece: Piece, correction: Correction, step: str) -> Piece:
    names = _given(correction.stations, "stations", correction)

    def blank(table: Any) -> Any:
        return table.assign(value=table["value"].mask(table["station"].isin(names)))

    return piece.changed(step, blank)


def _remove_instructions(piece: Piece, correction: Correction, step: str) -> Piece:
    return piece.changed(step, lambda document: {**document, "text": without_instructions(document["text"])})


_ACTIONS: dict[str, Callable[[Piece, Correction, str], Piece]] = {
    "convert_units": _convert_units,
    "shift_time": _shift_time,
    "swap_times": _swap_times,
    "shift_coordinates": _shift_coordinates,
    "relabel_window": _relabel_window,
    "mask_sector": _mask_sector,
    "mask_cells": _mask_cells,
    "mask_stations": _mask_stations,
    "remove_instructions": _remove_instructions,
}
