"""Tasks posed on cube folders, with no database."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import Annotated, Any, NamedTuple

from pydantic import PlainSerializer

from benchmark.contracts.base import Record, digest, iso
from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.task import Task, Track
from benchmark.evidence.folders import CubeFolder
from benchmark.tasks import splitting
from benchmark.tasks.selection import Clocks, Progress, Selection, gather, why_none

Mapper = Callable[[Callable[..., Any], Iterable[Any]], Iterable[Any]]
"""Like `map`. A pool's spreads the work over its processes."""
_SNAPSHOTS_A_JOB, _JOBS_AT_ONCE = 16, 16


class PosedTask(Record):
    id: str
    """The same on every installation."""
    cube_id: str
    """The cube's name."""
    family: str
    split: str
    order: int
    """Among its track's tasks at this snapshot."""
    task: Annotated[Task, PlainSerializer(Task.stored_form)]

    @property
    def decision_time(self) -> datetime:
        return self.task.decision_time

    @property
    def track(self) -> str:
        return self.task.track

    @property
    def contract(self) -> str:
        return self.task.contract

    @property
    def hazard(self) -> str:
        return self.task.hazard


class TaskCounts(Record):
    families: int
    decision_times: int
    tasks: int
    tracks: dict[str, int]


class PosedSet(Record):
    """A fixed collection of tasks with the cubes that they are posed on."""

    title: str
    protocol: Protocol
    cubes: dict[str, CubeFolder]
    tasks: tuple[PosedTask, ...]
    suite_digest: str = ""
    """Of the suite that the tasks are part of, if any."""

    @cached_property
    def key(self) -> str:
        """Of the protocol and exactly these tasks."""
        return digest(self.protocol.sha256, *sorted(task.id for task in self.tasks))

    @property
    def simulated(self) -> bool:
        return any(cube.simulated for cube in self.cubes.values())


def count_tasks(tasks: Sequence[PosedTask]) -> TaskCounts:
    return TaskCounts(
        families=len({task.family for task in tasks}),
        decision_times=len({(task.cube_id, task.decision_time) for task in tasks}),
        tasks=len(tasks),
        tracks=dict(sorted(Counter(task.track for task in tasks).items())),
    )


class Decision(NamedTuple):
    cube: CubeFolder
    family: str
    split: str
    time: datetime
    tracks: tuple[Track, ...]


def placed(task: Task, order: int, folder: CubeFolder, family: str, split: str) -> PosedTask:
    identity = digest(folder.family, folder.content, iso(task.decision_time), task.contract, order)[:16]
    return PosedTask(id=identity, cube_id=folder.name, family=family, split=split, order=order, task=task)


def pose_at(decision: Decision, protocol: Protocol) -> list[PosedTask]:
    """Every task of the decision's tracks."""
    from benchmark.conditions.drawing import pose_track
    from benchmark.tracks.contract import Setting

    folder, family, split, time, tracks = decision
    cube = folder.open()
    setting = Setting(cube.at(time), cube.truth(), protocol, family=family, split=split)
    return [
        placed(task, order, folder, family, split)
        for track in tracks
        for order, task in enumerate(pose_track(setting, track))
    ]


def decisions_of(folder: CubeFolder, protocol: Protocol, selection: Selection) -> list[Decision]:
    clocks = Clocks(folder.open(), protocol, selection)
    if not clocks.wanted:
        return []
    if splitting.is_stream(clocks.span, protocol, simulated=folder.simulated, continuous=folder.continuous):
        blocks = splitting.stream_blocks(folder.family, clocks.span[0], clocks.span[-1], protocol)
    else:
        blocks = [splitting.Block(folder.family, splitting.event_split(folder.family, protocol))]
    found = []
    for time, tracks, _ in clocks.draw(
        folder.name, lambda time: splitting.family_at(blocks, time, protocol)[1]
    ):
        family, split = splitting.family_at(blocks, time, protocol)
        found.append(Decision(folder, family.name, split, time, tracks))
    return found


def pose_set(
    cubes: Sequence[CubeFolder],
    protocol: Protocol,
    selection: Selection,
    progress: Progress,
    mapper: Mapper = map,
) -> PosedSet:
    """The tasks that `wrb run` would take from the same cubes with the same selection."""

    def pose_some(decisions: Sequence[Decision]) -> list[tuple[Decision, list[PosedTask]]]:
        return [(decision, pose_at(decision, protocol)) for decision in decisions]

    def pose(decisions: Sequence[Decision]) -> Iterator[tuple[Decision, list[PosedTask]]]:
        of_cubes = (list(own) for _, own in groupby(decisions, lambda decision: decision.cube.name))
        jobs = [
            own[n : n + _SNAPSHOTS_A_JOB] for own in of_cubes for n in range(0, len(own), _SNAPSHOTS_A_JOB)
        ]
        for posed in mapper(pose_some, jobs):
            yield from posed

    found = mapper(lambda cube: decisions_of(cube, protocol, selection), cubes)
    decisions = [decision for of_cube in found for decision in of_cube]
    if not (tasks := gather(decisions, pose, selection, progress, at_once=_SNAPSHOTS_A_JOB * _JOBS_AT_ONCE)):
        raise Refusal(why_none((cube.open() for cube in cubes), selection))
    title = ", ".join([*selection.cubes, *selection.tracks, *selection.splits])
    return PosedSet(
        title=title, protocol=protocol, cubes={cube.name: cube for cube in cubes}, tasks=tuple(tasks)
    )
