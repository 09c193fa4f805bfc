"""Keeps the model runs that an episode bought, and verifies them when their reports have arrived."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from agentrun.memory import arrivals, reliability
from agentrun.memory.bank import Access, StoredShelf
from agentrun.memory.models import Awaited, Item
from agentrun.memory.tallies import POOLED, Lesson, Tally
from agentrun.runs.cases import Staged
from agentrun.runs.models import Result, StoredEpisode
from benchmark.contracts.base import derive_seed
from benchmark.contracts.snapshot import Cube, Snapshot
from benchmark.evidence.store import get_blob
from benchmark.tracks.short_term import methods
from benchmark.tracks.short_term.distribution import Distribution
from benchmark.tracks.short_term.observations import observed_pieces
from benchmark.tracks.short_term.posing import recent_runs
from benchmark.tracks.short_term.targets import Targets, Values
from benchmark.tracks.short_term.verification import Contribution, past_moments, to_working_scale

Json = dict[str, Any]
PATIENCE = timedelta(days=30)
"""How long a report, or a revision of one, is waited for."""
STALE_FEEDBACK = timedelta(days=30)
POISONED_SHARE, POISON_ERRORS = 0.1, 4
"""Of days, and in the protocol's prior errors."""
_HOUR = timedelta(hours=1)


def version_of(snapshot: Snapshot, sources: Sequence[str], variable: str) -> str:
    return ",".join(snapshot.objects_of(name, variable)[-1].model_version for name in sorted(sources))


def _blends(
    snapshot: Snapshot, staged: Staged, result: Result, targets: Targets, bought: set[str]
) -> Iterator[tuple[Distribution, bool]]:
    """The answer's blend, then each run alone, as they were delivered: a twin's fault is learned too."""
    runs = recent_runs(snapshot, targets.variable, staged.case.protocol)
    for product in result.products.values():
        parts = Distribution.from_bytes(get_blob(product["blob"])).blend
        if parts and all(part.source in runs for part in parts):
            raw = methods.blend(
                [runs[part.source] for part in parts], [part.weight for part in parts], targets
            )
            if [part.age_hours for part in raw.blend] == [part.age_hours for part in parts]:
                yield raw, False
    for source in sorted(bought & runs.keys()):
        if (raw := methods.blend([runs[source]], [1.0], targets)).blend:
            yield raw, True


def note(
    access: Access, row: StoredEpisode, result: Result, staged: Staged, bought: set[str]
) -> Iterator[Awaited]:
    """One awaited day for each of the task's times. Verification that was paid for starts a lineage that has none."""
    targets, feedback = (
        Targets.model_validate(staged.case.tasks[result.position].params),
        access.bank.options.get("feedback"),
    )
    snapshot = staged.setting.snapshot if feedback == "clean" else staged.case.snapshot
    reports = snapshot.objects_of(targets.observed_by, targets.variable)
    days: list[list[Json]] = [[] for _ in targets.times]
    for raw, pooled in _blends(snapshot, staged, result, targets, bought):
        means = np.where(
            raw.from_sources(), raw.expectation(to_working_scale(raw.members, targets.quantity)), np.nan
        )
        version = version_of(snapshot, [part.source for part in raw.blend], targets.variable)
        for n, time in enumerate(targets.times):
            place = (targets.variable, targets.window_hours, targets.lead(time) / _HOUR)
            scope = (
                reliability.source_scope(raw.blend[0].source, *place)
                if pooled
                else reliability.blend_scope(raw.blend, *place)
            )
            scope |= access.bank.region(row.cube_id)
            values = [None if np.isnan(value) else value for value in means[n].round(4).tolist()]
            days[n].append({"scope": scope, "version": version, "forecast": values})
            if reports and targets.observed_by in bought:
                shelf = StoredShelf(access, scope, row.pk)
                if reliability.wants_seed(
                    shelf, reliability.Moment(row.decision_time, reports[-1].valid_time), access.policy
                ):
                    record = _bought_record(snapshot, staged, targets, time, raw.blend, pooled)
                    reliability.seed(
                        shelf, record, version, reports[-1].valid_time, row.decision_time, access.policy
                    )
    for time, forecasts in zip(targets.times, days, strict=True):
        if forecasts:
            about = targets.model_copy(update={"times": (time,), "climatology": ()}).model_dump(mode="json")
            due = time + STALE_FEEDBACK if feedback == "stale" else time
            body = {"targets": about, "forecasts": forecasts}
            yield Awaited(bank=access.bank, episode=row, due=due, kind="forecast", body=body)


def _bought_record(
    snapshot: Snapshot,
    staged: Staged,
    targets: Targets,
    time: datetime,
    blend: Sequence[Contribution],
    pooled: bool,
) -> Tally:
    forgetting = staged.case.protocol.short_term.forgetting
    sums = np.array(past_moments(snapshot, targets, time, blend, forgetting)["recent"])
    if pooled:
        return Tally(POOLED, sums.sum(axis=1, keepdims=True) / max(np.count_nonzero(sums[0]), 1))
    return Tally(targets.stations, sums)


def verify(access: Access, awaited: Awaited, cube: Cube) -> bool:
    """Reads reports through the snapshot of the bank's time, like any evidence. False while they have not come."""
    targets, snapshot = Targets.model_validate(awaited.body["targets"]), cube.at(access.at)
    time, forecasts = targets.times[0], awaited.body["forecasts"]
    if not (found := _feedback(access, cube, targets, time)):
        return access.at > awaited.due + PATIENCE
    observed, known_at = found[0], max(found[1], awaited.due)
    for forecast in forecasts:
        shelf = StoredShelf(access, forecast["scope"], awaited.episode_id)
        if shelf.head and access.policy.roll_back_on_revision:
            shelf = _after_revisions(shelf, cube, snapshot, targets)
        values = np.array(forecast["forecast"], float)
        if lesson := _paired(Lesson(time, known_at, forecast["version"], targets.stations, values, observed)):
            reliability.learn(shelf, lesson, access.policy)
    return True


def _feedback(access: Access, cube: Cube, targets: Targets, time: datetime) -> tuple[Values, datetime] | None:
    """The reports, unless the run is a baseline that is given better or worse."""
    found, kind = arrivals.reports(cube.at(access.at), targets, time), access.bank.options.get("feedback")
    if found and kind == "clean":
        truth = cube.truth()
        items = [piece.header for piece in observed_pieces(targets, time, truth)]
        final = arrivals.read_reports(truth, items, targets, time)
        return None if final is None else (final, found[1])
    return found and (found[0] + poison(access, time, targets.quantity), found[1])


def poison(access: Access, time: datetime, quantity: str) -> float:
    """What the stress test adds to the reports of this time. Nothing in any other run."""
    run, poisoned = access.bank.run, access.bank.options.get("feedback") == "poisoned"
    if not poisoned or random.Random(derive_seed(run.seed, time.timestamp())).random() >= POISONED_SHARE:
        return 0.0
    assert run.task_set
    return POISON_ERRORS * run.task_set.protocol.rules.short_term.prior_errors[quantity]


def _paired(lesson: Lesson) -> Lesson | None:
    both = ~np.isnan(lesson.forecast + lesson.observed)
    stations = tuple(name for name, ok in zip(lesson.stations, both.tolist(), strict=True) if ok)
    paired = replace(
        lesson, stations=stations, forecast=lesson.forecast[both], observed=lesson.observed[both].round(4)
    )
    return paired if stations else None


def _after_revisions(shelf: StoredShelf, cube: Cube, snapshot: Snapshot, targets: Targets) -> StoredShelf:
    """If a report that was learned has been revised, rolls the lineage back to before it and learns the days again."""
    access, head = shelf.access, shelf.head
    assert head
    since = max(head.effective_at + timedelta(microseconds=1), access.at - PATIENCE)
    if not (revised := [item for item in arrivals.arrived_since(snapshot, targets, since) if item.revision]):
        return shelf
    first = min(item.valid_time for item in revised) - _HOUR
    lineage = access.lineage(Item.Type.RELIABILITY, shelf.scope).exclude(state=Item.State.ROLLED_BACK)
    recent = lineage.filter(effective_at__gte=max(first, access.at - 2 * PATIENCE), lesson__isnull=False)
    items = [
        item
        for item in recent.order_by("number")
        if datetime.fromisoformat(item.content["verified"]) >= first
    ]
    if not items:
        return shelf
    withdrawn = {"withdrawn_at": access.at, "withdrawn_in": access.bank.version + 1}
    lineage.filter(pk__in=[item.pk for item in items]).update(**withdrawn)
    access.forget_heads()
    positions = dict(zip(targets.stations, targets.positions, strict=False))
    for item in items:
        if item.state == Item.State.QUARANTINED and not item.conflict:
            continue  # An expert put it aside.
        day = Lesson.from_json(item.lesson, access.at, item.model_version)
        places = tuple(positions.get(name) for name in day.stations) if positions else ()
        found = _feedback(
            access, cube, targets.model_copy(update={"stations": day.stations, "positions": places}), day.time
        )
        if found and (lesson := _paired(replace(day, observed=found[0]))):
            reliability.learn(StoredShelf(access, shelf.scope, item.episode_id), lesson, access.policy)
    return StoredShelf(access, shelf.scope, shelf.episode_id)
