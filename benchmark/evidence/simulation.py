"""Turns the simulator's files into cubes."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from django.db import transaction
from django.db.models import Q

from benchmark.contracts.errors import Refusal
from benchmark.evidence.ingestion import Progress, ingest
from benchmark.evidence.models import EventCube
from benchmark.simulator import station_stream
from benchmark.simulator.events import write_files
from benchmark.simulator.plans import FAMILY_PREFIX, MAX_EVENTS, YEARS, Plan, plan_event, plan_stream

MAX_STREAM_DAYS = 1_500


def simulate(name: str, *, events: int, seed: int, progress: Progress | None = None) -> list[EventCube]:
    """One cube an event, all in the group `name`. Repeated with its seed, it adds only what is missing."""
    if not 1 <= events <= MAX_EVENTS:
        raise Refusal(f"--events must be from 1 to {MAX_EVENTS:,}, not {events}")
    return simulate_plans(name, [plan_event(seed, number) for number in range(1, events + 1)], progress)


def simulate_plans(name: str, plans: Sequence[Plan], progress: Progress | None = None) -> list[EventCube]:
    wanted = {f"{name}-{number:03d}": plan for number, plan in enumerate(plans, start=1)}
    _check_names(name, wanted)
    cubes = []
    for cube, plan in wanted.items():
        cubes.append(_make(cube, plan, group=name))
        if progress:
            progress(len(cubes), len(plans))
    return cubes


def simulate_stream(name: str, *, days: int, seed: int, progress: Progress | None = None) -> EventCube:
    """One continuous cube."""
    if not 1 <= days <= MAX_STREAM_DAYS:
        raise Refusal(f"--stream-days must be from 1 to {MAX_STREAM_DAYS:,}, not {days}")
    plan = plan_stream(seed, days)
    _check_names(name, {name: plan})
    return _make(name, plan, progress=progress)


def simulate_stations(name: str, script: station_stream.Script) -> EventCube:
    """One continuous cube of two models and two stations, for testing a memory."""
    family = script.family
    if made := EventCube.objects.filter(name=name).first():
        if made.family != family:
            raise Refusal(f"the cube {name!r} holds other data, or another seed's; choose another --cube")
        return made
    with tempfile.TemporaryDirectory(prefix="wrb-") as folder:
        station_stream.write_tables(script, Path(folder))
        latency = station_stream.REPORT_LATENCY
        return ingest(
            [folder], cube=name, latency=latency, family=family, simulated=True, continuous=True
        ).cube


def _check_names(name: str, wanted: dict[str, Plan]) -> None:
    if not name.strip():
        raise Refusal("the cube name is empty")
    for other in EventCube.objects.filter(Q(name__in=[name, *wanted]) | Q(group=name)):
        plan = wanted.get(other.name)
        later_event = plan is None and name not in wanted and other.group == name
        if not other.family.startswith(FAMILY_PREFIX if later_event else _stem(plan) if plan else "\n"):
            raise Refusal(
                f"the cube {other.name!r} holds other data, or another seed's; choose another --cube"
            )


def _stem(plan: Plan) -> str:
    return plan.family.partition("/")[0]


def _placed(plan: Plan) -> tuple[Plan, str]:
    """The plan and its family's name. It keeps its year unless other weather is already there."""
    families = EventCube.objects.filter(family__startswith=FAMILY_PREFIX, family__contains=f"/{plan.tile}/")
    taken = [family.split("/") for family in families.values_list("family", flat=True)]
    own = [(first, last) for stem, _, first, last in taken if stem == _stem(plan)]
    for years in range(YEARS):
        moved = plan.moved(years)
        *_, first, last = moved.family.split("/")
        free = not any(first <= end and start <= last for *_, start, end in taken)
        if (first, last) in own or (free and not own):
            return moved, moved.family
    raise Refusal("other simulated weather fills this place and season in every year; choose another --seed")


def _make(name: str, plan: Plan, group: str = "", progress: Progress | None = None) -> EventCube:
    if made := EventCube.objects.filter(name=name).first():
        return made
    plan, family = _placed(plan)
    with tempfile.TemporaryDirectory(prefix="wrb-") as folder, transaction.atomic():
        files = list(write_files(plan, Path(folder)))
        stream = plan.hazard is None
        return ingest(files, cube=name, family=family, group=group, continuous=stream, progress=progress).cube
