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
        took = f"{time.perf_counter() - started:.0f} s ({time.process_time() - used:.0f} s of CPU)"
        print(
            f"{name}: {took}, at a load of {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores\n", flush=True
        )


def main() -> None:
    with scratch_installation():
        from django.core.management import call_command

        from wrb_web.experiments.design import all_designs

        ingest()
        measure(all_designs())
        call_command("gates")
