"""Builds conus-1 at two sizes from the loopback archive of SIMULATED storms: time, memory, and what is kept."""

from contextlib import closing

from bench.commands import measured
from tests.support.stack import Stack
from tests.support.storm_archive import StormArchive

SIZES = (2, 8)


def main() -> None:
    with closing(StormArchive.of_suite(max(SIZES))) as storms:
        for events in SIZES:
            with closing(Stack(**storms.environment)) as stack:
                measured(
                    stack, f"{events} events", "suite", "get", "conus-1", "--events", events, "--workers", 1
                )
                kept = sum(
                    path.stat().st_size for path in (stack.home / "suites").rglob("*") if path.is_file()
                )
                print(f"   keeps {kept / events / 1e6:.1f} MB an event", flush=True)
