"""Every list, search and detail page, at a tenth of the planned size and at all of it."""

import re
import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bench.growing import grow_in_two_steps
from bench.measure import scratch_installation

REQUESTS, LIMIT_MS = 20, 300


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

        from tests.support.pages import furnish

        growth, pages = furnish()
        for full in grow_in_two_steps(growth):
            if not full:
                connection.cursor().execute("CREATE DATABASE tenth TEMPLATE wrb STRATEGY file_copy")
        listed = pages()
        databases = [_connect("tenth"), _connect("wrb")]
        for database in databases:
            database.execute(
                "UPDATE runs_storedepisode SET deadline = 'tomorrow'::date + 1 WHERE deadline > '-infinity'"
            )
        _report(listed, *zip(*(_time_page(databases, page) for page in listed), strict=True))
