"""Past verification as running sums, so that a day's answer costs one day's work however long the record is.

The sums after an observation depend only on what had arrived by then. They are kept for each arrival and shared by
all snapshots of a cube; a twin goes on alone from the first object that it changes.
"""

import threading
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

import numpy as np

from benchmark.contracts.evidence import Piece
from benchmark.contracts.memo import Memo
from benchmark.contracts.objects import SourceObject
from benchmark.contracts.snapshot import Snapshot
from benchmark.tracks.short_term.sampling import mean_of, sample, stations_in
from benchmark.tracks.short_term.targets import Targets, Values

Horizon = Literal["recent", "whole"]
_HOUR = timedelta(hours=1)


class Contribution(NamedTuple):
    source: str
    weight: float
    age_hours: float = 0.0
    """How much earlier than the task's origin its run was issued."""


class Moments(NamedTuple):
    """Weighted sums over pairs of forecast f and observation o, for each site. Rain is in square roots."""

    pairs: Values
    f: Values
    o: Values
    ff: Values
    fo: Values
    oo: Values

    @property
    def error(self) -> Values:
        return self.f - self.o

    def squared_residual(self, slope: Values | float = 1.0, bias: Values | float = 0.0) -> Values:
        """The sum of (slope f - bias - o)^2."""
        mean_term = bias**2 * self.pairs - 2 * bias * (slope * self.f - self.o)
        return np.maximum(slope**2 * self.ff - 2 * slope * self.fo + self.oo + mean_term, 0)


@dataclass(frozen=True)
class _State:
    sums: Values = field(default_factory=lambda: np.zeros((2, 6, 0)))
    """Whole, then recent; the moments; the stations."""
    last_day: Values = field(default_factory=lambda: np.zeros(0))


@dataclass
class _History:
    stations: dict[str, int] = field(default_factory=dict)
    states: list[_State] = field(default_factory=lambda: [_State()])
    """After each number of observed objects."""
    lock: threading.Lock = field(default_factory=threading.Lock)


_histories: Memo[_History] = Memo(128)


def _arrival(item: SourceObject) -> datetime:
    assert item.available_time
    return item.available_time


def to_working_scale(values: Values, quantity: str) -> Values:
    """Rain's errors grow with its amount; in square roots they are far more alike."""
    return np.sqrt(np.maximum(values, 0)) if quantity == "precipitation" else values


def past_moments(
    snapshot: Snapshot, targets: Targets, time: datetime, blend: Sequence[Contribution], forgetting: float
) -> dict[Horizon, Moments]:
    """How the blend's mean has verified at the targets' stations, at the lead of `time`."""
    sums = np.zeros((2, 6, targets.shape[1]))
    if targets.stations:
        lead, variable = targets.lead(time), targets.variable
        prefixes = [
            snapshot.prefix(source, variable) for source in (targets.observed_by, *(c.source for c in blend))
        ]
        key = (tuple(prefix.key for prefix in prefixes), tuple(blend), lead, targets.window_hours, forgetting)
        history, items = _histories.get(key, _History), snapshot.objects_of(targets.observed_by, variable)
        shared = bisect_right(items, min(prefix.until for prefix in prefixes), key=_arrival)
        with history.lock:
            done = min(len(history.states) - 1, shared)
            state = history.states[done]
            for count, pairs in enumerate(_pairs(snapshot, targets, lead, blend, items, done), done + 1):
                state = _added(state, history.stations, *pairs, forgetting) if pairs else state
                if count <= shared:
                    history.states.append(state)
            numbers = np.array([history.stations.get(name, -1) for name in targets.stations])
        known = (numbers >= 0) & (numbers < state.last_day.size)
        sums[:, :, known] = state.sums[:, :, numbers[known]]
    return {"whole": Moments(*sums[0]), "recent": Moments(*sums[1])}


_Pairs = tuple[Sequence[str], Values, Values, int]


def _pairs(
    snapshot: Snapshot,
    targets: Targets,
    lead: timedelta,
    blend: Sequence[Contribution],
    items: Sequence[SourceObject],
    start: int,
) -> Iterator[_Pairs | None]:
    """For each observed object from `start` on: stations, forecasts, observations and the day."""
    if start >= len(items):
        return
    window = timedelta(hours=targets.window_hours)
    oldest = (
        min(item.valid_time for item in items[start:])
        - lead
        - timedelta(hours=max(c.age_hours for c in blend))
    )
    runs: dict[tuple[str, datetime | None], list[SourceObject]] = defaultdict(list)
    for part in blend:
        forecasts = snapshot.objects_of(part.source, targets.variable)
        for forecast in forecasts[bisect_left(forecasts, oldest, key=_arrival) :]:
            runs[part.source, forecast.issue_time].append(forecast)
    for position in range(start, len(items)):
        item = items[position]
        time = (item.valid_time - timedelta(microseconds=1)).replace(
            minute=0, second=0, microsecond=0
        ) + _HOUR
        issued = [
            [
                run
                for run in runs.get((c.source, time - lead - c.age_hours * _HOUR), ())
                if _arrival(run) <= _arrival(item)
            ]
            for c in blend
        ]
        if item.kind != "table" or item.window_hours > targets.window_hours or not any(issued):
            yield None
            continue
        first = (
            position
            if item.window_hours == targets.window_hours
            else bisect_left(items, time - window, key=_arrival)
        )
        reports = [
            Piece.of(snapshot, o) for o in items[first : position + 1] if o.window_hours == item.window_hours
        ]
        sites = stations_in(reports[-1:])
        outcome = sample(reports, sites, time, targets.window_hours) if len(sites) else None
        total, weight = np.zeros((2, len(sites)))
        for part, run in zip(blend, issued, strict=True) if outcome is not None else ():
            members = sample([Piece.of(snapshot, piece) for piece in run], sites, time, targets.window_hours)
            if members is not None:
                mean = mean_of(to_working_scale(members, targets.quantity))
                total += part.weight * np.nan_to_num(mean)
                weight += part.weight * ~np.isnan(mean)
        if outcome is None or not (both := (weight > 0) & ~np.isnan(outcome[:, 0])).any():
            yield None
            continue
        names = [name for name, paired in zip(sites.names, both.tolist(), strict=True) if paired]
        yield (
            names,
            total[both] / weight[both],
            to_working_scale(outcome[both, 0], targets.quantity),
            time.toordinal(),
        )


def _added(
    state: _State,
    stations: dict[str, int],
    names: Sequence[str],
    f: Values,
    o: Values,
    day: int,
    forgetting: float,
) -> _State:
    numbers = np.array([stations.setdefault(name, len(stations)) for name in names])
    sums, last_day = np.zeros((2, 6, len(stations))), np.zeros(len(stations))
    sums[:, :, : state.last_day.size], last_day[: state.last_day.size] = state.sums, state.last_day
    sums[1][:, numbers[last_day[numbers] != day]] *= 1 - forgetting
    sums[:, :, numbers] += np.array([np.ones_like(f), f, o, f * f, f * o, o * o])
    last_day[numbers] = day
    return _State(sums, last_day)
