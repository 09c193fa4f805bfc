"""When truth arrives."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import numpy as np

from benchmark.contracts.evidence import Piece
from benchmark.contracts.memo import Memo
from benchmark.contracts.objects import SourceObject
from benchmark.contracts.snapshot import Cube, Holdings, Snapshot, Truth
from benchmark.contracts.task import Task
from benchmark.tracks.short_term.sampling import TOLERANCE, sample
from benchmark.tracks.short_term.targets import Targets, Values
from benchmark.tracks.short_term.verification import to_working_scale

_OBSERVING = ("radar", "station", "lightning", "report")
_NOWCAST_REACH = timedelta(hours=2)
_HOUR = timedelta(hours=1)
_by_valid_time: Memo[list[SourceObject]] = Memo(64)
_unrevised: Memo[Truth] = Memo(8)


def arrived_since(snapshot: Snapshot, targets: Targets, moment: datetime) -> Sequence[SourceObject]:
    items = snapshot.objects_of(targets.observed_by, targets.variable)
    return items[bisect_left(items, moment, key=lambda item: item.available_time or moment) :]


def reports(snapshot: Snapshot, targets: Targets, time: datetime) -> tuple[Values, datetime] | None:
    """The sound reports that a snapshot has for one time, in the working scale, and when the last of them came."""
    start = time - targets.window_hours * _HOUR - TOLERANCE
    items = [
        item
        for item in arrived_since(snapshot, targets, start)
        if start <= item.valid_time <= time + _HOUR and item.issue_time is None
    ]
    if (values := read_reports(snapshot, items, targets, time)) is None:
        return None
    return values, max(item.available_time or time for item in items)


def read_reports(
    holdings: Holdings, items: Sequence[SourceObject], targets: Targets, time: datetime
) -> Values | None:
    found = sample([Piece.of(holdings, item) for item in items], targets.sites(), time, targets.window_hours)
    if found is None or np.isnan(found[:, 0]).all():
        return None
    return to_working_scale(found[:, 0], targets.quantity)


def first_reports(cube: Cube) -> Truth:
    """Truth as it was first reported. Waiting for the last revision would tell that one is still to come."""
    if not any(line.replaced_at for line in cube.timelines.values()):
        return cube.truth()

    def unrevised() -> Truth:
        first = {item.identity: item for line in cube.timelines.values() for item in reversed(line.items)}
        return Cube(first.values(), cube.cards, cube.loader).truth()

    return _unrevised.get(cube, unrevised)


def _last_target(task: Task) -> datetime:
    params: dict[str, Any] = task.params
    stated = [*params.get("times", ()), *(threat["valid_to"] for threat in params.get("threats", ()))]
    reach = _NOWCAST_REACH if task.track == "T1" and not stated else timedelta()
    return max(map(datetime.fromisoformat, stated), default=task.decision_time + reach)


def _valid_time(item: SourceObject) -> datetime:
    return item.valid_time


def _observations(task: Task, truth: Truth) -> Iterator[SourceObject]:
    """More than the task's score needs, which errs on the safe side."""
    start, end = task.decision_time - timedelta(days=1), _last_target(task) + _HOUR
    for series in truth.series():
        if truth.card(series[0]).kind in _OBSERVING:
            items = _by_valid_time.get(truth.prefix(*series).key, partial(_in_order, truth, series))
            yield from items[
                bisect_left(items, start, key=_valid_time) : bisect_right(items, end, key=_valid_time)
            ]


def score_known_at(task: Task, truth: Truth) -> datetime | None:
    """When every observation up to the task's last target had arrived. None if one never did."""
    arrivals = [item.available_time for item in _observations(task, truth)]
    return max([_last_target(task) + _HOUR, *filter(None, arrivals)]) if all(arrivals) else None


def is_revised(task: Task, truth: Truth) -> bool:
    return any(item.revision for item in _observations(task, truth))


def _in_order(truth: Truth, series: tuple[str, str]) -> list[SourceObject]:
    return sorted(truth.objects_of(*series), key=_valid_time)
