"""Poses a cube's tasks, once, and gathers them into task sets."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Q

from benchmark.conditions.drawing import pose_track
from benchmark.contracts.base import digest
from benchmark.contracts.errors import Refusal
from benchmark.contracts.snapshot import Cube
from benchmark.contracts.task import Track
from benchmark.evidence.models import EventCube
from benchmark.evidence.services import find_cubes
from benchmark.tasks.choosing import HoldOut
from benchmark.tasks.episodes import group_tasks as group_tasks
from benchmark.tasks.families import Families
from benchmark.tasks.models import (
    FIRST_EXCERPT,
    OPEN_SPLITS,
    ProtocolVersion,
    Sample,
    StoredTask,
    Survey,
    TaskSet,
)
from benchmark.tasks.protocols import current_protocol
from benchmark.tasks.sampling import admitted_tasks, case_weight, sample_of
from benchmark.tasks.selection import Clocks, Progress, gather, why_none
from benchmark.tasks.selection import Selection as Selection
from benchmark.tracks.contract import Setting
from benchmark.truth import open_cube

_SNAPSHOTS_AT_ONCE = 16


@dataclass(frozen=True)
class Decision:
    cube: EventCube
    catalogue: Cube
    families: Families
    time: datetime
    tracks: tuple[Track, ...]
    thinning: float


def build_task_set(selection: Selection, progress: Progress = lambda *_: None) -> TaskSet:
    version, cubes = current_protocol(selection.protocol), find_cubes(selection.cubes)
    sample, hold_outs = sample_of(selection, cubes), [HoldOut.parse(text) for text in selection.hold_out]
    weights: dict[object, float] = {}

    def pose(batch: Sequence[Decision]) -> Iterator[tuple[Decision, list[StoredTask]]]:
        drawn = [
            (decision, weight)
            for decision in batch
            if (weight := case_weight(decision.cube, decision.time, decision.thinning, selection, version))
            is not None
        ]
        found = tasks_at([decision for decision, _ in drawn], version)
        for (decision, weight), posed in zip(drawn, found, strict=True):
            if hold_outs:
                groups = group_tasks(posed, selection.mode, selection.protocol)
                posed = admitted_tasks(decision.cube, groups, hold_outs, selection.faults)
            weights.update({task.pk: weight for task in posed})
            yield decision, posed

    decisions = [decision for cube in cubes for decision in decisions_of(cube, selection, version)]
    if not (tasks := gather(decisions, pose, selection, progress, at_once=_SNAPSHOTS_AT_ONCE)):
        raise Refusal(why_none(map(open_cube, cubes), selection))
    title = ", ".join([*selection.cubes, *selection.tracks, *selection.splits])
    title += "" if sample == Sample.ALL else f" ({sample.label})"
    return make_task_set(tasks, title, selection.model_dump(mode="json"), sample, weights)


def find_task_set(name: str) -> TaskSet:
    """By its id, or the start of it."""
    found = list(TaskSet.objects.filter(pk__startswith=name.strip().lower())[:2]) if name.strip() else []
    if len(found) != 1:
        raise Refusal(f"{'more than one' if found else 'no'} task set has an id that starts with {name!r}")
    return found[0]


def decisions_of(cube: EventCube, selection: Selection, version: ProtocolVersion) -> list[Decision]:
    catalogue = open_cube(cube, cube.version)
    clocks = Clocks(catalogue, version.rules, selection)
    if not clocks.wanted:
        return []
    families = Families(cube, clocks.span, version.rules)
    drawn = clocks.draw(cube.name, lambda time: families.at(time)[1])
    return [Decision(cube, catalogue, families, *moment) for moment in drawn]


def tasks_at(decisions: Sequence[Decision], version: ProtocolVersion) -> list[list[StoredTask]]:
    """Each decision's tasks, posed now if they never were."""
    near = {
        "protocol": version,
        "cube__in": {decision.cube.pk for decision in decisions},
        "decision_time__in": {decision.time for decision in decisions},
    }
    surveyed = set(
        Survey.objects.filter(**near).values_list("cube", "cube_version", "decision_time", "track")
    )
    rows, surveys = [], []
    for decision in decisions:
        cube, catalogue, time = decision.cube, decision.catalogue, decision.time
        if missing := [t for t in decision.tracks if (cube.pk, cube.version, time, t) not in surveyed]:
            place = {"cube": cube, "cube_version": cube.version, "protocol": version, "decision_time": time}
            family, split = decision.families.at(time)
            setting = Setting(
                catalogue.at(time), catalogue.truth(), version.rules, family=family.name, split=split
            )
            surveys += [Survey(**place, track=track) for track in missing]
            rows += [
                StoredTask(
                    **place,
                    family=family,
                    split=split,
                    track=track,
                    contract=task.contract,
                    hazard=task.hazard,
                    order=order,
                    document=StoredTask.document_of(task),
                )
                for track in missing
                for order, task in enumerate(pose_track(setting, track))
            ]
    if surveys:
        # In one order for all, or two builders of the same tasks could deadlock.
        rows.sort(key=lambda row: (row.cube_id, row.decision_time, row.track, row.order))
        surveys.sort(key=lambda row: (row.cube_id, row.decision_time, row.track))
        with transaction.atomic():
            StoredTask.objects.bulk_create(rows, ignore_conflicts=True)
            Survey.objects.bulk_create(surveys, ignore_conflicts=True)
    stored: dict[object, list[StoredTask]] = defaultdict(list)
    for task in StoredTask.objects.filter(**near, order__lt=FIRST_EXCERPT).defer("document"):
        stored[task.cube_id, task.cube_version, task.decision_time].append(task)
    return [
        [task for task in stored[d.cube.pk, d.cube.version, d.time] if task.track in d.tracks]
        for d in decisions
    ]


def make_task_set(
    tasks: Sequence[StoredTask],
    title: str,
    selection: dict[str, object],
    sample: Sample = Sample.ALL,
    weights: Mapping[object, float] | None = None,
    about: Mapping[str, object] = {},
) -> TaskSet:
    if len({task.protocol_id for task in tasks}) != 1:
        raise Refusal("a task set needs at least one task, and all under one version of the protocol")
    card = {
        **about,
        "families": len({task.family_id for task in tasks}),
        "decision_times": len({(task.cube_id, task.decision_time) for task in tasks}),
        "tasks": len(tasks),
        **{
            f"{axis}s": Counter(getattr(task, axis) for task in tasks)
            for axis in ("track", "split", "hazard")
        },
    }
    cubes = EventCube.objects.filter(pk__in={task.cube_id for task in tasks})
    uneven = {str(task.pk): weights[task.pk] for task in tasks if weights and weights[task.pk] != 1}
    details = {
        "sample": sample,
        "weights": uneven,
        "title": title,
        "protocol_id": tasks[0].protocol_id,
        "selection": selection,
        "card": card,
        "simulated": cubes.filter(simulated=True).exists(),
        "hidden": cubes.filter(Q(restricted=True) | Q(partner_groups__isnull=False)).exists()
        or any(task.split not in OPEN_SPLITS for task in tasks),
    }
    with transaction.atomic():
        drawn = () if sample == Sample.ALL else (sample.value, sorted(uneven.items()))
        key = digest(*sorted(task.pk for task in tasks), *drawn)
        task_set, created = TaskSet.objects.get_or_create(key=key, defaults=details)
        if created:
            link = TaskSet.tasks.through
            link.objects.bulk_create([link(taskset=task_set, storedtask_id=task.pk) for task in tasks], 5000)
    return task_set
