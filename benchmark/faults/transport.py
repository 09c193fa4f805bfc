"""Faults of delivery: the values are right, but late, missing or repeated."""

import math
from datetime import timedelta
from typing import Any

import numpy as np

from benchmark.contracts.evidence import Piece
from benchmark.faults.kind import Change, Target, kind_of
from benchmark.faults.twin import Edit, arrival
from benchmark.quality.edits import made_at, payload_later, values_of, with_values


def delay(target: Target) -> Change:
    """The latest objects arrive one to three cycles late, and the newest has not come."""
    if target.form == "layer":
        return None
    now, cycles = target.snapshot.decision_time, math.ceil(3 * target.severity)
    lag = max(cycles * target.cadence, now - arrival(target.newest.header) + timedelta(minutes=1))
    held = target.last(cycles + 3)
    late = [p.changed(target.step, available_time=arrival(p.header) + lag) for p in held]
    come = [piece for piece in late if arrival(piece.header) <= now]
    return Edit.replacing(held, come), f"objects arrive {lag / timedelta(minutes=1):.0f} min late"


def outage(target: Target) -> Change:
    """The source has sent nothing for up to 24 cycles."""
    cycles = math.ceil(24 * target.severity)
    return Edit.replacing(
        target.last(cycles)
    ), f"the last {min(cycles, len(target.cycles))} cycles are missing"


def partial_coverage(target: Target) -> Change:
    """Up to 60% of the domain, the stations or the members is missing from the latest objects."""
    if not target.is_measured:
        return None
    share, pieces = (
        0.6 * target.severity,
        target.last(1 if target.is_forecast else min(12, len(target.cycles) - 1)),
    )
    if target.form == "grid":
        turns = int(target.rng().integers(4))

        def blank(field: Any) -> Any:
            values = values_of(field).copy()
            side = np.rot90(values, turns, axes=(-2, -1))
            side[..., : math.ceil(share * side.shape[-1])] = np.nan
            return with_values(field, values)

        return target.rewrite(pieces, blank), f"{share:.0%} of the domain has no values"
    rows = target.newest.table
    column = next((name for name in ("station", "member") if rows[name].nunique() > 1), None)
    if column is None:
        return None
    names = sorted(set(rows[column]))
    lost = target.rng().permutation(names)[: math.ceil(share * (len(names) - 1))].tolist()
    edit = target.rewrite(
        pieces, lambda table: table.assign(value=table["value"].mask(table[column].isin(lost)))
    )
    return edit, f"{len(lost)} of {len(names)} {column}s have no values"


def duplicate(target: Target) -> Change:
    """The objects of up to six cycles are delivered twice."""
    if target.form == "layer":
        return None
    pieces = target.last(math.ceil(6 * target.severity))
    return Edit((), [piece.changed(target.step) for piece in pieces]), f"{len(pieces)} objects came twice"


def stale_cycle(target: Target) -> Change:
    """The feed is frozen: up to four cycles repeat an earlier one under new times."""
    cycles = min(math.ceil(4 * target.severity), len(target.cycles) - 1)
    if not target.is_measured or not cycles:
        return None

    def slot(piece: Piece) -> object:
        return piece.header.part, piece.header.window_hours, piece.header.valid_time - made_at(piece.header)

    frozen_at, pieces = target.cycles[-cycles - 1], target.last(cycles + 1)
    frozen = {slot(piece): piece for piece in pieces if made_at(piece.header) == frozen_at}
    stale = [piece for piece in pieces if made_at(piece.header) > frozen_at and slot(piece) in frozen]

    def repeat(piece: Piece) -> Piece:
        old, by = frozen[slot(piece)], made_at(piece.header) - frozen_at
        header = piece.changed(f"{target.step} {old.header.sha256} {by}").header
        return Piece(header, lambda: payload_later(old.load(), by))

    if not stale:
        return None
    return Edit.replacing(stale, [repeat(piece) for piece in stale]), f"{cycles} cycles repeat an earlier one"


KINDS = [
    kind_of("transport", change, whole_source=True)
    for change in (delay, outage, partial_coverage, duplicate, stale_cycle)
]
