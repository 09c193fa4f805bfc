"""Turns stored runs into the entries, items and data card of a version."""

import secrets
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID

from agentrun.runs.items import items_with
from agentrun.runs.models import Run
from annotation.desk.item_adjustments import excerpt_adjuster
from annotation.gold.item_adjustments import adjuster
from benchmark.contracts.base import canonical_json, digest, iso
from benchmark.evidence.models import EventCube
from benchmark.evidence.partner_access import (
    is_partner_data,
)
from benchmark.labels.rules.places import region_of
from benchmark.ranking.boards import Json
from benchmark.ranking.bundle import group_of
from benchmark.ranking.published import COSTS, Entry, PooledMetrics, PublishedItem
from benchmark.suites.cache import RECIPES
from benchmark.tasks.models import OPEN_SPLITS, Footprint
from wrb_web.leaderboard.item_file import ItemFile

PEOPLE = "Human baseline"
_US_LONGITUDES = (-170, -60)
_SAMPLES = {"challenge-visible": "challenge"}
_BEYOND_THE_ITEM = (
    *("id", "position", "answer", "products", "family_id", "task__split", "task__hazard"),
    *("episode__cube_id", "episode__head", "episode__decision_time"),
)


@dataclass(frozen=True)
class CubeFacts:
    axes: dict[str, str]
    region: str
    bases: tuple[str, ...]
    restricted: bool


def cube_facts(cube: EventCube) -> CubeFacts:
    footprint = Footprint.objects.filter(cube=cube).first()
    region = region_of(footprint.bounds if footprint else None)
    bases = tuple(sorted(set(cube.contents.values_list("basis", flat=True).distinct()) - {"unknown"}))
    box = footprint.bounds if footprint else None
    abroad = region == "elsewhere" or (
        box is not None and not _US_LONGITUDES[0] < (box[0] + box[2]) / 2 < _US_LONGITUDES[1]
    )
    abroad &= cube.group not in RECIPES  # A suite is frozen as a whole, and is one board.
    tier = "partner" if is_partner_data(cube) else "international" if abroad else "core"
    axes = {"data": "simulated" if cube.simulated else "real", "tier": tier}
    return CubeFacts(
        {**axes, "availability": "assumed" if "assumed" in bases else "known"}, region, bases, cube.restricted
    )


def entry_of(run: Run) -> tuple[str, Entry]:
    """An outside agent goes by its owner too, so that nobody takes another's name."""
    name = PEOPLE if run.kind == Run.Kind.PERSON else run.agent + (f" ({run.model})" if run.model else "")
    name += f" by {run.owner.username}" if run.kind == Run.Kind.OUTSIDE else ""
    unranked = run.unranked
    if run.task_set and run.task_set.sample == "diagnostic":
        unranked = "Its sample was chosen by outcome"
    name += " (unranked)" if unranked else ""
    return name, Entry(
        person=run.kind == Run.Kind.PERSON,
        self_reported=run.kind == Run.Kind.OUTSIDE,
        unranked=unranked,
        system=run.details.get("system"),
    )


class _Carded(NamedTuple):
    """What the data card counts of a task."""

    family: str
    case: str
    cube: str
    track: str
    hazard: str
    hidden: bool


class Gathered:
    def __init__(self, path: Path, cubes: dict[str, CubeFacts]) -> None:
        self.items, self._cubes = ItemFile(path), cubes
        self.entries: dict[str, Entry] = {}
        self._tasks: dict[str, _Carded] = {}
        self._withheld: dict[tuple[str, ...], Json] = {}

    def add(self, item: PublishedItem, entry: Entry) -> None:
        self.entries.setdefault(item["entry"], entry)
        # A person's item is hidden even where its task is open.
        if (known := self._tasks.get(item["task"])) is None or (known.hidden and not item["hidden"]):
            texts = map(
                sys.intern, (item["family"], item["case"], item["cube"], item["track"], item["hazard"])
            )
            self._tasks[item["task"]] = _Carded._make((*texts, item["hidden"]))
        if item["hidden"]:
            self._withhold_metrics(item)
            item["salt"] = secrets.token_hex(16)  # Or its seal would confirm a guess at its figures.
        self.items.add(item)

    def _withhold_metrics(self, item: PublishedItem) -> None:
        group = self._withheld.setdefault(
            group_of(item),
            {
                "entry": item["entry"],
                "track": item["track"],
                "board": item["board"],
                "metrics": defaultdict(Counter),
            },
        )
        for metric in item["metrics"]:
            group["metrics"][metric["family"], tuple(sorted(metric["labels"].items()))].update(metric["sums"])
        item["metrics"] = []

    @property
    def pooled(self) -> list[PooledMetrics]:
        """The metric sums of hidden items. One task's own would tell its outcome."""
        return [
            {
                "entry": group["entry"],
                "track": group["track"],
                "board": group["board"],
                "metrics": [
                    {"family": family, "labels": dict(labels), "sums": dict(total)}
                    for (family, labels), total in group["metrics"].items()
                ],
            }
            for group in self._withheld.values()
        ]

    @property
    def cubes(self) -> list[str]:
        return sorted({task.cube for task in self._tasks.values()})

    @property
    def card(self) -> Json:
        tasks = self._tasks.values()
        cubes = [self._cubes[task.cube] for task in tasks]
        return {
            "families": len({task.family for task in tasks}),
            "decision_times": len({task.case for task in tasks}),
            "tasks": len(tasks),
            "hidden_tasks": sum(task.hidden for task in tasks),
            "by": {
                "data": Counter(cube.axes["data"] for cube in cubes),
                "track": Counter(task.track for task in tasks),
                "hazard": Counter(task.hazard for task in tasks),
                "region": Counter(cube.region for cube in cubes),
                "basis of availability": Counter(" and ".join(cube.bases) for cube in cubes),
            },
        }


def gather(runs: Sequence[Run], folder: Path) -> tuple[Gathered, Gathered]:
    """What may be public, and what rests on Partner data. Their items are written in the folder."""
    played = EventCube.objects.filter(episodes__run__in=runs).distinct()
    cubes = {str(cube.pk): cube_facts(cube) for cube in played}
    public, partner = (Gathered(folder / f"{side}.gz", cubes) for side in ("public", "partner"))
    add_ratings, add_excerpts = adjuster(runs), excerpt_adjuster(runs)
    with closing(public.items), closing(partner.items):
        for run, entry, item, result in _first_items(runs, cubes):
            add_ratings(item, result, run)
            add_excerpts(item, result, run)
            (partner if item["board"]["tier"] == "partner" else public).add(item, entry)
    return public, partner


def _first_items(
    runs: Sequence[Run], cubes: dict[str, CubeFacts]
) -> Iterator[tuple[Run, Entry, PublishedItem, UUID]]:
    """Of several results for one task in one setting, an entry's first counts. Every person's counts."""
    plans = []
    for run in sorted(runs, key=lambda run: run.created_at):
        (name, entry), setting = entry_of(run), _setting(run)
        plans.append((run, name, entry, setting, (name, canonical_json(setting), entry["person"] and run.pk)))
    forecasters: dict[object, str] = {}
    runs_left = Counter(attempt for *_, attempt in plans)
    seen: dict[tuple[Any, ...], set[tuple[str, int]]] = defaultdict(set)
    for run, name, entry, setting, attempt in plans:
        runs_left[attempt] -= 1
        done = seen[attempt] if runs_left[attempt] else seen.pop(attempt, set())
        for item, result in _items(run, name, setting, cubes):
            if (posed := (item["task"], item["repeat"])) not in done:
                done.add(posed)
                if entry["person"]:
                    item["forecaster"] = forecasters.setdefault(run.owner_id, str(len(forecasters) + 1))
                yield run, entry, item, result


def _setting(run: Run) -> dict[str, str]:
    assert run.task_set
    untraced = run.open_model or run.results.filter(traced=False).exists()
    return {
        "sample": _SAMPLES.get(run.task_set.sample, run.task_set.sample),
        "mode": run.mode,
        "budget": run.budget,
        "memory": run.memory,
        "model": "open" if untraced else "fixed",
        "fault": f"{run.fault} at {run.severity:g}" if run.fault else "none",
        **({"tier": "frontier"} if run.frontier else {}),
    }


def _items(
    run: Run, name: str, setting: dict[str, str], cubes: dict[str, CubeFacts]
) -> Iterator[tuple[PublishedItem, UUID]]:
    """Each with the id of its result. A family goes by its id, since the name of a hidden one would tell its date."""
    for item, more in items_with([run], _BEYOND_THE_ITEM):
        cube = cubes[cube_id := str(more["episode__cube_id"])]
        published = PublishedItem(
            entry=name,
            board={**cube.axes, **setting},
            task=item.task,
            family=str(more["family_id"]),
            track=item.track,
            contract=item.contract,
            outcome=item.outcome,
            utility=item.utility,
            floor=item.floor,
            oracle=item.oracle,
            episode=item.episode,
            repeat=item.repeat,
            weight=item.weight,
            violations=list(item.violations),
            metrics=list(item.metrics),
            costs={cost: getattr(item.costs, cost) for cost in COSTS},
            run=str(run.pk),
            position=more["position"],
            cube=cube_id,
            case=digest(cube_id, iso(more["episode__decision_time"]))[:16],
            hazard=more["task__hazard"],
            head=more["episode__head"],
            hidden=cube.restricted or more["task__split"] not in OPEN_SPLITS or run.kind == Run.Kind.PERSON,
            answer=more["answer"],
            products=more["products"],
        )
        yield published, more["id"]
