"""Replays a suite's training tasks under drawn faults: each source's signs, and what each answer would have earned."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import combinations, product
from typing import NamedTuple

from agentrun.controller.bayes import answering
from agentrun.controller.bayes.accounts import CONTENT, POSITION, RECORD, SCALE, SOUND, state_of
from agentrun.controller.bayes.answering import Remedy
from agentrun.controller.bayes.beliefs import setup_of, sources_of
from agentrun.controller.bayes.checks import Inspector
from agentrun.controller.bayes.fit import Setup
from agentrun.controller.features import Features
from agentrun.episode.engine import Episode
from agentrun.episode.interface import Json
from agentrun.episode.tools.closing import submission_of
from agentrun.evaluation.staging import PlayRules, Staged, stage
from agentrun.training.replay import subsets
from benchmark.conditions.drawing import sound, with_fault
from benchmark.contracts.base import derive_seed
from benchmark.contracts.protocol import PROTOCOL_2, Terms
from benchmark.contracts.task import Task
from benchmark.evidence.folders import CubeFolder
from benchmark.tasks.posed import PosedTask
from benchmark.tracks import registry
from benchmark.tracks.contract import Setting
from benchmark.tracks.scoring import score_task

FAULTY_TWINS = 3
_FAULTS = {
    "calibration-error": SCALE,
    "coordinate-shift": POSITION,
    "spoilt-record": RECORD,
    "sensor-drift": RECORD,
}
_MOST_USED, _ORDERS = 3, 3
_DAYS_EARLIER = (3, 6, 9)
_AMPLE = PROTOCOL_2.model_copy(
    update={
        "budgets": {"standard": PROTOCOL_2.budgets["high"].model_copy(update={"cost": 1e3, "calls": 10**4})}
    }
)


class Outcome(NamedTuple):
    sources: tuple[int, ...]
    remedy: Remedy
    gain: float


class Replayed(NamedTuple):
    """One twin of a task. Sources go by their place in `setup.roles`."""

    posed: PosedTask
    """With the twin's conditions."""
    cube: CubeFolder
    weight: float
    """Its share of the task, under the protocol's share of faults."""
    setup: Setup
    situation: Features
    fault: int
    blamed: tuple[int, ...]
    states: dict[str, int]
    signs: list[tuple[Features, Features]]
    """Alone, and with the observations."""
    disagreements: dict[tuple[int, int], Features]
    range: float
    outcomes: list[Outcome]


class _Rehearsal(Inspector):
    """Keeps each answer instead of handing it in."""

    draft: Json | None = None

    def submit(self, answer: Json, confidence: float | None = None) -> None:
        self.draft = answer

    def abstain(self, reason: str) -> None:
        self.draft = None


def staged(cube: CubeFolder, task: Task) -> Staged:
    return stage(cube.open(), [task], PROTOCOL_2, PlayRules(), seed=0, services=lambda _: {})


def _signs(desk: Inspector, source: str) -> tuple[Features, Features]:
    dossier = desk.dossier(source, 0)
    desk.inspect(source, dossier)
    alone = dict(dossier.signs)
    if desk.observer:
        desk.verify(source, dossier)
    return alone, dossier.signs


def _answer_sets(count: int, draw: random.Random) -> Sequence[tuple[int, ...]]:
    if count <= _MOST_USED:
        return [tuple(map(int, chosen)) for chosen in subsets([str(n) for n in range(count)], draw)]
    # Nested sets show what one more source adds, free of the sources' own differences.
    orders = (draw.sample(range(count), _MOST_USED) for _ in range(_ORDERS))
    return sorted({tuple(sorted(order[: size + 1])) for order in orders for size in range(_MOST_USED)})


def _replayed(cube: CubeFolder, posed: PosedTask, weight: float) -> Replayed:
    task, hidden, scene = posed.task, posed.task.hidden, staged(cube, posed.task)
    assert hidden
    episode = Episode(replace(scene.case, protocol=_AMPLE, terms=Terms()))
    desk = _Rehearsal(episode)
    names, hit = sources_of(desk), {source for source, _ in hidden.series}
    signs = [_signs(desk, name) for name in names]
    fault = _FAULTS.get(hidden.fault, CONTENT) if hit else SOUND
    blamed = tuple(n for n, name in enumerate(names) if name in hit)
    floor, outcomes = score_task(task, "abstained", None, scene.setting), []
    sets = _answer_sets(len(names), random.Random(posed.id))
    for chosen, remedy in product(sets, answering.remedies(desk)):
        answering.answer(desk, [names[n] for n in chosen], remedy)
        if desk.draft:
            score = score_task(task, "answered", submission_of(episode.work, desk.draft), scene.setting)
            outcomes.append(Outcome(chosen, remedy, score.utility - score.floor))
    states = {
        name: state_of(fault, desk.sources[name]["kind"]) if n in blamed or not blamed else SOUND
        for n, name in enumerate(names)
    }
    pairs = combinations(range(len(names)), 2)
    gaps = {(a, b): found for a, b in pairs if (found := desk.disagreement(names[a], names[b]))}
    about = (setup_of(desk), desk.situation(), fault, blamed, states)
    return Replayed(posed, cube, weight, *about, signs, gaps, floor.oracle - floor.floor, outcomes)


def _setting(cube: CubeFolder, posed: PosedTask, time: datetime) -> Setting:
    opened = cube.open()
    return Setting(opened.at(time), opened.truth(), PROTOCOL_2, family=posed.family, split=posed.split)


def _twins(cube: CubeFolder, posed: PosedTask, seed: int) -> Iterator[tuple[Task, float]]:
    setting, task = _setting(cube, posed, posed.decision_time), posed.task.model_copy(update={"hidden": None})
    seeds = [derive_seed(seed, posed.id, n) for n in range(FAULTY_TWINS + 1)]
    faulty = [twin for one in seeds[1:] if (twin := with_fault(setting, task, one))]
    assert PROTOCOL_2.conditions
    share = PROTOCOL_2.conditions.faulty_share / FAULTY_TWINS
    yield sound(setting, task, seeds[0]), 1 - share * len(faulty)
    yield from ((twin, share) for twin in faulty)


def _on_earlier_days(cube: CubeFolder, posed: PosedTask) -> Iterator[PosedTask]:
    """A real record is split in time order, so the days before a training task are training days too."""
    for days in _DAYS_EARLIER if posed.track == "T2" and not cube.simulated else ():
        found = registry.pose(_setting(cube, posed, posed.decision_time - timedelta(days=days)), "T2")
        alike = (task for task in found if task.contract == posed.contract)
        if task := next(
            (t for t in alike if t.params.get("variable") == posed.task.params.get("variable")), None
        ):
            yield posed.model_copy(update={"id": f"{posed.id}-{days}", "task": task})


def replay_task(cube: CubeFolder, posed: PosedTask, seed: int) -> list[Replayed]:
    """The task when sound, and with several faults."""
    return [
        _replayed(cube, one.model_copy(update={"task": task}), weight)
        for one in (posed, *_on_earlier_days(cube, posed))
        for task, weight in _twins(cube, one, seed)
    ]
