"""Draws a condition's tasks. Conditions that ask for the same get the same, which makes them twins."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING

from benchmark.contracts.base import derive_seed, iso
from benchmark.evidence.models import EventCube
from benchmark.tasks.models import Family, StoredTask
from wrb_web.experiments.materials import Materials
from wrb_web.experiments.plan import Condition, Data, Trait

if TYPE_CHECKING:
    from benchmark.tasks.building import Decision

CORE = ("point-rain", "neighbourhood-rain", "station-temperature", "station-precipitation", "station-wind")
CHAIN_CORE = (
    *("extreme-value", "point-rain", "warning-candidates", "station-temperature"),
    *("station-precipitation", "hazard-outlook", "site-closure", "shelter-response", "app-push"),
    "government-brief",
)
OPEN_TIERS = ("core", "international")
_TRIES = 6
"""How many decision times, or families, are looked at for each one that is wanted."""


def draw_tasks(materials: Materials, condition: Condition, data: Data) -> list[StoredTask]:
    key = (data, condition.tracks, condition.whole_chains, repr(condition.where))
    if key not in materials.remembered:
        most, found = materials.size.families, _family_tasks(materials, condition, data)
        materials.remembered[key] = list(chain(*islice(filter(None, islice(found, most * _TRIES)), most)))
    return materials.remembered[key]  # type: ignore[no-any-return]


def _allows(condition: Condition, traits: dict[Trait, object]) -> bool:
    where = {"tier": OPEN_TIERS, **condition.where}
    return all(value in where[name] for name, value in traits.items() if name in where)


def _cube_traits(materials: Materials, cube: EventCube) -> dict[Trait, object]:
    facts, card = materials.facts(cube), materials.training and materials.training.card
    return {
        "tier": "frontier" if hasattr(cube, "season") else facts.axes["tier"],
        "stream": Family.objects.filter(stream=cube.family).exists(),
        "new_region": facts.region not in ("unknown", *(card or {}).get("regions", ())),
    }


def _family_tasks(materials: Materials, condition: Condition, data: Data) -> Iterator[list[StoredTask]]:
    """From each cube in turn, so that a long stream does not crowd out the rest."""
    tiers = condition.where.get("tier", OPEN_TIERS)
    if data == "simulated" and "core" not in tiers and not materials.held(data):
        return
    held = materials.cubes(data, streams=condition.where.get("stream") == (True,))
    cubes = [cube for cube in held if _allows(condition, _cube_traits(materials, cube))]
    if "frontier" in tiers:
        yield from (_season_tasks(materials, cube) for cube in cubes)
        return
    for decisions in filter(None, chain(*zip_longest(*(_families(materials, condition, c) for c in cubes)))):
        materials.job.progress(0, 0, f"Drawing tasks: {condition.name}")
        clocks = [decisions] if condition.whole_chains else _by_track(decisions, condition.tracks)
        tasks: list[StoredTask] = []
        for clock in clocks:
            tried = (_tasks(materials, condition, d) for d in clock[: materials.size.times * _TRIES])
            tasks += chain(*islice(filter(None, tried), materials.size.times))
        yield tasks


def _season_tasks(materials: Materials, cube: EventCube) -> list[StoredTask]:
    """Those that were posed before their weather happened, once the season is scored."""
    season = cube.season
    if not season.closed_at or not season.task_set:
        return []
    return list(season.task_set.tasks.filter(split=materials.size.split, protocol=materials.protocol))


def _families(materials: Materials, condition: Condition, cube: EventCube) -> list[list["Decision"]]:
    from benchmark.tasks.building import Selection, decisions_of

    key, seed = (cube.pk, condition.whole_chains), materials.plan.seed
    if key not in materials.remembered:
        selection = Selection(
            cubes=(cube.name,),
            splits=(materials.size.split,),
            every_time=True,
            mode="chain" if condition.whole_chains else "oracle",
        )
        decisions = decisions_of(cube, selection, materials.protocol)
        random.Random(derive_seed(seed, cube.name)).shuffle(decisions)
        by_family = defaultdict(list)
        for decision in decisions:
            by_family[decision.families.at(decision.time)[0].pk].append(decision)
        materials.remembered[key] = list(by_family.values())
    return materials.remembered[key]  # type: ignore[no-any-return]


def _by_track(decisions: Sequence["Decision"], tracks: Sequence[str]) -> list[list["Decision"]]:
    return [[replace(d, tracks=(track,)) for d in decisions if track in d.tracks] for track in tracks]  # type: ignore[arg-type]


def _tasks(materials: Materials, condition: Condition, decision: "Decision") -> list[StoredTask]:
    from benchmark.tasks.building import tasks_at
    from benchmark.tasks.tagging import case_labels

    if condition.where.keys() & {"natural_fault", "threat", "regime"}:
        labels = case_labels(decision.cube, decision.time, materials.protocol)
        traits: dict[Trait, object] = {
            "natural_fault": bool(labels["natural_faults"]),
            "threat": labels["threat"] != "none",
            "regime": labels["regime"],
        }
        if not _allows(condition, traits):
            return []
    posed = sorted(tasks_at([decision], materials.protocol)[0], key=lambda task: (task.track, task.order))
    tasks = [task for task in posed if _allows(condition, {"hazard": task.hazard})]
    if not materials.size.core_only:
        return tasks
    if condition.whole_chains:
        return [task for task in tasks if task.contract in CHAIN_CORE]
    random.Random(derive_seed(materials.plan.seed, iso(decision.time))).shuffle(tasks)
    return list({task.contract: task for task in tasks if task.contract in CORE}.values())
