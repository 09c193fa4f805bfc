"""Every list, search and detail page, and a worker's memory, at a tenth of the planned size and at all of it."""

import re
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bench.measure import scratch_installation

REQUESTS, LIMIT_MS = 20, 300
WORK = """
from bench.size import work_as_a_worker
work_as_a_worker({!r}, {!r})
"""


class Timing(NamedTuple):
    """In milliseconds."""

    first: float
    tail: float
    cpu: float
    """The median, of this process and the database together."""
    queries: int


def _connect(name: str) -> Any:
    """A connection as Django makes them, which `_visit` lends back to it."""
    from django.db import connection

    connection.settings_dict["NAME"], connection.connection = name, None
    connection.ensure_connection()
    return connection.connection


def _visit(database: Any, client: Any, address: str) -> tuple[float, float]:
    from django.db import connection

    def clocks() -> tuple[float, float]:
        server = Path(f"/proc/{database.info.backend_pid}/schedstat").read_text().split()[0]
        return 1e3 * time.perf_counter(), 1e3 * time.process_time() + int(server) / 1e6

    connection.connection = database
    wall, cpu = clocks()
    assert client.get(address).status_code == 200, address
    return (now := clocks())[0] - wall, now[1] - cpu


def _time_page(databases: list[Any], page: tuple[Any, str]) -> list[Timing]:
    """The sizes take turns, so that a change in the machine's speed falls on both."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from tests.support.pages import run_queued_jobs

    warmed = []
    for database in databases:
        first, _ = _visit(database, *page)
        run_queued_jobs()
        with CaptureQueriesContext(connection) as queries:
            _visit(database, *page)
        warmed.append((first, len(queries)))
    rounds = [[_visit(database, *page) for database in databases] for _ in range(REQUESTS)]
    timings = []
    for (first, count), visits in zip(warmed, zip(*rounds, strict=True), strict=True):
        walls, cpus = zip(*visits, strict=True)
        tail = statistics.quantiles(walls, n=20, method="inclusive")[-1]
        timings.append(Timing(first, tail, statistics.median(cpus), count))
    return timings


def work_as_a_worker(large_id: str, real_id: str) -> None:
    """Prints the peak of memory after each kind of work, in a process that has done nothing else."""
    from django.db import transaction

    from agentrun.runs import services
    from agentrun.runs.models import Run
    from agentrun.runs.playing import play_batch

    def peak() -> int:
        status = Path("/proc/self/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) // 1024

    large, real = Run.objects.get(pk=large_id), Run.objects.get(pk=real_id)
    with transaction.atomic():
        runs = [
            services.create_run(real.owner, services.RunSettings(agent="fixed-sop", repeats=n), one.task_set)
            for one, n in ((real, 2), (large, 1))
        ]
        services.plan_episodes(runs[0])
        play_batch(runs[0], 0, runs[0].planned, lambda *_: None)
        peaks = [f"playing {peak()}"]
        services.plan_episodes(runs[1])
        peaks.append(f"laying out a run of every task {peak()}")
        services.summarise_run(large)
        print(", ".join([*peaks, f"summarising one {peak()}"]))
        transaction.set_rollback(True)


def _report(pages: list[tuple[Any, str]], tenth: Sequence[Timing], full: Sequence[Timing]) -> None:
    print(f"\n{'In ms':<62}{'CPU: tenth':>11}{'all':>6}{'ratio':>7}{'p95':>6}{'first':>7}{'queries':>9}")
    for (_, address), small, large in zip(pages, tenth, full, strict=True):
        name = re.sub("[0-9a-f-]{36}", "ID", address)
        marks = " SLOW" * (large.tail >= LIMIT_MS) + " GROWS" * (large.cpu > 2 * small.cpu)
        print(
            f"{name:<62}{small.cpu:>11.1f}{large.cpu:>6.1f}{large.cpu / small.cpu:>7.2f}{large.tail:>6.0f}"
            f"{large.first:>7.0f}{small.queries:>6}{large.queries:>3}{marks}"
        )
    ratios = [large.cpu / small.cpu for small, large in zip(tenth, full, strict=True)]
    print(
        f"{len(pages)} pages at full size: the slowest 95th percentile is {max(t.tail for t in full):.0f} ms, and "
        f"{sum(t.tail >= LIMIT_MS for t in full)} reach {LIMIT_MS} ms. CPU time grows by a median of "
        f"{statistics.median(ratios):.2f} and at most {max(ratios):.2f} times; "
        f"{sum(r > 2 for r in ratios)} more than double."
    )


def main() -> None:
    with scratch_installation():
        from django.db import connection

        from agentrun.runs.models import StoredEpisode
        from tests.support.pages import furnish
        from tests.support.size import PLANNED_CUBES

        execute = connection.cursor().execute
        # For a quick load, and so that the one server process that is timed does all the work.
        for setting in (
            "fsync = off",
            "max_wal_size = '8GB'",
            "autovacuum = off",
            "max_parallel_workers_per_gather = 0",
        ):
            execute(f"ALTER SYSTEM SET {setting}")
        execute("SELECT pg_reload_conf()")
        growth, pages = furnish()
        for cubes in (PLANNED_CUBES // 10, PLANNED_CUBES):
            started = time.perf_counter()
            growth.grow_to(cubes)
            connection.cursor().execute("VACUUM ANALYZE")
            episodes = StoredEpisode.objects.filter(run__in=growth.runs + growth.chain_runs).count()
            print(
                f"{cubes:,} cubes and {episodes:,} episodes, loaded in {time.perf_counter() - started:.0f} s",
                flush=True,
            )
            if cubes < PLANNED_CUBES:
                execute("CREATE DATABASE tenth TEMPLATE wrb STRATEGY file_copy")
            script = WORK.format(str(growth.runs[0].pk), str(growth.run.pk))
            peaks = subprocess.check_output(
                [sys.executable, "-m", "wrb_web", "shell", "-v0", "-c", script], text=True
            )
            print(f"A worker's peak memory in MB, after {peaks.strip()}", flush=True)
        listed = pages()
        databases = [_connect("tenth"), _connect("wrb")]
        for database in databases:
            database.execute(
                "UPDATE runs_storedepisode SET deadline = 'tomorrow'::date + 1 WHERE deadline > '-infinity'"
            )
        _report(listed, *zip(*(_time_page(databases, page) for page in listed), strict=True))
