"""Turns stored runs into the entries, items and data card of a version."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from agentrun.runs.models import Run
from benchmark.contracts.base import digest, iso
from benchmark.evidence.models import EventCube
from benchmark.labels.rules.places import region_of
from benchmark.ranking.boards import COSTS, Json
from benchmark.ranking.bundle import group_of, seal_of
from benchmark.tasks.models import OPEN_SPLITS, Footprint
from wrb_web.discovery import app_modules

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
    unranked = run.details.get("unranked", "")
    if run.task_set and run.task_set.sample == "diagnostic":
        unranked = "Its sample was chosen by outcome"
    name += " (unranked)" if unranked else ""
    details = {"person": run.kind == Run.Kind.PERSON, "self_reported": run.kind == Run.Kind.OUTSIDE}
    return name, {**details, "unranked": unranked, "system": run.details.get("system")}


@dataclass
class Gathered:
    entries: dict[str, Json] = field(default_factory=dict)
    items: list[Json] = field(default_factory=list)
    pooled: list[Json] = field(default_factory=list)
    """The metric sums of hidden items. One task's own would tell its outcome."""
    card: Json = field(default_factory=dict)


def gather(runs: Sequence[Run]) -> tuple[Gathered, Gathered]:
    """What may be public, and what rests on Partner data. Of several results for one task, an entry's first counts."""
    cubes = {
        cube.pk: cube_facts(cube) for cube in EventCube.objects.filter(episodes__run__in=runs).distinct()
    }
    public, partner = Gathered(), Gathered()
    # Stored results never change, so an app adds later ratings with `adjuster` in its item_adjustments.py.
    adjusters = [module.adjuster(runs) for module in app_modules("item_adjustments")]
    seen: set[tuple[Any, ...]] = set()
    for run in sorted(runs, key=lambda run: run.created_at):
        name, entry = entry_of(run)
        for item in _items(run, name, cubes):
            result = item.pop("result")
            for adjust in adjusters:
                adjust(item, result, run)
            key = (*group_of(item), item["task"], item["repeat"], run.pk if entry["person"] else None)
            if key not in seen:
                seen.add(key)
                side = partner if item["board"]["tier"] == "partner" else public
                side.entries.setdefault(name, entry)
                side.items.append(item)
    for side in (public, partner):
        side.card = _card(side.items, {str(pk): facts for pk, facts in cubes.items()})
        side.pooled = _withhold_metrics(side.items)
        for item in side.items:
            item["seal"] = seal_of(item)
    return public, partner


def _items(run: Run, name: str, cubes: dict[Any, CubeFacts]) -> Iterator[Json]:
    assert run.task_set
    untraced = run.details.get("model_class") == "open" or run.results.filter(traced=False).exists()
    setting = {
        "sample": _SAMPLES.get(run.task_set.sample, run.task_set.sample),
        **{
            "mode": run.mode,
            "budget": run.budget,
            "memory": run.memory,
            "model": "open" if untraced else "fixed",
        },
        "fault": f"{run.fault} at {run.severity:g}" if run.fault else "none",
        **({"tier": "frontier"} if run.details.get("frontier") else {}),
    }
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
    for row in run.results.order_by("episode__position", "position").values(*columns).iterator(2000):
        cube = cubes[row["episode__cube_id"]]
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


def _withhold_metrics(items: Sequence[Json]) -> list[Json]:
    groups: dict[tuple[str, ...], Json] = {}
    for item in items:
        if not item["hidden"]:
            continue
        group = groups.setdefault(
            group_of(item),
            {key: item[key] for key in ("entry", "track", "board")} | {"sums": defaultdict(Counter)},
        )
        for metric in item["metrics"]:
            group["sums"][metric["family"], tuple(sorted(metric["labels"].items()))].update(metric["sums"])
        item["metrics"] = []
    for group in groups.values():
        sums = group.pop("sums").items()
        group["metrics"] = [
            {"family": family, "labels": dict(labels), "sums": dict(total)}
            for (family, labels), total in sums
        ]
    return list(groups.values())


def _card(items: Sequence[Json], cubes: dict[str, CubeFacts]) -> Json:
    tasks = list({item["task"]: item for item in items}.values())
    return {
        "families": len({task["family"] for task in tasks}),
        "decision_times": len({task["case"] for task in tasks}),
        "tasks": len(tasks),
        "hidden_tasks": sum(task["hidden"] for task in tasks),
        "by": {
            "data": Counter(task["board"]["data"] for task in tasks),
            "track": Counter(task["track"] for task in tasks),
            "hazard": Counter(task["hazard"] for task in tasks),
            "region": Counter(cubes[task["cube"]].region for task in tasks),
            "basis of availability": Counter(" and ".join(cubes[task["cube"]].bases) for task in tasks),
        },
    }
