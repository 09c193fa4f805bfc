"""What was observed at a task's targets, and the climatology that is its floor."""

import threading
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.evidence import Piece
from benchmark.contracts.memo import Memo
from benchmark.contracts.objects import SourceObject
from benchmark.contracts.rules.short_term import ShortTermRules
from benchmark.contracts.snapshot import Snapshot, Truth
from benchmark.metrics.crps import crps_of_sample
from benchmark.tracks.short_term.sampling import TOLERANCE, rows_of, sample
from benchmark.tracks.short_term.targets import Targets, Values

_YEAR_DAYS = 365.2425
_RECENT_GRIDS = 8
_by_valid_time: Memo[list[SourceObject]] = Memo(64)


def observed_pieces(targets: Targets, time: datetime, truth: Truth) -> list[Piece]:
    """The objects that can bear on one of the targets' times."""
    series = (targets.observed_by, targets.variable)
    items = _by_valid_time.get(
        truth.prefix(*series).key, lambda: sorted(truth.objects_of(*series), key=lambda item: item.valid_time)
    )
    bounds = (time - timedelta(hours=targets.window_hours) - TOLERANCE, time + timedelta(hours=1, seconds=1))
    first, stop = (bisect_left(items, bound, key=lambda item: item.valid_time) for bound in bounds)
    return [Piece.of(truth, item) for item in items[first:stop] if item.issue_time is None]


def observed(targets: Targets, truth: Truth, *, keep_suspect: bool = True) -> Values:
    """Shaped (time, site), with NaN where there is no truth. For scoring, suspect values stay."""
    values, sites = np.full(targets.shape, np.nan), targets.sites()
    for row, time in enumerate(targets.times):
        pieces = observed_pieces(targets, time, truth)
        if (
            found := sample(pieces, sites, time, targets.window_hours, keep_suspect=keep_suspect)
        ) is not None:
            values[row] = found[:, 0]
    return values


@dataclass
class _Record:
    """A series' sound values in order of arrival, so that any snapshot's share is a slice."""

    stations: dict[str, int] = field(default_factory=dict)
    ends: list[int] = field(default_factory=lambda: [0])
    columns: Values = field(default_factory=lambda: np.empty((3, 0)))
    """Station number, day and value."""
    lock: threading.Lock = field(default_factory=threading.Lock)

    def upto(self, snapshot: Snapshot, items: Sequence[SourceObject], window_hours: float) -> Values:
        with self.lock:
            blocks: list[Values] = []
            ends: list[int] = []
            for item in items[len(self.ends) - 1 :]:
                if item.window_hours == window_hours and item.kind == "table":
                    rows = rows_of(Piece.of(snapshot, item))
                    numbers = [self.stations.setdefault(name, len(self.stations)) for name in rows.station]
                    sound = ~rows.suspect & ~np.isnan(rows.value)
                    blocks.append(np.array([numbers, rows.seconds / 86400, rows.value])[:, sound])
                else:
                    blocks.append(np.empty((3, 0)))
                ends.append((ends or self.ends)[-1] + blocks[-1].shape[1])
            if blocks:
                self.columns = np.hstack([self.columns, *blocks])
                self.ends += ends
            return self.columns[:, : self.ends[len(items)]]


_records: Memo[_Record] = Memo(64)


@dataclass(frozen=True)
class Climatology:
    pooled: Values
    """Sorted; for every site that has no sample of its own."""
    own: dict[int, Values]

    def of(self, site: int) -> Values:
        return self.own.get(site, self.pooled)

    def crps(self, outcomes: Values) -> Values:
        scores = crps_of_sample(self.pooled, outcomes)
        for site, values in self.own.items():
            scores[site] = crps_of_sample(values, outcomes[site : site + 1])[0]
        return scores


def climatology(targets: Targets, time: datetime, clean: Snapshot, rules: ShortTermRules) -> Climatology:
    series = (targets.observed_by, targets.variable)
    items = clean.objects_of(*series)
    own: dict[int, Values] = {}
    if targets.grid:
        alike = [item for item in items if item.window_hours == targets.window_hours][-_RECENT_GRIDS:]
        fields = [sample([Piece.of(clean, i)], targets.sites(), i.valid_time, i.window_hours) for i in alike]
        values = np.concatenate([np.empty(0), *(f[~np.isnan(f)] for f in fields if f is not None)])
    else:
        record = _records.get((clean.prefix(*series).key, targets.window_hours), _Record)
        numbers, days, values = record.upto(clean, items, targets.window_hours)
        apart = (days - time.timestamp() / 86400 + _YEAR_DAYS / 2) % _YEAR_DAYS - _YEAR_DAYS / 2
        in_season = np.abs(apart) <= rules.climatology_days + 0.5
        numbers, values = numbers[in_season].astype(np.intp), values[in_season]
        counts: NDArray[np.intp] = np.bincount(numbers, minlength=len(record.stations) + 1)
        for site, name in enumerate(targets.stations):
            if counts[number := record.stations.get(name, -1)] >= rules.climatology_count:
                own[site] = np.sort(values[numbers == number])
    enough = values.size >= rules.climatology_count
    return Climatology(np.sort(values if enough else np.array(rules.priors[targets.quantity], float)), own)
