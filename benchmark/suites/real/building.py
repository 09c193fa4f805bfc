"""Turns real-1's files into cubes, families and tasks. No choice here looks at an outcome."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from benchmark.contracts.protocol import PROTOCOL_2
from benchmark.contracts.task import Task, Track
from benchmark.evidence.folders import CubeFolder, from_readings
from benchmark.readers.reading import Reading, TableReading
from benchmark.suites.picking import Picker
from benchmark.suites.real import amsterdam, radar, stations
from benchmark.suites.real.origins import Inputs, gather, origins
from benchmark.suites.suite import Build, Contents
from benchmark.tasks.posed import PosedTask
from benchmark.tracks import registry

RADAR_SPLITS = {
    "mrms_storm_00": "test",
    "mrms_storm_01": "dev",
    "mrms_storm_03": "test",
    "mrms_storm_04": "test",
    "mrms_storm_06": "dev",
    "mrms_storm_08": "test",
    "rmi_20210704": "test",
    "bom_66_20201031": "train",  # The frozen nowcasts were fitted on it.
}
_SAME_SYSTEM = {"mrms_storm_05": "mrms_storm_00"}
_LAST_EPISODES_IN_TEST = {"openmrg_201507": 3, "radolan_201805": 4}
"""The earlier episodes of each record are in dev."""
_SHARES = {"train": (0, 0.35), "dev": (0.35, 0.6), "test": (0.6, 1)}
"""Of a long record's families, in time order."""
_MOST_FAMILIES = {"T1": 30, "T2": 14}
_GAUGE_DRY_SPELL = timedelta(hours=12)
_NOWCASTS = ("neighbourhood-rain", "point-rain", "warning-candidates", "point-rain", "neighbourhood-rain")
_LEAST_FREQUENCY = 0.02


class Case(NamedTuple):
    name: str
    readings: Callable[[], Iterable[Reading | TableReading]]
    pick: Callable[[CubeFolder], list[PosedTask]]
    family: str = ""
    continuous: bool = False


def contents_of(build: Build) -> Contents:
    listed = origins()
    cases = list(cases_of(gather(listed, build.origin, build.progress)))
    cubes: list[CubeFolder] = []
    tasks: list[PosedTask] = []
    build.progress(0, len(cases), "Building real-1")
    for cube, picked in build.mapper(partial(build_case, folder=build.folder), cases):
        cubes.append(cube)
        tasks += picked
        build.progress(len(cubes), len(cases), "Building real-1")
    return Contents(cubes, tasks, [origin.sha256 for origin in listed])


def build_case(case: Case, folder: Path) -> tuple[CubeFolder, list[PosedTask]]:
    name, family = (f"real-1-{part}".replace("_", "-") for part in (case.name, case.family or case.name))
    cube = from_readings(
        folder / name, case.readings(), name=name, family=family, continuous=case.continuous, assumed=True
    )
    return cube, case.pick(cube)


def cases_of(inputs: Inputs) -> Iterator[Case]:
    """The slowest first, so that the processes end together."""
    for name, (folder, convert, days) in stations.CASES.items():
        yield Case(
            name, partial(convert, inputs[folder]), partial(_pick_outlooks, days=days), continuous=True
        )
    yield Case(
        "amsterdam", partial(amsterdam.tables, inputs["amsterdam_gauges"]), _pick_gauge_hours, continuous=True
    )
    for name, title in (("rmi_20210704", "RMI radar"), ("bom_66_20201031", "Bureau of Meteorology radar")):
        yield Case(
            name,
            partial(radar.as_published, inputs[name], title),
            partial(_pick_nowcasts, split=RADAR_SPLITS[name]),
        )
    for name in sorted(name for name in inputs if name.startswith("mrms_storm")):
        family = _SAME_SYSTEM.get(name, name)
        frames = partial(radar.mrms_storm, inputs[name], int(name[-2:]))
        yield Case(name, frames, partial(_pick_nowcasts, split=RADAR_SPLITS[family]), family)
    for name, tested in _LAST_EPISODES_IN_TEST.items():
        windows = radar.episodes_of(radar.open_record(name, inputs[name]))
        for number, window in enumerate(windows, start=1):
            pick = partial(_pick_nowcasts, split="test" if number > len(windows) - tested else "dev")
            yield Case(f"{name}_{number}", partial(radar.episode, name, inputs[name], window), pick)


def _is_raining(task: Task) -> bool:
    events = task.params.get("events")
    return events is None or max(event["floor"] for event in events) >= _LEAST_FREQUENCY


def _pick_nowcasts(cube: CubeFolder, split: str) -> list[PosedTask]:
    picker = Picker(cube, cube.family, split, PROTOCOL_2, turn=random.Random(cube.name).randrange(2))
    times = picker.times("T1")
    for slot, name in enumerate(_NOWCASTS * (4 if split == "train" else 1)):
        turned = [*times[slot % len(times) :], *times[: slot % len(times)]]
        picker.pick("T1", turned, lambda task: task.contract == name and _is_raining(task))  # noqa: B023
    _pick_others(picker, [posed.decision_time for posed in picker.picked] or times)
    return picker.picked


def _pick_others(picker: Picker, times: Sequence[datetime]) -> None:
    tracks: tuple[Track, ...] = ("T0", "T3", "T3", "T4")
    for track in tracks:
        picker.pick(track, times[:4])


def _in_time_order(cube: CubeFolder, blocks: Sequence[list[datetime]], track: Track) -> Iterator[Picker]:
    """A picker for each family that the suite takes: in each split some, evenly spread."""
    for split, (first, last) in _SHARES.items():
        own = range(round(first * len(blocks)), round(last * len(blocks)))
        count = min(len(own), _MOST_FAMILIES[track])
        for turn in range(count):
            times = blocks[own[turn * len(own) // count]]
            yield Picker(cube, f"{cube.family}/{times[0]:%Y-%m-%dT%H}", split, PROTOCOL_2, turn, times)


def _pick_outlooks(cube: CubeFolder, days: int) -> list[PosedTask]:
    """A family is a block of days. Its last two pose no task, so that no outcome falls in the next block."""
    times = registry.decision_times(cube.open(), PROTOCOL_2, {"T2"})
    usable = [
        time for time in times if (time - times[0]).days % days < days - 2 and (time - times[0]).days >= days
    ]
    blocks = [list(own) for _, own in groupby(usable, lambda time: (time - times[0]).days // days)]
    picked = []
    for picker in _in_time_order(cube, blocks, "T2"):
        drawn = picker.times("T2")
        picker.pick("T2", drawn[:4], lambda task: task.contract.startswith("station-"))
        picker.pick("T2", drawn[::-1][:4], lambda task: task.contract != "hazard-outlook")
        _pick_others(picker, drawn)
        picked += picker.picked
    return picked


def _pick_gauge_hours(cube: CubeFolder) -> list[PosedTask]:
    """A family is an episode: the wet hours between two dry spells."""
    episodes: list[list[datetime]] = []
    for time in registry.decision_times(cube.open(), PROTOCOL_2, {"T1"}):
        if not episodes or time - episodes[-1][-1] > _GAUGE_DRY_SPELL:
            episodes.append([])
        episodes[-1].append(time)
    picked = []
    for picker in _in_time_order(cube, episodes, "T1"):
        for time in picker.times("T1")[:3]:
            picker.pick("T1", [time])
        picked += picker.picked
    return picked
