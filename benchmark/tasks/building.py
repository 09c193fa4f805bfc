"""Poses a cube's tasks, once, and gathers them into task sets."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, zip_longest

from django.db import transaction
from django.db.models import Q
from pydantic import PositiveInt

from benchmark.contracts.base import Record, UtcTime, derive_seed, digest, iso
from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import TIMELESS
from benchmark.contracts.snapshot import Cube
from benchmark.contracts.task import TRACKS, Mode, Track
from benchmark.evidence.models import EventCube
from benchmark.evidence.services import find_cubes
from benchmark.tasks.choosing import HoldOut, SampleName
from benchmark.tasks.families import Families
from benchmark.tasks.models import OPEN_SPLITS, ProtocolVersion, Sample, StoredTask, Survey, TaskSet
from benchmark.tasks.protocols import current_protocol
from benchmark.tasks.sampling import admitted_tasks, case_weight, sample_of
from benchmark.tracks import registry
from benchmark.tracks.contract import Setting
from benchmark.truth import open_cube

Progress = Callable[[int, int, str], None]
_Group = list[StoredTask]
_SNAPSHOTS_FOR_A_LIMIT = 60
_SNAPSHOTS_AT_ONCE = 16


class Selection(Record):
    cubes: tuple[str, ...]
    tracks: tuple[Track, ...] = ()
    """Empty means all, here and for splits."""
    splits: tuple[str, ...] = ()
    at: UtcTime | None = None
    every_time: bool = False
    limit: PositiveInt | None = None
    """Of episodes."""
    seed: int = 0
    mode: Mode = "oracle"
    sample: SampleName = "all"
    tags: tuple[str, ...] = ()
    """Only cases with one of these outcome tags, which makes the sample a diagnostic."""
    hold_out: tuple[str, ...] = ()
    """Each as AXIS=VALUE."""
    faults: tuple[str, ...] = ()
    """Those that the run injects, which count toward a held-out combination."""


@dataclass(frozen=True)
class Decision:
    cube: EventCube
    catalogue: Cube
    families: Families
    time: datetime
    tracks: tuple[Track, ...]
    thinning: float


def build_task_set(selection: Selection, progress: Progress = lambda *_: None) -> TaskSet:
    version, cubes = current_protocol(), find_cubes(selection.cubes)
    sample, hold_outs = sample_of(selection, cubes), [HoldOut.parse(text) for text in selection.hold_out]
    decisions = [decision for cube in cubes for decision in decisions_of(cube, selection, version)]
    weights: dict[object, float] = {}
    if selection.limit:
        random.Random(selection.seed).shuffle(decisions)
    tasks: list[StoredTask] = []
    tried: set[Track] = set()
    snapshots = episodes = 0
    at_once = 1 if selection.limit else _SNAPSHOTS_AT_ONCE
    for done in range(0, len(decisions), at_once):
        if at_once > 1 or done % max(len(decisions) // 100, 1) == 0:
            progress(done, len(decisions), "Building tasks")
        # Past the limit, only a track that is still untried is worth building, such as T2 among nowcasts.
        if _is_enough(snapshots, episodes, selection.limit) and tried.issuperset(decisions[done].tracks):
            continue
        drawn = [
            (decision, weight)
            for decision in decisions[done : done + at_once]
            if (weight := case_weight(decision.cube, decision.time, decision.thinning, selection, version))
            is not None
        ]
        found = tasks_at([decision for decision, _ in drawn], version)
        for (decision, weight), posed in zip(drawn, found, strict=True):
            tried.update(decision.tracks)
            if hold_outs:
                groups = group_tasks(posed, selection.mode)
                posed = admitted_tasks(decision.cube, groups, hold_outs, selection.faults)
            tasks += posed
            weights |= {task.pk: weight for task in posed}
            snapshots += bool(posed)
            episodes += len(group_tasks(posed, selection.mode))
    if not tasks:
        raise Refusal(_why_none(cubes, selection))
    if selection.limit:
        tasks = _spread(group_tasks(tasks, selection.mode), selection.limit)
    title = ", ".join([*selection.cubes, *selection.tracks, *selection.splits])
    title += "" if sample == Sample.ALL else f" ({sample.label})"
    return make_task_set(tasks, title, selection.model_dump(mode="json"), sample, weights)


def decisions_of(cube: EventCube, selection: Selection, version: ProtocolVersion) -> list[Decision]:
    catalogue, protocol = open_cube(cube, cube.version), version.rules
    wanted = selection.tracks or TRACKS
    clocks = {track: set(registry.decision_times(catalogue, protocol, {track})) for track in TRACKS}
    natural = sorted(set().union(*clocks.values()))
    times = [selection.at] if selection.at else sorted(set().union(*(clocks[track] for track in wanted)))
    if not times:
        return []
    families = Families(cube, natural or times, protocol)
    times = [time for time in times if not selection.splits or families.at(time)[1] in selection.splits]
    in_all = len(times)
    if len(times) > protocol.max_decision_times and not selection.every_time:
        draw = random.Random(derive_seed(selection.seed, cube.name))
        times = sorted(draw.sample(times, protocol.max_decision_times))
    together = selection.at or selection.mode == "chain"
    tracks = {time: tuple(t for t in wanted if together or time in clocks[t]) for time in times}
    return [Decision(cube, catalogue, families, time, tracks[time], in_all / len(times)) for time in times]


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
            setting = Setting(catalogue.at(time), catalogue.truth(), version.rules)
            family, split = decision.families.at(time)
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
                    document=task.model_dump_json(),
                )
                for track in missing
                for order, task in enumerate(registry.pose(setting, track))
            ]
    if surveys:
        # In one order for all, or two builders of the same tasks could deadlock.
        rows.sort(key=lambda row: (row.cube_id, row.decision_time, row.track, row.order))
        surveys.sort(key=lambda row: (row.cube_id, row.decision_time, row.track))
        with transaction.atomic():
            StoredTask.objects.bulk_create(rows, ignore_conflicts=True)
            Survey.objects.bulk_create(surveys, ignore_conflicts=True)
    stored: dict[object, list[StoredTask]] = defaultdict(list)
    for task in StoredTask.objects.filter(**near).defer("document"):
        stored[task.cube_id, task.cube_version, task.decision_time].append(task)
    return [
        [task for task in stored[d.cube.pk, d.cube.version, d.time] if task.track in d.tracks]
        for d in decisions
    ]


def group_tasks(tasks: Iterable[StoredTask], mode: Mode) -> list[list[StoredTask]]:
    """The tasks of each episode, in time order. A chain is all tasks of one hazard at one snapshot."""
    groups: dict[object, list[StoredTask]] = defaultdict(list)
    for task in sorted(tasks, key=lambda task: (task.decision_time, task.cube_id, task.track, task.order)):
        groups[(task.cube_id, task.decision_time, task.hazard) if mode == "chain" else task.pk].append(task)
    return list(groups.values())


def _is_enough(snapshots: int, episodes: int, limit: int | None) -> bool:
    """One snapshot can give dozens of tasks, but a sample from a single one says little."""
    return bool(limit and snapshots >= min(limit / 4, _SNAPSHOTS_FOR_A_LIMIT) and episodes >= limit)


def _in_turn(lists: Iterable[list[_Group]]) -> list[_Group]:
    return list(filter(None, chain.from_iterable(zip_longest(*lists))))


def _spread(groups: list[_Group], limit: int) -> list[StoredTask]:
    """Takes from each track and snapshot in turn, starting each snapshot at another contract."""
    by_track: dict[str, dict[object, list[_Group]]] = defaultdict(lambda: defaultdict(list))
    for group in groups:
        by_track[group[0].track][group[0].cube_id, group[0].decision_time].append(group)
    tracks = (
        _in_turn(
            found[n % len(found) :] + found[: n % len(found)] for n, found in enumerate(snapshots.values())
        )
        for snapshots in by_track.values()
    )
    return list(chain.from_iterable(_in_turn(tracks)[:limit]))


def make_task_set(
    tasks: Sequence[StoredTask],
    title: str,
    selection: dict[str, object],
    sample: Sample = Sample.ALL,
    weights: Mapping[object, float] | None = None,
) -> TaskSet:
    if len({task.protocol_id for task in tasks}) != 1:
        raise Refusal("a task set needs at least one task, and all under one version of the protocol")
    card = {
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


def _why_none(cubes: Sequence[EventCube], selection: Selection) -> str:
    what = f"{' or '.join(selection.tracks)} tasks".strip()
    when = f" at {iso(selection.at)}" if selection.at else ""
    opening = f"{', '.join(selection.cubes)} gives no {what}{when}"
    held = [item for cube in cubes for item in open_cube(cube).truth().objects()]
    arrivals = [item.available_time for item in held if item.available_time and item.valid_time != TIMELESS]
    if not arrivals:
        return f"{opening}: all its objects are retrospective_only. Ingest them again with --latency"
    if selection.sample != "all" or selection.tags or selection.hold_out:
        return f"{opening} under this sample, tag or hold-out; `wrb splits --cube NAME` counts its cases"
    if selection.splits:
        opening += f" in the split {' or '.join(selection.splits)}"
    return (
        f"{opening}. Its evidence arrives from {iso(min(arrivals))} to {iso(max(arrivals))}. "
        "A nowcast needs fresh radar and frames at least 30 minutes later; T2 needs forecasts and their observations"
    )
