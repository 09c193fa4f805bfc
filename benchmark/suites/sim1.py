"""sim-1: simulated events seen by every kind of source."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from benchmark.contracts.base import derive_seed
from benchmark.contracts.protocol import PROTOCOL_2
from benchmark.contracts.task import Task, Track
from benchmark.evidence.folders import CubeFolder
from benchmark.simulator.plans import Plan, Severity, plan_event
from benchmark.suites.suite import SPLITS, Build, Contents, Recipe
from benchmark.tasks.posed import PosedTask

if TYPE_CHECKING:
    from benchmark.suites.picking import Picker, Test

EVENTS = {"train": 30, "dev": 58, "test": 58}
_FIRST_SEED = 1980
_RAIN = ("heavy_rain", "severe_convection")
_SEVERITIES: tuple[Severity, ...] = (
    "severe",
    "severe",
    "near_miss",
    "severe",
    "severe",
    "near_miss",
    "severe",
    "severe",
    "null",
)
_NOWCASTS = (
    "neighbourhood-rain",
    "point-rain",
    "strong-echo",
    "neighbourhood-rain",
    "hourly-rain",
    "point-rain",
    "strong-echo",
)
_OUTLOOKS = (
    *("station-temperature", "station-wind", "scenarios", "station-temperature", "model-weights"),
    *("station-wind", "station-temperature", "scenarios", "station-precipitation"),
)
_LEAST_FREQUENCY = 0.02


class Event(NamedTuple):
    split: str
    number: int
    plan: Plan


def events_of(split: str, draw: int = 0) -> list[Event]:
    """Each split has a year of its own. About three events in four have rain."""
    year = _FIRST_SEED + len(SPLITS) * draw + SPLITS.index(split)
    plans = (plan for n in count(1) if (plan := plan_event(year, n)).hazard in _RAIN or n % 9 < 4)
    return [
        Event(
            split,
            number,
            replace(
                plan,
                seed=derive_seed(Sim1.name, draw, split, number),
                severity=_SEVERITIES[number % len(_SEVERITIES)],
                full_network=True,
            ),
        )
        for number, plan in enumerate(islice(plans, EVENTS[split]), start=1)
    ]


class Sim1(Recipe):
    name = "sim-1"
    summary = "Simulated events seen by radars, gauges, satellite, lightning, stations and seven models."
    limits = (
        "The weather is simulated, and smoother than real weather.",
        "Anyone can rebuild a public draw, truth and faults included. Only a secret draw is a hidden test.",
        "Bulletins, notices and T0's questions are generated from model-written phrases.",
    )
    on_demand = has_draws = True

    def contents(self, build: Build) -> Contents:
        return contents_of([event for split in SPLITS for event in events_of(split, build.draw)], build)


def contents_of(events: Sequence[Event], build: Build) -> Contents:
    """Each event is made on its own, so any part of the suite has the tasks that it has in the whole."""
    folder, stem = build.folder, Sim1().name_of(build.draw)
    cubes: list[CubeFolder] = []
    tasks: list[PosedTask] = []
    build.progress(0, len(events), f"Building {stem}")
    for cube, picked in build.mapper(lambda event: _build_event(event, folder, stem), events):
        cubes.append(cube)
        tasks += picked
        build.progress(len(cubes), len(events), f"Building {stem}")
    return Contents(cubes, tasks)


def _build_event(event: Event, folder: Path, stem: str) -> tuple[CubeFolder, list[PosedTask]]:
    from benchmark.simulator.events import write_folder

    cube = write_folder(event.plan, folder / f"{stem}-{event.split}-{event.number:03d}")
    return cube, pick_tasks(cube, event)


def pick_tasks(cube: CubeFolder, event: Event) -> list[PosedTask]:
    """Two tasks a track, but three on T1 and T3. Every second event's begin with a whole chain."""
    from benchmark.suites.picking import Picker

    picker = Picker(cube, cube.family, event.split, PROTOCOL_2, turn=event.number // 2)
    rain, day_ahead = event.plan.hazard in _RAIN, picker.times("T2")
    radar = picker.times("T1") if rain else []
    if event.number % 2:
        _pick_chain(picker, "T1" if rain else "T2", radar[:1] or day_ahead)
    for slot in range(picker.count("T1"), 3 if rain else 0):
        wanted = _NOWCASTS[(3 * event.number + slot) % len(_NOWCASTS)]
        times = _turned(radar, slot)
        picker.pick("T1", times[:2], _nowcast(wanted), _nowcast(_NOWCASTS[0]), _contract(_NOWCASTS[0]))
    for slot in range(picker.count("T2"), 2):
        wanted = _OUTLOOKS[(2 * event.number + slot) % len(_OUTLOOKS)]
        picker.pick("T2", day_ahead, _outlook(wanted, rain), _outlook(_OUTLOOKS[0], rain))
    tracks: tuple[Track, ...] = ("T0", "T3", "T4")
    for track in tracks:
        for slot in range(picker.count(track), 3 if track == "T3" else 2):
            picker.pick(
                track, _turned([*radar[:1], *day_ahead], slot * (track == "T0" or event.number % 3 == 0))
            )
    return picker.picked


def _pick_chain(picker: "Picker", upstream: Track, times: Sequence[datetime]) -> None:
    """Threats, a decision on them, a message that passes it on, and a lookup, all at one snapshot."""
    if not (first := picker.pick(upstream, times, lambda task: "threats" in task.params)):
        return
    audiences, at = PROTOCOL_2.service.audiences, [first.decision_time]
    decision = picker.pick("T3", at, lambda task: task.hazard == first.hazard)
    deciders = (None, decision and decision.contract)
    picker.pick(
        "T4", at, lambda task: task.hazard == first.hazard and audiences[task.contract].decided_by in deciders
    )
    picker.pick("T0", at, lambda task: task.hazard == first.hazard)


def _turned(times: Sequence[datetime], steps: int) -> list[datetime]:
    return [*times[steps:], *times[:steps]]


def _contract(name: str) -> "Test":
    return lambda task: task.contract == name


def _nowcast(name: str) -> "Test":
    """One with an event that has lately happened somewhere."""
    return lambda task: (
        task.contract == name and max(e["floor"] for e in task.params["events"]) >= _LEAST_FREQUENCY
    )


def _outlook(name: str, rain: bool) -> "Test":
    def suits(task: Task) -> bool:
        of_rain = task.params.get("variable") == "precipitation_amount"
        return (
            task.contract == name and of_rain == (name == "station-precipitation") and (rain or not of_rain)
        )

    return suits
