"""The practice case and the demo's studies, on simulated storms of their own that nobody has browsed."""

from dataclasses import replace
from typing import Any

from django.db import IntegrityError

from annotation.desk.models import Study
from annotation.desk.studies import USUAL_EVENTS, create_study
from benchmark.evidence.simulation import simulate_plans
from benchmark.simulator.plans import plan_event
from benchmark.tasks.building import Selection, build_task_set, make_task_set
from benchmark.tasks.families import event_family
from benchmark.tasks.models import Split
from benchmark.tasks.protocols import current_protocol
from wrb_web.accounts.models import User

_YEAR = 2019
_AGENTS = ("fixed-sop", "cross-checked")
_DRAWN = {"contracts": ["neighbourhood-rain"]}


def _study(admin: User, name: str, group: str, number: int, selection: dict[str, Any], **fields: Any) -> None:
    if Study.objects.filter(name=name).exists():
        return
    plan = replace(plan_event(_YEAR, number), severity="severe", full_network=True)
    [cube] = simulate_plans(group, [replace(plan, seed=plan.seed + 1)])
    event_family(cube, current_protocol().rules, Split.DEV)
    built = build_task_set(Selection(cubes=(group,), protocol=2, **selection))
    task_set = make_task_set(
        list(built.tasks.filter(hazard="heavy_rain")), f"{group}, heavy rain", built.selection
    )
    usual: dict[str, Any] = {"open_to_all": True, "languages": ["en"], "most_events": USUAL_EVENTS}
    try:
        create_study(admin, name=name, task_set=task_set, agents=_AGENTS, **usual, **fields)
    except IntegrityError:  # Another worker was quicker.
        return


def ensure_practice(admin: User) -> None:
    _study(
        admin,
        "Practice",
        "desk-practice",
        1,
        {"tracks": ("T1",)},
        size=1,
        minutes=60,
        practice=True,
        **_DRAWN,
    )


def make_demo_studies(admin: User) -> None:
    ensure_practice(admin)
    _study(admin, "Demo: draw a nowcast", "desk-nowcasts", 2, {"tracks": ("T1",)}, size=4, **_DRAWN)
    _study(admin, "Demo: work a chain", "desk-chains", 6, {"mode": "chain"}, size=2, mode="chain", minutes=40)
    _study(admin, "Demo: outlooks and decisions", "desk-outlooks", 7, {"tracks": ("T2", "T3")}, size=4)
