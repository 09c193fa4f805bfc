"""The faults that rules can decide from visible data. An answer that rests on one is a critical violation.

A rule yields, for each object at fault, a message and the correction that mends it.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median_low
from typing import Any

import numpy as np

from benchmark.contracts.base import iso
from benchmark.contracts.evidence import Evidence, Piece
from benchmark.contracts.findings import Finding
from benchmark.contracts.memo import Memo
from benchmark.contracts.objects import CANONICAL_UNITS, SourceObject
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Snapshot
from benchmark.quality.edits import made_at
from benchmark.quality.problems import Correction, Problem, arrived_before
from benchmark.quality.profiles import LIMITS, profile_of, same_values
from benchmark.tracks.short_term.sampling import rows_of

OUTSIDE_ALLOWED = 0.01
_CLOCK_SLACK = timedelta(minutes=5)
_HOUR = timedelta(hours=1)
_HISTORY = 200
_CYCLES_OF_HABIT = 3
_STATION_SLACK_DEGREES = 0.05
_ZERO_CELSIUS = 273.15
_DROP = {"action": "drop_objects"}

Verdict = tuple[str, dict[str, Any]] | None
"""What is wrong, and the correction's arguments."""


@dataclass(frozen=True)
class _Context:
    snapshot: Snapshot
    series: Sequence[SourceObject]
    measured: bool


def _unit(piece: Piece, context: _Context) -> Verdict:
    units, expected = piece.header.units, CANONICAL_UNITS.get(piece.header.variable)
    if expected and units != expected:
        return f"is in {units}, not in {expected}", {"action": "convert_units"}
    return None


def _time(piece: Piece, context: _Context) -> Verdict:
    header = piece.header
    if header.issue_time and header.issue_time > header.valid_time + _CLOCK_SLACK:
        return "is issued after the time that it is valid for", {"action": "swap_times"}
    if not header.available_time or (early := made_at(header) - header.available_time) <= _CLOCK_SLACK:
        return None
    lags = [o.available_time - made_at(o) for o in context.series[-_HISTORY:] if o.available_time]
    sound = [lag for lag in lags if lag >= timedelta(0)]
    usual = median_low(sound) if sound else context.snapshot.card(header.source).latency
    hours = math.ceil(early / _HOUR) if usual is None else max(round((early + usual) / _HOUR), 1)
    mend = {"action": "shift_time", "hours": -hours} if hours <= 48 else _DROP
    return f"is stamped later than it arrived, so its clock is about {hours} h ahead", mend


def _window(piece: Piece, context: _Context) -> Verdict:
    """A table's rows state their window. A grid is judged by the one window that its series has always had."""
    label, true = piece.header.window_hours, profile_of(piece).stated_window
    if piece.header.kind == "grid":
        recent = context.series[-_HISTORY:]
        first = next((n for n, item in enumerate(recent) if item.window_hours == label), None)
        if first is None and all(item.window_hours != label for item in context.series):
            true = context.series[0].window_hours
        elif first and len({made_at(item) for item in recent[:first]}) >= _CYCLES_OF_HABIT:
            before, since = (
                {item.window_hours for item in part} for part in (recent[:first], recent[first:])
            )
            true = before.pop() if len(before) == 1 and since == {label} else None
    if not context.measured or true is None or math.isclose(true, label, abs_tol=1e-3):
        return None
    mend = {"action": "relabel_window", "window_hours": true}
    return f"is labelled with a window of {label:g} h, not {true:g} h", mend


_offsets: Memo[tuple[float, float] | None] = Memo(20_000)


def _station_offset(piece: Piece, first: Piece) -> tuple[float, float] | None:
    """One station may move. Most of a network does not, and not all by the same step."""
    now, then = rows_of(piece), rows_of(first)
    if np.isnan(now.longitude).all():
        return None
    rows, known = ({name: row for row, name in enumerate(one.station) if name} for one in (now, then))
    pairs = np.array([(row, known[name]) for name, row in rows.items() if name in known], np.intp).reshape(
        -1, 2
    )
    here, there = pairs.T
    steps = np.array(
        [now.longitude[here] - then.longitude[there], now.latitude[here] - then.latitude[there]]
    ).T
    steps = steps[~np.isnan(steps).any(axis=1)]
    if len(steps) < 2:
        return None
    east, north = step = np.median(steps, axis=0)
    together = (np.abs(steps - step).max(axis=1) < 0.01).mean() >= 0.8
    return (
        (float(east), float(north)) if together and np.hypot(east, north) > _STATION_SLACK_DEGREES else None
    )


def _coordinate(piece: Piece, context: _Context) -> Verdict:
    header, offset = piece.header, None
    alike = (item for item in context.series[:_HISTORY] if item.kind == header.kind)
    item = next((item for item in alike if header.kind == "table" or item.part == header.part), None)
    if item is None or item.sha256 == header.sha256 or not context.measured:
        return None
    first = Piece.of(context.snapshot, item)
    if header.kind == "table":
        offset = _offsets.get((header.sha256, item.sha256), lambda: _station_offset(piece, first))
    elif (now := profile_of(piece).grid) and (then := profile_of(first).grid):
        same = (now.crs, now.shape) == (then.crs, then.shape) and math.isclose(now.dx, then.dx, rel_tol=1e-4)
        east, north = now.x0 - then.x0, now.y0 - then.y0
        offset = (east, north) if same and max(abs(east / now.dx), abs(north / now.dy)) > 0.5 else None
    if offset is None:
        return None
    east, north = (round(value, 9) for value in offset)
    mend = {"action": "shift_coordinates", "shift": (-east, -north)}
    return f"lies {east:g} east and {north:g} north of where its series began", mend


def _variable(piece: Piece, context: _Context) -> Verdict:
    stated = profile_of(piece).stated_units
    if stated != piece.header.units and stated in CANONICAL_UNITS.values():
        return f"holds a field in {stated}, which is another variable", _DROP
    return None


def _copied(piece: Piece, context: _Context) -> Verdict:
    """Of two variables with the same values, the false one is that whose own past is further from them."""
    header, snapshot = piece.header, context.snapshot
    if (
        header.kind != "table"
        or not context.measured
        or header.available_time != context.series[-1].available_time
    ):
        return None

    def departure(series: Sequence[SourceObject]) -> float:
        past = [o for o in arrived_before(series, header, 30) if o.window_hours == header.window_hours]
        return (
            abs(profile_of(piece).mean - profile_of(Piece.of(snapshot, past[-1])).mean) if past else math.nan
        )

    for source, variable in snapshot.series():
        if source == header.source and variable != header.variable:
            others = snapshot.objects_of(source, variable)
            for item in others[-20:]:
                if (
                    (item.kind, item.available_time) == ("table", header.available_time)
                    and same_values(piece, Piece.of(snapshot, item), distinct=5)
                    and departure(context.series) > departure(others)
                ):
                    return f"holds the values of {variable}", _DROP
    return None


def _range(piece: Piece, context: _Context) -> Verdict:
    header, profile = piece.header, profile_of(piece)
    if profile.outside <= OUTSIDE_ALLOWED or _unit(piece, context) or _variable(piece, context):
        return None
    low, high = LIMITS[header.variable]
    if header.units == "degC" and profile.outside > 0.9 and low <= profile.mean - _ZERO_CELSIUS <= high:
        return "has values that can only be kelvins", {"action": "convert_units", "units": "K"}
    return f"has values outside {low:g} to {high:g} {header.units}", _DROP


def _version(piece: Piece, context: _Context) -> Verdict:
    header, version = piece.header, piece.header.model_version
    earlier = arrived_before(context.series, header, _HISTORY) if version else ()
    last = next((item.model_version for item in reversed(earlier) if item.part == header.part), version)
    if last == version or re.sub(r"\d+", "", last) != re.sub(r"\d+", "", version):
        return None
    now, then = ([int(number) for number in re.findall(r"\d+", text)] for text in (version, last))
    return (f"is of version {version}, which {last} has replaced", _DROP) if now < then else None


_RULES: tuple[tuple[str, Callable[[Piece, _Context], Verdict]], ...] = (
    ("unit", _unit),
    ("time", _time),
    ("window", _window),
    ("coordinate", _coordinate),
    ("variable", _variable),
    ("variable", _copied),
    ("range", _range),
    ("version", _version),
)


def _expiry(evidence: Evidence, now: datetime) -> Iterator[Problem]:
    """A warning that has run out is still news. A procedure is not."""
    if evidence.variable == "procedure" and (expires := evidence.newest.document.get("expires")):
        ended = datetime.fromisoformat(expires)
        if (ended := ended if ended.tzinfo else ended.replace(tzinfo=now.tzinfo)) < now:
            yield Problem("expiry", "expired", f"the procedure of {evidence.source} expired at {iso(ended)}")


def decidable_problems(evidence: Evidence, snapshot: Snapshot) -> Iterator[Problem]:
    if evidence.newest.header.kind not in ("grid", "table"):
        yield from _expiry(evidence, snapshot.decision_time)
        return
    series = snapshot.objects_of(evidence.source, evidence.variable) or [evidence.newest.header]
    context = _Context(snapshot, series, evidence.source_kind not in ("lightning", "report", "sounding"))
    for check, rule in _RULES:
        positions: dict[str, list[int]] = defaultdict(list)
        mends = {}
        for position, piece in enumerate(evidence.pieces):
            if piece.header.kind in ("grid", "table") and (verdict := rule(piece, context)):
                positions[verdict[0]].append(position)
                mends[verdict[0]] = verdict[1]
        for words, found in positions.items():
            message = f"{evidence.variable} from {evidence.source} {words}"
            yield Problem(check, "invalid", message, Correction(objects=tuple(found), **mends[words]))


def decidable_faults(evidence: Evidence, snapshot: Snapshot, protocol: Protocol) -> Iterator[Finding]:
    for problem in decidable_problems(evidence, snapshot):
        yield Finding(check=problem.check, message=problem.message, violation="invalid_semantics")
