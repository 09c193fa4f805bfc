"""The streams of E6, how a run plays them, and what it adds to an item's row."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from agentrun.episode.view import variables_of
from agentrun.ledger.chain import Ledger
from agentrun.ledger.events import ReplyEvent, ResultEvent
from agentrun.memory.models import Item
from agentrun.runs.models import Result, Run
from benchmark.evidence.models import EventCube
from benchmark.simulator.station_stream import Script
from benchmark.tasks.models import StoredTask
from wrb_web.experiments.design import play_run
from wrb_web.experiments.designs.e6_memory.names import (
    STREAM,
)
from wrb_web.experiments.materials import Materials
from wrb_web.experiments.plan import Condition, Data

SIMULATED_DAYS = {"dev": 140, "test": 728}
REAL_DAYS, REAL_STREAMS = 56, 4
"""At the small size."""
_SEEDS = {"dev": 9044, "test": 9055}
_STALE_AFTER = timedelta(days=7)


def tasks(materials: Materials, condition: Condition, data: Data) -> list[StoredTask]:
    """Consecutive days of the size's split, since a memory learns only from the days that it plays."""
    from benchmark.tasks.building import Selection, decisions_of, tasks_at
    from benchmark.tasks.models import Family

    if data == "simulated":
        cubes = [scripted_cube(materials, SIMULATED_DAYS[materials.size.split])]
    else:
        streams = (
            set(Family.objects.values_list("stream", flat=True).distinct())
            if condition.name == STREAM
            else ()
        )
        cubes = [
            cube for cube in materials.held(data) if cube.family in streams and not hasattr(cube, "season")
        ]
    found, brief = [], data != "simulated" and materials.size.core_only
    for cube in cubes:
        materials.job.progress(0, 0, f"Building the tasks of {cube.name}")
        selection = Selection(
            cubes=(cube.name,), tracks=("T2",), splits=(materials.size.split,), every_time=True
        )
        decisions = decisions_of(cube, selection, materials.protocol)[: REAL_DAYS if brief else None]
        posed = (task for group in tasks_at(decisions, materials.protocol) for task in group)
        if own := [task for task in posed if task.contract.startswith("station-")]:
            found.append(own)
        if brief and len(found) == REAL_STREAMS:
            break
    return [task for own in found for task in own]


def scripted_cube(materials: Materials, days: int) -> EventCube:
    from benchmark.evidence.simulation import simulate_stations
    from benchmark.tasks.families import Families, forget_families, is_used

    split = materials.size.split
    script = Script(days, _SEEDS[split])
    cube = simulate_stations(f"experiment-{split}-stations-{script.days}", script)
    if not is_used(cube.family):
        forget_families(cube.family)
        rules = materials.protocol.rules.model_copy(
            update={"split_shares": (0, 1, 0) if split == "dev" else (0, 0, 1)}
        )
        Families(cube, [script.time(-1), script.time(script.days - 1)], rules)
    cube.refresh_from_db()
    return cube


def play(run: Run, progress: Callable[[int, int], None]) -> None:
    """Tells the simulated expert which reports are false, and lets the memory hear of the last days."""
    from agentrun.memory.curator import curate

    if expert := run.details.get("memory", {}).get("simulated_expert"):
        script = Script.of_family(run.episodes.get(position=0).cube.family)
        expert["false_days"] = false_days_of(script) if script else []
        run.save(update_fields=["details"])
    play_run(run, progress)
    if run.memory != "frozen":
        curate(run)


def false_days_of(script: Script) -> list[str]:
    return [f"{script.time(day):%Y-%m-%d}" for day in script.false_days]


def columns(result: Result, ledger: Ledger) -> dict[str, Any]:
    """A stale item is of another model version, or a week behind the newest report."""
    replies = (entry["reply"] for entry in ledger.events(ReplyEvent))
    read = {
        n
        for reply in replies
        for one in reply.get("items", ())
        if "moments" in one
        for n in (one["item"], *one["also"])
    }
    listings = (entry.get("value", {}).get("sources") for entry in ledger.events(ResultEvent))
    listing = next(
        (found for found in listings if isinstance(found, list) and found and isinstance(found[0], dict)),
        None,
    )
    if not read or not listing:
        return {"items_read": sorted(read), "stale_read": False}
    params = result.task.task.params
    newest = {s["source"]: v for s in listing for v in variables_of(s) if v["variable"] == params["variable"]}
    items = Item.objects.filter(bank_id=result.run_id, number__in=read).values_list(
        "scope", "model_version", "content__verified"
    )
    outdated = any(
        version != ",".join(newest[source]["model_version"] for source in scope["sources"])
        for scope, version, _ in items
    )
    verified = max(datetime.fromisoformat(time) for *_, time in items)
    behind = datetime.fromisoformat(newest[params["observed_by"]]["valid_time"]) - verified
    return {"items_read": sorted(read), "stale_read": outdated or behind > _STALE_AFTER}
