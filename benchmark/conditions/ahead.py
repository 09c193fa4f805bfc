"""Poses protocol 2's tasks at a snapshot whose truth does not exist yet, as if the stations will go on reporting."""

import random
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from benchmark.conditions.drawing import with_conditions
from benchmark.contracts.base import digest
from benchmark.contracts.objects import FORECAST_KINDS, Payload, SourceObject
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Cube, Series, Snapshot, Truth
from benchmark.contracts.task import Conditions, Task
from benchmark.tracks import registry
from benchmark.tracks.contract import Setting
from benchmark.tracks.nowcast.gauges import NATURAL
from benchmark.tracks.nowcast.prospective import last_target, pose_ahead
from benchmark.tracks.short_term.targets import QUANTITIES, targets_in

_HOUR = timedelta(hours=1)
_RUN_COMPLETE = timedelta(hours=6)
"""T2 waits this long after a run's start, so that the slower models have delivered it too."""
_REPORTING_WITHIN = timedelta(hours=48)
_RUNS_FOR_A_HABIT = 3


class Awaited(NamedTuple):
    """The last truth that a task needs."""

    source: str
    time: datetime


def awaited(task: Task) -> Awaited | None:
    """T0 needs none, and T3 and T4 only that of the T2 tasks beside them."""
    if task.track == "T1":
        return Awaited(task.params["source"], last_target(task))
    if task.track == "T2":
        targets = targets_in(task.params)
        return Awaited(targets.observed_by, max(targets.times))
    return None


def pose_round(
    snapshot: Snapshot, deadline: datetime, protocol: Protocol, secret: str, last_run: datetime | None
) -> list[Task]:
    """Nowcasts and a lookup; and once for each run after `last_run`, the outlooks with their decisions and messages."""
    setting = Setting(snapshot, _promised(snapshot, protocol), protocol, family=secret, split="test")
    draw = random.Random(setting.secret_seed("round"))
    tasks = with_conditions(setting, pose_ahead(snapshot, deadline, protocol))
    if outlooks := [task for task in registry.pose(setting, "T2") if _is_due(task, last_run)]:
        tasks += with_conditions(setting, [_with_missing_runs(task, snapshot) for task in outlooks])
        for track in ("T3", "T4"):
            posed = registry.pose(setting, track)
            tasks += with_conditions(setting, draw.sample(posed, min(len(posed), 2)))
    lookups = registry.pose(setting, "T0") if tasks else []
    return with_conditions(setting, draw.sample(lookups, min(len(lookups), 1))) + tasks


def _is_due(task: Task, last_run: datetime | None) -> bool:
    origin = targets_in(task.params).origin
    return task.decision_time - origin >= _RUN_COMPLETE and (last_run is None or origin > last_run)


def _with_missing_runs(task: Task, snapshot: Snapshot) -> Task:
    """A model that has skipped its usual run is a natural fault."""
    targets = targets_in(task.params)
    late = tuple(
        series
        for series in snapshot.series()
        if series[1] == targets.variable
        and snapshot.card(series[0]).kind in FORECAST_KINDS
        and _has_skipped(snapshot.objects_of(*series), targets.origin)
    )
    hidden = Conditions(
        seed=0, state="faulty", fault=NATURAL, series=late, terms={"sign": "its usual run is missing"}
    )
    return task.model_copy(update={"hidden": hidden}) if late else task


def _has_skipped(items: Sequence[SourceObject], origin: datetime) -> bool:
    runs = sorted({item.issue_time for item in items if item.issue_time})
    if len(runs) < _RUNS_FOR_A_HABIT:
        return False
    return origin - runs[-1] >= 0.75 * median_low(later - earlier for earlier, later in pairwise(runs))


def _promised(snapshot: Snapshot, protocol: Protocol) -> Truth:
    """The snapshot, with each network's newest report repeated at every hour to the last lead. Only posing reads it."""
    standing_for: dict[str, SourceObject] = {}

    def repeated(series: Series) -> Iterator[SourceObject]:
        newest = max(
            snapshot.objects_of(*series)[-24:], key=lambda item: (len(snapshot.table(item)), item.valid_time)
        )
        hour = snapshot.decision_time.replace(minute=0, second=0, microsecond=0)
        reporting = snapshot.decision_time - newest.valid_time <= _REPORTING_WITHIN
        for lead in range(1, max(protocol.short_term.leads_hours) + 1) if reporting else ():
            times = {"valid_time": hour + lead * _HOUR, "first_valid_time": None, "available_time": None}
            standing_for[sha256 := digest(newest.sha256, hour, lead)] = newest
            yield newest.model_copy(update={**times, "sha256": sha256, "basis": "unknown"})

    def load(item: SourceObject) -> Payload:
        if item.sha256 not in standing_for:
            return snapshot.load(item)
        return snapshot.table(standing_for[item.sha256]).assign(
            valid_time=item.valid_time.replace(tzinfo=None), value=0.0
        )

    cards = {source: snapshot.card(source) for source, _ in snapshot.series()}
    networks = [s for s in snapshot.series() if cards[s[0]].kind == "station" and s[1] in QUANTITIES]
    return Cube(
        [*snapshot.objects(), *(item for series in networks for item in repeated(series))], cards, load
    ).truth()
