"""Past verification that is cheap for any blend, however long the record is.

Reading reports and runs is the cost, so each is read once, into columns that all snapshots of a cube share; a twin
goes on alone from the first object that it changes. A blend's sums are then one compiled pass over those columns.
"""

import threading
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from numba import njit

from benchmark.contracts.evidence import Piece
from benchmark.contracts.memo import Memo
from benchmark.contracts.objects import SourceObject
from benchmark.contracts.snapshot import Snapshot
from benchmark.tracks.short_term.sampling import mean_of, sample, stations_in
from benchmark.tracks.short_term.targets import Sites, Targets, Values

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


@dataclass
class _Columns:
    """Values for each station of each observed object, in order of arrival."""

    values: Values | None = None
    ends: list[int] = field(default_factory=lambda: [0])
    """After each number of observed objects."""
    lock: threading.Lock = field(default_factory=threading.Lock)

    def upto(self, count: int, shared: int, read: Callable[[int], Iterator[Values]], width: int) -> Values:
        """Of the first `count` objects. Only the first `shared` are kept; `read(start)` gives the rest."""
        with self.lock:
            done = min(len(self.ends) - 1, shared)
            known = np.empty((0, width)) if self.values is None else self.values[: self.ends[done]]
            if done == count:
                return known
            blocks = list(read(done))
            whole = np.concatenate([known, *blocks])
            if shared > done:
                self.ends += (len(known) + np.cumsum([len(b) for b in blocks[: shared - done]])).tolist()
                self.values = whole[: self.ends[-1]]
            return whole


class _Numbers(dict[str, int]):
    """Numbers stations as they are met."""

    def __missing__(self, name: str) -> int:
        return self.setdefault(name, len(self))


_columns: Memo[_Columns] = Memo(512)
_stations = _Numbers()
_numbering = threading.Lock()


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
        items = snapshot.objects_of(targets.observed_by, targets.variable)

        def columns(
            purpose: Hashable, read: Callable[[int], Iterator[Values]], width: int, *sources: str
        ) -> Values:
            prefixes = [
                snapshot.prefix(source, targets.variable) for source in (targets.observed_by, *sources)
            ]
            kept = _columns.get(
                (*(prefix.key for prefix in prefixes), targets.window_hours, purpose), _Columns
            )
            shared = bisect_right(items, min(prefix.until for prefix in prefixes), key=_arrival)
            return kept.upto(len(items), shared, read, width)

        observed = columns("observed", partial(_observed, snapshot, targets, items), 3)
        total, weight = np.zeros((2, len(observed)))
        for part in blend:
            lead = targets.lead(time) + part.age_hours * _HOUR
            read = partial(_forecast, snapshot, targets, items, part.source, lead)
            mean = columns(lead, read, 1, part.source)[:, 0]
            known = ~np.isnan(mean)
            total += part.weight * np.where(known, mean, 0)
            weight += part.weight * known
        numbers = _numbered(targets.stations)
        places = np.full(len(_stations), -1)
        places[numbers] = np.arange(len(numbers))
        _add_pairs(sums, places, observed, total, weight, 1 - forgetting)
    return {"whole": Moments(*sums[0]), "recent": Moments(*sums[1])}


def _numbered(names: Sequence[str]) -> list[int]:
    with _numbering:
        return [_stations[name] for name in names]


def _hour_of(item: SourceObject) -> datetime:
    return (item.valid_time - timedelta(microseconds=1)).replace(minute=0, second=0, microsecond=0) + _HOUR


def _sites(snapshot: Snapshot, targets: Targets, item: SourceObject) -> Sites:
    usable = item.kind == "table" and item.window_hours <= targets.window_hours
    return stations_in([Piece.of(snapshot, item)] if usable else [])


def _observed(
    snapshot: Snapshot, targets: Targets, items: Sequence[SourceObject], start: int
) -> Iterator[Values]:
    """For each object from `start` on: its stations' numbers, the day, and what they observed."""
    for position in range(start, len(items)):
        item = items[position]
        time, sites = _hour_of(item), _sites(snapshot, targets, item)
        block = np.full((len(sites), 3), np.nan)
        if len(sites):
            first = (
                position
                if item.window_hours == targets.window_hours
                else bisect_left(items, time - targets.window_hours * _HOUR, key=_arrival)
            )
            reports = [
                Piece.of(snapshot, o)
                for o in items[first : position + 1]
                if o.window_hours == item.window_hours
            ]
            block[:, 0], block[:, 1] = _numbered(sites.names), time.toordinal()
            if (outcome := sample(reports, sites, time, targets.window_hours)) is not None:
                block[:, 2] = to_working_scale(outcome[:, 0], targets.quantity)
        yield block


def _forecast(
    snapshot: Snapshot,
    targets: Targets,
    items: Sequence[SourceObject],
    source: str,
    lead: timedelta,
    start: int,
) -> Iterator[Values]:
    """For each observed object from `start` on: the mean at its stations of the run issued `lead` before."""
    forecasts = snapshot.objects_of(source, targets.variable)
    oldest = min(item.valid_time for item in items[start:]) - lead
    runs: dict[datetime | None, list[SourceObject]] = defaultdict(list)
    for forecast in forecasts[bisect_left(forecasts, oldest, key=_arrival) :]:
        runs[forecast.issue_time].append(forecast)
    for item in items[start:]:
        time, sites = _hour_of(item), _sites(snapshot, targets, item)
        run = [
            Piece.of(snapshot, one) for one in runs.get(time - lead, ()) if _arrival(one) <= _arrival(item)
        ]
        members = sample(run, sites, time, targets.window_hours) if run and len(sites) else None
        missing = np.full(len(sites), np.nan)
        yield (missing if members is None else mean_of(to_working_scale(members, targets.quantity)))[:, None]


@njit(cache=True, nogil=True)
def _add_pairs(
    sums: Values, places: Values, observed: Values, total: Values, weight: Values, kept: float
) -> None:
    """`sums` is whole, then recent; the moments; the sites. A site's recent sums fade once on each verified day."""
    last_day = np.zeros(sums.shape[2])
    for row in range(len(observed)):
        site, day, o = int(places[int(observed[row, 0])]), observed[row, 1], observed[row, 2]
        if site < 0 or weight[row] <= 0 or np.isnan(o):
            continue
        f = total[row] / weight[row]
        fade = kept if last_day[site] != day else 1.0
        for moment, value in enumerate((1.0, f, o, f * f, f * o, o * o)):
            sums[0, moment, site] += value
            sums[1, moment, site] = sums[1, moment, site] * fade + value
        last_day[site] = day
