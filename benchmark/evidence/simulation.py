"""Turns the simulator's files into cubes."""

import tempfile
from pathlib import Path

from django.db import transaction
from django.db.models import Q

from benchmark.contracts.errors import Refusal
from benchmark.evidence.ingestion import Progress, ingest
from benchmark.evidence.models import EventCube
from benchmark.simulator.events import VERSION, write_event

MAX_EVENTS = 10_000


def simulate(name: str, *, events: int, seed: int, progress: Progress | None = None) -> list[EventCube]:
    """One cube an event, all in the group `name`. Repeated with its seed, it adds only what is missing."""
    if not 1 <= events <= MAX_EVENTS:
        raise Refusal(f"--events must be from 1 to {MAX_EVENTS:,}, not {events}")
    if not name.strip():
        raise Refusal("the cube name is empty")
    families = f"simulated-v{VERSION}-seed{seed}-"
    names = [f"{name}-{number:03d}" for number in range(1, events + 1)]
    namesakes = EventCube.objects.filter(Q(name__in=[name, *names]) | Q(group=name))
    if other := namesakes.exclude(group=name, family__startswith=families).first():
        raise Refusal(f"the cube {other.name!r} holds other data, or another seed's; choose another --cube")
    cubes = []
    for number, cube in enumerate(names, start=1):
        with tempfile.TemporaryDirectory(prefix="wrb-") as folder, transaction.atomic():
            for file in write_event(Path(folder), seed=seed, number=number):
                family = f"{families}{number}"
                result = ingest([file.path], cube=cube, latency=file.latency, family=family, group=name)
        cubes.append(result.cube)
        if progress:
            progress(number, events)
    return cubes
