"""The weather that an evaluation is posed on: a user's files, or simulated events."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from agentrun.evaluation.workers import Workers
from benchmark.contracts.errors import Refusal
from benchmark.evidence import folders
from benchmark.evidence.folders import CubeFolder
from benchmark.readers.options import parse_duration
from benchmark.readers.reading import Box, ReadOptions
from benchmark.simulator.plans import MAX_EVENTS, Plan, plan_event
from benchmark.tasks.selection import Progress


def cube_of_files(
    scratch: Path,
    paths: Sequence[str | Path],
    progress: Progress,
    *,
    source: str | None,
    latency: str | timedelta | None,
    assumed: bool,
    bbox: Sequence[float] | None,
) -> CubeFolder:
    return folders.from_files(
        scratch / "data",
        paths,
        source=source,
        latency=parse_duration(latency) if isinstance(latency, str) else latency,
        assumed=assumed,
        options=ReadOptions(bbox=Box(*bbox) if bbox else None),
        progress=lambda done, total: progress(done, total, "Reading files"),
    )


def simulated_cubes(
    scratch: Path, events: int, seed: int, workers: Workers, progress: Progress
) -> list[CubeFolder]:
    """The events of `wrb simulate` with the same seed."""
    if not 1 <= events <= MAX_EVENTS:
        raise Refusal(f"simulate from 1 to {MAX_EVENTS:,} events, not {events}")

    def write(job: tuple[str, Plan]) -> CubeFolder:
        from benchmark.simulator.events import write_folder

        name, plan = job
        return write_folder(plan, scratch / name)

    cubes: list[CubeFolder] = []
    jobs = [(f"event-{number:03d}", plan_event(seed, number)) for number in range(1, events + 1)]
    progress(0, events, "Simulating")
    for cube in workers.map(write, jobs):
        cubes.append(cube)
        progress(len(cubes), events, "Simulating")
    return cubes
