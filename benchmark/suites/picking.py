"""Picks a few tasks of a cube for a suite, on visible evidence alone, and gives them their conditions."""

import random
from collections.abc import Callable, Sequence
from datetime import datetime

from benchmark.conditions.drawing import FAULTED_TRACKS, has_natural_faults, sound, with_fault
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.task import Task, Track
from benchmark.evidence.folders import CubeFolder
from benchmark.tasks.posed import PosedTask, placed
from benchmark.tracks import registry
from benchmark.tracks.contract import Setting

Test = Callable[[Task], bool]


class Picker:
    """For one family of one cube. On each of T1, T2 and T3, every second task that it picks has a fault."""

    def __init__(
        self,
        folder: CubeFolder,
        family: str,
        split: str,
        protocol: Protocol,
        turn: int = 0,
        times: Sequence[datetime] = (),
    ) -> None:
        """An odd `turn` starts with a fault, so that families with an odd number of tasks even out.

        `times` are the family's own, where the cube holds other families too.
        """
        self.folder, self.family, self.split, self.protocol, self.turn = folder, family, split, protocol, turn
        self.cube, self.draw = folder.open(), random.Random(f"{family} picking")
        self._times = times
        self.picked: list[PosedTask] = []
        self._settings: dict[datetime, Setting] = {}

    def times(self, track: Track) -> list[datetime]:
        """When the track decides, in a seeded order."""
        times = self._times or registry.decision_times(self.cube, self.protocol, {track})
        return self.draw.sample(times, len(times))

    def count(self, track: Track) -> int:
        return sum(posed.track == track for posed in self.picked)

    def pick(self, track: Track, times: Sequence[datetime], *tests: Test) -> PosedTask | None:
        """A new task that passes the first test that any does, from the earliest of `times` that has one.

        A task is taken only if a fault could fit it, so that its being chosen says nothing of its state.
        """
        for test in tests or (lambda task: True,):
            for setting in map(self._setting, times):
                tasks = setting.remember(f"tasks of {track}", lambda: registry.pose(setting, track))  # noqa: B023
                for order in self.draw.sample(range(len(tasks)), len(tasks)):
                    if test(tasks[order]) and (posed := self._conditioned(setting, tasks[order], order)):
                        self.picked.append(posed)
                        return posed
        return None

    def _setting(self, time: datetime) -> Setting:
        if time not in self._settings:
            known = (self.cube.at(time), self.cube.truth(), self.protocol)
            self._settings[time] = Setting(*known, family=self.family, split=self.split)
        return self._settings[time]

    def _conditioned(self, setting: Setting, task: Task, order: int) -> PosedTask | None:
        posed, seed = (
            placed(task, order, self.folder, self.family, self.split),
            setting.secret_seed(task.track, order),
        )
        if any(posed.id == earlier.id for earlier in self.picked):
            return None
        injectable = task.track in FAULTED_TRACKS and not has_natural_faults(task)
        faulty = with_fault(setting, task, seed) if injectable else None
        if injectable and not faulty:
            return None
        wanted = (self.turn + self.count(task.track)) % 2
        return posed.model_copy(update={"task": faulty if faulty and wanted else sound(setting, task, seed)})
