"""Poses the chains and streams that a suite's task list lacks, on its weather of the same split."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from benchmark.conditions.drawing import sound, with_conditions
from benchmark.contracts.task import TRACKS, Task, Track
from benchmark.evidence.models import EventCube
from benchmark.tasks.episodes import group_tasks
from benchmark.tasks.models import FIRST_EXCERPT, Family, StoredTask
from benchmark.tracks import registry
from benchmark.tracks.contract import Setting
from benchmark.truth import open_cube
from wrb_web.experiments.materials import Materials

# Beyond the orders of a cube's own tasks and of their excerpts, so that no other task set takes these.
_OF_CHAINS, _OF_STREAMS = 20 * FIRST_EXCERPT, 20 * FIRST_EXCERPT + 500
NO_CHAINS = "a snapshot with threats, a decision on them and a message"


def _setting(materials: Materials, cube: EventCube, time: datetime, family: Family) -> Setting:
    catalogue, rules = open_cube(cube, cube.version), materials.protocol.rules
    return Setting(catalogue.at(time), catalogue.truth(), rules, family=family.name, split=family.split)


def _row(materials: Materials, cube: EventCube, family: Family, task: Task, order: int) -> StoredTask:
    return StoredTask(
        cube=cube,
        cube_version=cube.version,
        protocol=materials.protocol,
        family=family,
        split=family.split,
        order=order,
        document=StoredTask.document_of(task),
        **{name: getattr(task, name) for name in ("track", "contract", "hazard", "decision_time")},
    )


def _whole(materials: Materials, tasks: Sequence[StoredTask]) -> list[StoredTask]:
    """The longest chain among these that has a decision and a message."""
    chains = group_tasks(tasks, "chain", materials.protocol.rules.format)
    return max((c for c in chains if {"T3", "T4"} <= {task.track for task in c}), key=len, default=[])


def chain_of(materials: Materials, own: Sequence[StoredTask]) -> list[StoredTask]:
    """A family's chain: of its `own` tasks, or else posed when one of them decides, with conditions of its own."""
    family = own[0].family
    made = family.tasks.filter(protocol=materials.protocol, order__range=(_OF_CHAINS, _OF_STREAMS - 1))
    if found := _whole(materials, own) or _whole(materials, list(made)):
        return found
    decisions = sorted((task for task in own if task.track == "T3"), key=lambda task: task.decision_time)
    for cube, time in dict.fromkeys((task.cube, task.decision_time) for task in decisions):
        materials.job.progress(0, 0, f"Posing a chain on {cube.name}")
        setting = _setting(materials, cube, time, family)
        posed = [
            _row(materials, cube, family, task, _OF_CHAINS + order)
            for track in TRACKS
            for order, task in enumerate(registry.pose(setting, track))
        ]
        if found := _whole(materials, posed):
            return StoredTask.objects.bulk_create(
                _row(materials, cube, family, with_conditions(setting, [row.task])[0], row.order)
                for row in found
            )
    return []


def stream_of(
    materials: Materials, cube: EventCube, track: Track, blocks: Sequence[tuple[Family, Sequence[datetime]]]
) -> list[StoredTask]:
    """The forecasts at stations or gauges at all these times, with no fault injected."""
    times = [time for _, own in blocks for time in own]
    made = cube.tasks.filter(protocol=materials.protocol, order__gte=_OF_STREAMS, decision_time__in=times)
    known = set(made.values_list("decision_time", flat=True))

    def posed(family: Family, time: datetime) -> Iterator[Task]:
        setting = _setting(materials, cube, time, family)
        for contract in registry.contracts().values():
            if contract.track == track and contract.name.startswith(("station-", "gauge-")):
                for task in contract.pose(setting):
                    yield sound(setting, task, setting.secret_seed(track, task.contract))

    for done, (family, own) in enumerate(blocks):
        materials.job.progress(done, len(blocks), f"Posing a stream on {cube.name}")
        StoredTask.objects.bulk_create(
            _row(materials, cube, family, task, _OF_STREAMS + order)
            for time in own
            if time not in known
            for order, task in enumerate(posed(family, time))
        )
    return list(made.defer("document").order_by("decision_time", "order"))
