"""Every experiment at the small size, with real cases beside the simulated events, and then the gates.

WRB_BENCH_REPORTS names a folder in which to keep the reports.
"""

import io
import os
import time
from collections.abc import Iterable

from bench.measure import real_data, scratch_installation
from bench.short_term import wrb

STATIONS = ("uw_temperature", "frankfurt_precipitation")
RADAR = "mch_20150515"


def ingest() -> None:
    from benchmark.contracts.protocol import Protocol
    from benchmark.evidence.models import EventCube
    from benchmark.tasks.families import event_family
    from benchmark.tasks.models import Split

    cases = real_data() / "cases"
    for case in STATIONS:
        for name, latency in (("forecasts.csv.gz", "7h"), ("observations.csv.gz", "1h")):
            wrb("ingest", cases / case / name, "--cube", case, "--latency", latency)
    wrb("ingest", cases / RADAR, "--cube", RADAR, "--latency", "5min")
    # No radar case is drawn into dev. This one is drawn into train, which the small size does not fit on.
    event_family(EventCube.objects.get(name=RADAR), Protocol(), Split.DEV)


def measure(names: Iterable[str]) -> None:
    from django.core.management import call_command

    folder = os.environ.get("WRB_BENCH_REPORTS")
    for name in names:
        started, used = time.perf_counter(), time.process_time()
        options = ("--cube", *STATIONS, RADAR, *(("--out", folder) if folder else ()))
        call_command("experiment", name, *options, stderr=io.StringIO())
        print(
            f"{name}: {time.perf_counter() - started:.0f} s ({time.process_time() - used:.0f} s of CPU)\n",
            flush=True,
        )


def print_tables() -> None:
    """As docs/experiments.md holds them."""
    from wrb_web.accounts.services import first_admin
    from wrb_web.experiments.findings import Summary
    from wrb_web.experiments.gates import JUDGED, Evidence
    from wrb_web.experiments.models import Experiment
    from wrb_web.experiments.plan import DATA_TITLES

    def table(title: str, *rows: tuple[object, ...]) -> None:
        lines = [f"| {' | '.join(map(str, row))} |" for row in rows]
        print(f"### {title}\n", lines[0], "|---" * len(rows[0]) + "|", *lines[1:], "", sep="\n")

    evidence = Evidence(first_admin())
    gates = [
        (f"{v.gate} {v.title}", v.data.capitalize(), f"`{v.status}`", v.tally.removeprefix("Checks: "))
        for v in evidence.gates()
    ]
    table("Gates", ("Gate", "Data", "Status", "Checks"), *gates)
    newest = Experiment.objects.filter(state="finished").order_by("design", "-created_at").distinct("design")
    for data in JUDGED:
        rows = [
            (experiment.design, panel.families, " ".join(summary.text for summary in panel.only(Summary)))
            for experiment in newest
            for panel in experiment.findings.panels
            if panel.data == data
        ]
        table(DATA_TITLES[data], ("", "Families", "Findings, with 95% intervals"), *rows)
    minutes = [
        (
            row.place.capitalize(),
            row.data,
            "simulated" if found.simulated_expert else "people",
            f"{found.value} {found.unit}",
        )
        for row in evidence.minutes()
        if (found := row.found) and row.data in JUDGED
    ]
    table("An expert's minute", ("Place", "Data", "Expert", "A minute buys"), *minutes)


def main() -> None:
    with scratch_installation():
        from wrb_web.experiments.design import all_designs

        ingest()
        measure(all_designs())
        print_tables()
