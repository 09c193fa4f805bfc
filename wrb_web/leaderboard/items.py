"""Turns stored runs into the entries, items and data card of a version."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from agentrun.runs.models import Run
from annotation.gold.item_adjustments import adjuster
from benchmark.contracts.base import canonical_json, digest, iso
from benchmark.evidence.models import EventCube
from benchmark.labels.rules.places import region_of
from benchmark.ranking.boards import Json
from benchmark.ranking.bundle import group_of
from benchmark.ranking.standing import COSTS
from benchmark.tasks.models import OPEN_SPLITS, Footprint
from wrb_web.leaderboard.item_file import ItemFile

PEOPLE = "Human baseline"
_US_LONGITUDES = (-170, -60)
_SAMPLES = {"challenge-visible": "challenge"}
_FIELDS = (
    "track",
    "contract",
    "outcome",
    "utility",
    "floor",
    "oracle",
    "violations",
    "metrics",
    "answer",
    "products",
    "position",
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
    tier = "partner" if cube.partner_groups.exists() else "international" if abroad else "core"
    axes = {"data": "simulated" if cube.simulated else "real", "tier": tier}
    return CubeFacts(
        {**axes, "availability": "assumed" if "assumed" in bases else "known"}, region, bases, cube.restricted
    )


def entry_of(run: Run) -> tuple[str, Json]:
    """An outside agent goes by its owner too, so that nobody takes another's name."""
    name = PEOPLE if run.kind == Run.Kind.PERSON else run.agent + (f" ({run.model})" if run.model else "")
    name += f" by {run.owner.username}" if run.kind == Run.Kind.OUTSIDE else ""
    unranked = run.unranked
    if run.task_set and run.task_set.sample == "diagnostic":
        unranked = "Its sample was chosen by outcome"
    name += " (unranked)" if unranked else ""
    details = {"person": run.kind == Run.Kind.PERSON, "self_reported": run.kind == Run.Kind.OUTSIDE}
    return name, {**details, "unranked": unranked, "system": run.details.get("system")}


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
        self.entries: dict[str, Json] = {}
        self._tasks: dict[str, _Carded] = {}
        self._withheld: dict[tuple[str, ...], Json] = {}

    def add(self, item: Json, entry: Json) -> None:
        self.entries.setdefault(item["entry"], entry)
        # A person's item is hidden even where its task is open.
        if (known := self._tasks.get(item["task"])) is None or (known.hidden and not item["hidden"]):
            texts = (sys.intern(item[key]) for key in _Carded._fields[:-1])
            self._tasks[item["task"]] = _Carded._make((*texts, item["hidden"]))
        if item["hidden"]:
            self._withhold_metrics(item)
        self.items.add(item)

    def _withhold_metrics(self, item: Json) -> None:
        group = self._withheld.setdefault(
            group_of(item),
            {key: item[key] for key in ("entry", "track", "board")} | {"metrics": defaultdict(Counter)},
        )
        for metric in item["metrics"]:
            group["metrics"][metric["family"], tuple(sorted(metric["labels"].items()))].update(metric["sums"])
        item["metrics"] = []

    @property
    def pooled(self) -> list[Json]:
        """The metric sums of hidden items. One task's own would tell its outcome."""
        return [
            {
                **group,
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
    add_ratings = adjuster(runs)
    with closing(public.items), closing(partner.items):
        for run, entry, item in _first_items(runs, cubes):
            result = item.pop("result")
            add_ratings(item, result, run)
            (partner if item["board"]["tier"] == "partner" else public).add(item, entry)
    return public, partner


def _first_items(runs: Sequence[Run], cubes: dict[str, CubeFacts]) -> Iterator[tuple[Run, Json, Json]]:
    """Of several results for one task in one setting, an entry's first counts. Every person's counts."""
    plans = []
    for run in sorted(runs, key=lambda run: run.created_at):
        (name, entry), setting = entry_of(run), _setting(run)
        plans.append((run, name, entry, setting, (name, canonical_json(setting), entry["person"] and run.pk)))
    runs_left = Counter(attempt for *_, attempt in plans)
    seen: dict[tuple[Any, ...], set[tuple[str, int]]] = defaultdict(set)
    for run, name, entry, setting, attempt in plans:
        runs_left[attempt] -= 1
        done = seen[attempt] if runs_left[attempt] else seen.pop(attempt, set())
        for item in _items(run, name, setting, cubes):
            if (posed := (item["task"], item["repeat"])) not in done:
                done.add(posed)
                yield run, entry, item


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


def _items(run: Run, name: str, setting: dict[str, str], cubes: dict[str, CubeFacts]) -> Iterator[Json]:
    assert run.task_set
    of_episode = ("cube_id", "repeat", "head", "decision_time", *COSTS)
    columns = (
        *_FIELDS,
        "id",
        "task_id",
        "family_id",
        "episode_id",
        "task__split",
        "task__hazard",
        *(f"episode__{n}" for n in of_episode),
    )
    for row in run.results.order_by("episode__position", "position").values(*columns).iterator(500):
        cube = cubes[str(row["episode__cube_id"])]
        yield {
            **{key: row[key] for key in _FIELDS},
            **{key: str(row[f"{key}_id"]) for key in ("task", "family", "episode")},
            "result": row["id"],
            "entry": name,
            "run": str(run.pk),
            "board": {**cube.axes, **setting},
            "cube": str(row["episode__cube_id"]),
            "case": digest(row["episode__cube_id"], iso(row["episode__decision_time"]))[:16],
            "hazard": row["task__hazard"],
            "repeat": row["episode__repeat"],
            "head": row["episode__head"],
            "weight": run.task_set.weights.get(str(row["task_id"]), 1.0),
            "costs": {cost: row[f"episode__{cost}"] for cost in COSTS},
            "hidden": cube.restricted or row["task__split"] not in OPEN_SPLITS or run.kind == Run.Kind.PERSON,
        }
