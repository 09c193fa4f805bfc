"""Loads generated records for the benchmarks of size."""

import time
from collections.abc import Iterator
from typing import Any

# For a quick load, and so that the one server process that is timed does all the work.
_SETTINGS = ("fsync = off", "max_wal_size = '8GB'", "autovacuum = off", "max_parallel_workers_per_gather = 0")


def grow_in_two_steps(growth: Any) -> Iterator[bool]:
    """To a tenth of the planned size, then to all of it. Yields whether it is all."""
    from django.db import connection

    from agentrun.runs.models import StoredEpisode
    from tests.support.size import PLANNED_CUBES

    for setting in _SETTINGS:
        connection.cursor().execute(f"ALTER SYSTEM SET {setting}")
    connection.cursor().execute("SELECT pg_reload_conf()")
    for cubes in (PLANNED_CUBES // 10, PLANNED_CUBES):
        started = time.perf_counter()
        growth.grow_to(cubes)
        connection.cursor().execute("VACUUM ANALYZE")
        episodes = StoredEpisode.objects.filter(run__in=growth.runs + growth.chain_runs).count()
        seconds = time.perf_counter() - started
        print(f"{cubes:,} cubes and {episodes:,} episodes, loaded in {seconds:.0f} s", flush=True)
        yield cubes == PLANNED_CUBES
