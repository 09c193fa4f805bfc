"""The frames of a CF variable: the time, window, run, member and level of each."""

import math
from calendar import monthrange
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise, product
from typing import Any

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.readers.cf import numbers, text

MAX_FRAMES = 500_000
REAL_CALENDARS = ("", "standard", "gregorian", "proleptic_gregorian")

_STARTS = {"start_time", "time_start", "starttime"}
_ISSUES = {"forecast_reference_time", "init_time", "reference_time", "reftime", "issue_time", "analysis_time"}
_LEADS = {"forecast_period", "step", "lead_time", "leadtime", "prediction_timedelta"}
_MEMBERS = {"realization", "member", "number", "ensemble_member", "ens", "ensemble", "member_id"}
_PRESSURES = {"hpa": 1, "mb": 1, "mbar": 1, "millibar": 1, "millibars": 1, "pa": 0.01}
_HEIGHTS = {"height", "heightaboveground", "height_above_ground"}
_SECONDS = {"d": 86400, "h": 3600, "min": 60, "s": 1, "milli": 1e-3, "micro": 1e-6, "nano": 1e-9}


@dataclass(frozen=True)
class Frame:
    at: dict[str, int]
    end: datetime
    start: datetime | None
    issue: datetime | None
    member: str
    level: str


@dataclass(frozen=True)
class _Coordinate:
    dimensions: tuple[str, ...]
    values: Any

    @classmethod
    def of(cls, variable: Any, values: list[Any]) -> "_Coordinate":
        return cls(variable.dimensions, np.array(values, object).reshape(variable.shape))

    def __call__(self, at: dict[str, int]) -> Any:
        return self.values[tuple(at.get(name, 0) for name in self.dimensions)]


def _constant(value: object) -> _Coordinate:
    return _Coordinate((), np.array(value, object))


def _names(variable: Any) -> set[str]:
    return {variable.name.lower(), text(variable, "standard_name")}


def has_model_calendar(dataset: Any) -> bool:
    return any(text(v, "calendar").lower() not in REAL_CALENDARS for v in dataset.variables.values())


def frames_of(dataset: Any, variable: Any, across: tuple[str, ...]) -> list[Frame]:
    """One for each position along the dimensions other than `across`. Empty if the variable has no time."""
    sizes = {d: n for d, n in zip(variable.dimensions, variable.shape, strict=True) if d not in across}
    if math.prod(sizes.values()) > MAX_FRAMES:
        raise Refusal(f"it has more than the limit of {MAX_FRAMES:,} frames")
    listed = text(variable, "coordinates").split()
    related = [
        v
        for v in dataset.variables.values()
        if v is not variable and ({*v.dimensions} <= {*sizes} or (v.size == 1 and v.name in listed))
    ]
    issue, start, lead, member = (
        next((v for v in related if _names(v) & names), None)
        for names in (_ISSUES, _STARTS, _LEADS, _MEMBERS)
    )
    clocks = [v for v in related if v is not issue and v is not start and v is not lead and _is_clock(v)]
    clock = max(clocks, key=_clock_rank, default=None)
    if lead is not None and issue is None and clock is not None:
        # Beside a dimension of leads, a time that does not depend on it is the run's.
        issue = next((v for v in clocks if lead.ndim and not {*lead.dimensions} & {*v.dimensions}), None)
        clock = None if clock is issue else clock
    if clock is None and (issue is None or lead is None):
        return []
    if 0 in sizes.values():
        raise Refusal("its time coordinate is empty")
    issues = _wgrib2_run(clock) if issue is None else _Coordinate.of(issue, _moments(issue, issue))
    starts, ends = (_constant(None), None) if clock is None else _windows(dataset, clock, start)
    leads = _constant(None) if lead is None else _Coordinate.of(lead, _durations(lead))
    members = _constant("") if member is None else _Coordinate.of(member, _member_names(member))
    levels = _levels(related, listed)
    known = {d for c in (issues, ends, leads, members, levels) if c is not None for d in c.dimensions}
    for name, size in sizes.items():
        if size != 1 and name not in known:
            raise Refusal(
                f"it has {size} values along {name!r}, which is no time, member, height or pressure"
            )
    frames = []
    for index in product(*map(range, sizes.values())):
        at = dict(zip(sizes, index, strict=True))
        end = ends(at) if ends else issues(at) + leads(at)
        run = issues(at) or (None if lead is None else end - leads(at))
        frames.append(Frame(at, end, starts(at), run, members(at), levels(at)))
    # Some writers give every observation a reference time equal to its own.
    if lead is None and all(frame.issue in (frame.end, frame.start) for frame in frames):
        return [replace(frame, issue=None) for frame in frames]
    return frames


def spacing(frames: list[Frame]) -> timedelta | None:
    """The step between the frames of a run, if it is even."""
    ends = sorted({frame.end for frame in frames if frame.issue == frames[0].issue})
    steps = [later - earlier for earlier, later in pairwise(ends)]
    # A calendar without leap days skips one now and then.
    return min(steps) if steps and steps.count(min(steps)) > 0.99 * len(steps) else None


def _is_time(variable: Any) -> bool:
    return bool(_names(variable) & {"time", "valid_time"}) or text(variable, "axis") == "T"


def _is_clock(variable: Any) -> bool:
    return " since " in text(variable, "units").lower() or _is_time(variable)


def _clock_rank(variable: Any) -> tuple[bool, bool, bool, int]:
    named = text(variable, "standard_name") == "time"
    return (variable.name == "valid_time", named, _is_time(variable), variable.ndim)


def _windows(dataset: Any, clock: Any, start: Any) -> tuple[_Coordinate, _Coordinate]:
    ends = _moments(clock, clock)
    # Subsetting often drops the bounds and leaves their name behind.
    if (bounds := text(clock, "bounds")) in dataset.variables:
        if dataset.variables[bounds].size != 2 * len(ends):
            raise Refusal(f"the time bounds {bounds!r} are not two to a time")
        edges = _moments(dataset.variables[bounds], clock)
        pairs = list(zip(edges[::2], edges[1::2], strict=True))
        return _Coordinate.of(clock, [*map(min, pairs)]), _Coordinate.of(clock, [*map(max, pairs)])
    if start is not None and start.shape == clock.shape:
        return _Coordinate.of(clock, _moments(start, start)), _Coordinate.of(clock, ends)
    return _constant(None), _Coordinate.of(clock, ends)


def _wgrib2_run(clock: Any) -> _Coordinate:
    """wgrib2 keeps the run in attributes of the time; type 1 is a series of analyses."""
    if text(clock, "reference_time_type") in ("2", "3") and (seconds := text(clock, "reference_time")):
        return _constant(datetime.fromtimestamp(float(seconds), UTC))
    return _constant(None)


def _durations(lead: Any) -> list[timedelta]:
    units = text(lead, "units").lower()
    factor = next((seconds for word, seconds in _SECONDS.items() if units.startswith(word)), None)
    if factor is None:
        raise Refusal(f"its lead {lead.name!r} needs units such as 'hours'")
    return [timedelta(seconds=round(value * factor)) for value in numbers(lead).ravel().tolist()]


def labels(variable: Any) -> list[str]:
    return [f"{v:g}" if isinstance(v, float) else str(v) for v in np.ravel(variable[...]).tolist()]


def _member_names(member: Any) -> list[str]:
    return [
        f"{'p' if int(name) else 'c'}{int(name):02}" if name.isdigit() else name for name in labels(member)
    ]


def _levels(related: list[Any], listed: list[str]) -> _Coordinate:
    for v in (v for v in related if v.ndim == 1 or v.name in listed):
        units = text(v, "units").lower() or ("hpa" if v.name == "level" else "")
        if units in _PRESSURES:
            return _Coordinate.of(v, [f"{p * _PRESSURES[units]:g}hPa" for p in numbers(v).ravel()])
        if units == "m" and _names(v) & _HEIGHTS and (v.size > 1 or v.name == "heightAboveGround"):
            return _Coordinate.of(v, [f"{h:g}m" if h > 10 else "" for h in numbers(v).ravel()])
    return _constant("")


def _moments(variable: Any, clock: Any) -> list[datetime]:
    import cftime

    units = text(variable, "units") or text(clock, "units")
    if " since " not in units.lower():
        raise Refusal(f"its time {variable.name!r} needs units such as 'minutes since 1970-01-01'")
    try:
        offsets = numbers(variable).ravel()
        if not np.isfinite(offsets).all():
            raise Refusal(f"its time {variable.name!r} has missing values")
        if units.startswith("nanoseconds"):
            offsets, units = offsets / 1000, units.replace("nano", "micro")
        calendar = text(clock, "calendar").lower() or "standard"
        stated = cftime.num2date(offsets, units, calendar)
        # Fractions of days and hours land just beside the second that they mean.
        moments = [
            datetime(
                m.year, m.month, min(m.day, monthrange(m.year, m.month)[1]), m.hour, m.minute, tzinfo=UTC
            )
            + timedelta(seconds=m.second + round(m.microsecond / 1e6))
            for m in stated
        ]
    except (ValueError, OverflowError, TypeError) as error:
        raise Refusal(f"its time {variable.name!r} in {units!r} cannot be read ({error})") from error
    if calendar not in REAL_CALENDARS and len(set(moments)) < len(set(stated)):
        raise Refusal(f"its calendar {calendar!r} has days that are no real dates")
    return moments
