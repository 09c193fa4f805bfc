"""fixed-sop on all dates of the station cases: its CRPS, and how long the run takes."""

import io
import json
import time

from bench.measure import real_data, scratch_installation

CASES = (
    "uw_temperature",
    "uw_precipitation",
    "nordic_wind",
    "innsbruck",
    "frankfurt_precipitation",
    "magdeburg_temperature",
)


def wrb(name: str, *arguments: object) -> dict:
    from django.core.management import call_command

    output = io.StringIO()
    call_command(name, *map(str, arguments), "--json", stdout=output, stderr=io.StringIO())
    return json.loads(output.getvalue())


def main() -> None:
    cases = real_data() / "cases"
    with scratch_installation():
        for case in CASES:
            assumed = ["--assumed"] if case == "innsbruck" else []
            wrb("ingest", cases / case / "forecasts.csv.gz", "--cube", case, "--latency", "7h", *assumed)
            wrb("ingest", cases / case / "observations.csv.gz", "--cube", case, "--latency", "1h")
            started, used = time.perf_counter(), time.process_time()
            run = wrb("run", "--agent", "fixed-sop", "--cube", case, "--track", "T2", "--all")
            took = f"{time.perf_counter() - started:.0f} s ({time.process_time() - used:.0f} s of CPU)"
            print(f"{case}: {run['episodes']} episodes in {took}", flush=True)
            for row in run["tracks"]["T2"]["metrics"]:
                if row["name"] == "crps" and "lead_minutes" in row:
                    print(
                        f"  CRPS of {row['variable']} at {row['lead_minutes'] / 60:g} h: {row['value']:.3f}"
                    )
