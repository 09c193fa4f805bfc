"""A year of station forecasts: reading it, beside pandas' bare read, and ingesting it."""

from datetime import timedelta

from bench.measure import cpu_seconds, real_data, report, scratch_installation, wall_seconds


def main() -> None:
    import pandas as pd

    from benchmark.readers.registry import read

    case = real_data() / "cases/nws_city_temperature"
    forecasts = case / "forecasts.csv.gz"
    list(read(case / "observations.csv.gz"))
    bare = cpu_seconds(lambda: pd.read_csv(forecasts, parse_dates=["issue_time", "valid_time"]), 3)
    report(
        "Reading and checking the forecasts", cpu_seconds(lambda: list(read(forecasts)), 3), "pandas", bare
    )
    with scratch_installation():
        from benchmark.evidence.ingestion import ingest

        seconds = wall_seconds(lambda: ingest([case], cube="year", latency=timedelta(hours=1)))
        report("Ingest of the year's forecasts and observations (target: 30 s)", seconds)
