"""Which of a suite's tasks a condition takes, and how they are divided among runs. No choice looks at an outcome."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any, TypeVar

from agentrun.runs.suites import stored_tasks
from benchmark.contracts.base import derive_seed
from benchmark.contracts.task import TRACKS
from benchmark.tasks.models import StoredTask
from benchmark.tasks.posed import PosedTask
from wrb_web.experiments import states, suite_weather
from wrb_web.experiments.design import Design
from wrb_web.experiments.materials import Materials
from wrb_web.experiments.plan import Condition, Data

T = TypeVar("T")


def on_suite(design: Design, **changes: Any) -> Design:
    """The design with a suite's tasks, and with the fit that ships."""
    return replace(replace(design, tasks=draw_tasks, divide=divide, fit=lambda materials: None), **changes)


def data_of_suite(materials: Materials) -> Data:
    cubes = materials.suite.cubes.values()
    return (
        "simulated"
        if materials.suite.card.simulated
        else "assumed"
        if any(c.assumed for c in cubes)
        else "real"
    )


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _in_turn(tasks: Iterable[PosedTask], key: Callable[[PosedTask], Hashable]) -> list[PosedTask]:
    return list(filter(None, chain(*zip_longest(*grouped(tasks, key)))))


def _of_split(materials: Materials) -> list[PosedTask]:
    """In a seeded order. Where not all families are taken, each kind of forecast and each cube gives one in turn."""
    if "split" not in materials.remembered:
        own = [posed for posed in materials.suite.tasks if posed.split == materials.size.split]
        own.sort(key=lambda posed: derive_seed(materials.plan.seed, posed.id))
        forecasts = _in_turn((p for p in own if p.track in ("T1", "T2")), lambda posed: posed.cube_id)
        kinds = _in_turn(forecasts, lambda p: (p.track, states.state_of(p.task.hidden) == states.NATURAL))
        families = list(dict.fromkeys(posed.family for posed in [*kinds, *own]))[: materials.size.families]
        materials.remembered["split"] = [posed for posed in own if posed.family in families]
    return materials.remembered["split"]  # type: ignore[no-any-return]


def _portion(materials: Materials, name: str, tracks: Sequence[str] = TRACKS) -> list[StoredTask]:
    """A sample takes a task from each family in turn, on each track."""
    if "stored" not in materials.remembered:
        posed = _of_split(materials)
        rows = stored_tasks(materials.suite, posed, materials.job.progress)
        materials.remembered["stored"] = {one.id: row for one, row in zip(posed, rows, strict=True)}
    own = [
        posed
        for posed in _of_split(materials)
        if posed.track in tracks and (name != "twins" or states.state_of(posed.task.hidden) == states.CLEAN)
    ]
    most = {"sample": materials.size.sample, "twins": materials.size.twins}.get(name)
    chosen = (_in_turn(tasks, lambda p: p.family)[:most] for tasks in grouped(own, lambda p: p.track))
    return [materials.remembered["stored"][posed.id] for posed in chain(*chosen)]


def draw_tasks(materials: Materials, condition: Condition, data: Data) -> list[StoredTask]:
    if data != data_of_suite(materials):
        return []
    if not condition.whole_chains:
        return _portion(materials, condition.portion, condition.tracks)
    if "chains" not in materials.remembered:
        families = grouped(_portion(materials, ""), lambda task: task.family_id)
        chains = (suite_weather.chain_of(materials, tasks) for tasks in families)
        materials.remembered["chains"] = list(chain(*chains))
    return materials.remembered["chains"]  # type: ignore[no-any-return]


def divide(materials: Materials, condition: Condition, tasks: Sequence[StoredTask]) -> list[list[StoredTask]]:
    """By track and by the samples that a task is in, so that the whole split and its samples are the same runs."""
    if condition.mode == "chain":
        return [list(tasks)]
    plain = not (condition.fault or condition.whole_chains)
    samples = [
        {task.pk for task in _portion(materials, name, tracks)}
        for name, tracks in ((("sample", TRACKS), ("twins", ("T1", "T2"))) if plain else ())
    ]
    ordered = sorted(tasks, key=lambda task: task.track)
    return grouped(ordered, lambda task: (task.track, *(task.pk in sample for sample in samples)))
