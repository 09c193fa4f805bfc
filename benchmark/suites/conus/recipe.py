"""What conus-1 is, and how its events become a suite."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchmark.archives.sizes import size_of
from benchmark.contracts.errors import Refusal
from benchmark.evidence.folders import CubeFolder
from benchmark.suites.conus.lock import lock_lines, read_event
from benchmark.suites.conus.slots import DEFAULT_EVENTS, Slot, slots
from benchmark.suites.suite import Build, Contents, Recipe
from benchmark.tasks.posed import PosedTask

if TYPE_CHECKING:
    from benchmark.suites.conus.events import Event

LOCK = "conus-1.lock"
_AT_ONCE = 32


class Conus1(Recipe):
    name = "conus-1"
    summary = (
        "US events seen by radar, satellite, lightning, airports, two models and the weather service's texts."
    )
    limits = (
        "The live archives have not been tried: this recipe has run only against a simulated archive on loopback.",
        "The truth is public, so the test split is hidden on trust, and a language model may have read some of it.",
        "Half of the events were chosen for a warning in force, so its scores are not those of an average day.",
        "T2 asks for temperature and wind, not rain.",
        "Injected faults, bulletins, notices and T0's questions are the benchmark's own.",
    )
    credits = (
        "MRMS, HRRR, GEFS, GOES ABI and GLM: NOAA's Open Data Dissemination. US government work, public domain.",
        "Airport reports and National Weather Service texts: through the Iowa Environmental Mesonet. Public domain.",
    )
    has_events = True

    def plan(self, events: int) -> list[dict[str, Any]]:
        """What each slot would download, with no network."""
        return [
            {
                **slot.model_dump(mode="json"),
                "sample": slot.sample,
                "sources": [request.source for request in requests],
                **size_of(requests)._asdict(),
            }
            for slot in slots(events)
            for requests in [slot.requests(slot.times[0])]
        ]

    def contents(self, build: Build) -> Contents:
        starts = lock_lines(build.lock) if build.lock else []
        if starts and build.events > len(starts):
            raise Refusal(f"the lock has {len(starts)} events, not {build.events}")
        wanted = slots(build.events or len(starts) or DEFAULT_EVENTS)
        jobs = [(slot, starts[slot.number - 1] if starts else 0) for slot in wanted]
        one_event = partial(_event, build.folder, dict(build.archives), build.lock)
        cubes: list[CubeFolder] = []
        tasks: list[PosedTask] = []
        gaps = {}
        written = build.folder.parent / f"{LOCK}.partial"
        with written.open("w", encoding="utf-8") as lock:
            for first in range(0, len(jobs), _AT_ONCE):
                build.progress(first, len(jobs), "Building conus-1")
                for event in build.mapper(one_event, jobs[first : first + _AT_ONCE]):
                    cubes.append(event.cube)
                    tasks += event.tasks
                    gaps[event.cube.name] = len(event.locked.gaps)
                    lock.write(event.locked.model_dump_json() + "\n")
                    build.progress(len(cubes), len(jobs), "Building conus-1")
        if not tasks:
            raise Refusal(f"no event gave a task; {written} lists what the archives lacked")
        written.replace(written.with_name(LOCK))
        return Contents(
            cubes, tasks, [cube.content for cube in cubes], {name: n for name, n in gaps.items() if n}
        )


def _event(folder: Path, archives: dict[str, str], lock: Path | None, job: tuple[Slot, int]) -> "Event":
    from benchmark.suites.conus.events import build_event

    return build_event(job[0], folder, archives, read_event(lock, job[1]) if lock else None)
