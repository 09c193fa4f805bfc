"""Groups tasks into episodes, and gives each episode its seed. Stored tasks and posed ones are treated alike."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from itertools import chain, zip_longest
from typing import Any, Protocol, TypeVar

from benchmark.contracts.base import derive_seed
from benchmark.contracts.task import Mode


class PlacedTask(Protocol):
    """What is known of a task without reading its question."""

    @property
    def cube_id(self) -> Any: ...
    @property
    def decision_time(self) -> datetime: ...
    @property
    def track(self) -> str: ...
    @property
    def contract(self) -> str: ...
    @property
    def hazard(self) -> str: ...
    @property
    def order(self) -> int: ...


TaskT = TypeVar("TaskT", bound=PlacedTask)


def episode_seed(first: PlacedTask, run_seed: int, repeat: int) -> int:
    """It depends on what a participant sees anyway, so twins share it and handles give nothing away."""
    return derive_seed(run_seed, repeat, first.decision_time.timestamp(), first.contract, first.order)


def group_tasks(tasks: Iterable[TaskT], mode: Mode) -> list[list[TaskT]]:
    """The tasks of each episode, in time order. A chain is all tasks of one hazard at one snapshot."""
    groups: dict[object, list[TaskT]] = defaultdict(list)
    for task in sorted(tasks, key=lambda task: (task.decision_time, task.cube_id, task.track, task.order)):
        groups[(task.cube_id, task.decision_time, task.hazard) if mode == "chain" else id(task)].append(task)
    return list(groups.values())


def _in_turn(lists: Iterable[list[list[TaskT]]]) -> list[list[TaskT]]:
    return list(filter(None, chain.from_iterable(zip_longest(*lists))))


def spread(groups: list[list[TaskT]], limit: int) -> list[TaskT]:
    """Takes from each track and snapshot in turn, starting each snapshot at another contract."""
    by_track: dict[str, dict[object, list[list[TaskT]]]] = defaultdict(lambda: defaultdict(list))
    for group in groups:
        by_track[group[0].track][group[0].cube_id, group[0].decision_time].append(group)
    tracks = (
        _in_turn(
            found[n % len(found) :] + found[: n % len(found)] for n, found in enumerate(snapshots.values())
        )
        for snapshots in by_track.values()
    )
    return list(chain.from_iterable(_in_turn(tracks)[:limit]))
