"""Groups tasks into episodes, and gives each episode its seed. Stored tasks and posed ones are treated alike."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from itertools import chain, zip_longest
from typing import Any, Protocol, TypeVar

from benchmark.contracts.base import derive_seed
from benchmark.contracts.protocol import PROTOCOL_2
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


def group_tasks(tasks: Iterable[TaskT], mode: Mode, protocol: int = 1) -> list[list[TaskT]]:
    """The tasks of each episode, in time order.

    A chain is made of one hazard's tasks at one snapshot: all of them under protocol 1, and later at most one a track.
    """
    groups: dict[object, list[TaskT]] = defaultdict(list)
    for task in sorted(tasks, key=lambda task: (task.decision_time, task.cube_id, task.track, task.order)):
        groups[(task.cube_id, task.decision_time, task.hazard) if mode == "chain" else id(task)].append(task)
    if mode == "chain" and protocol > 1:
        return list(filter(None, map(_short_chain, groups.values())))
    return list(groups.values())


def _short_chain(tasks: list[TaskT]) -> list[TaskT]:
    """A lookup, the threats, a decision on them and a message that can follow it. Nothing without the threats."""

    def one(track: str, fits: Callable[[str], bool] = lambda contract: True) -> list[TaskT]:
        own = [task for task in tasks if task.track == track and fits(task.contract)]
        return sorted(own, key=lambda task: derive_seed(task.decision_time.timestamp(), task.contract))[:1]

    if not (threats := one("T1", "warning-candidates".__eq__) or one("T2", "hazard-outlook".__eq__)):
        return []
    decision, audiences = one("T3"), PROTOCOL_2.service.audiences
    deciders = [None, *(task.contract for task in decision)]
    return [*one("T0"), *threats, *decision, *one("T4", lambda name: audiences[name].decided_by in deciders)]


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
