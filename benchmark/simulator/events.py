"""Simulated weather as all its sources saw it. The plan fixes every value."""

from collections.abc import Iterator
from pathlib import Path

from benchmark.evidence.folders import CubeFolder, from_readings
from benchmark.readers.formats.bundle import write_bundle
from benchmark.readers.reading import Reading, TableReading
from benchmark.simulator import exposure, forecasts, network, remote, surface, texts
from benchmark.simulator.plans import Plan
from benchmark.simulator.sources import table
from benchmark.simulator.weather import Weather

_DAYS_A_FILE = 12


def observe(weather: Weather, days: range) -> Iterator[Reading | TableReading]:
    plan = weather.plan
    if 0 in days:
        yield from exposure.layers(weather)
        yield texts.procedure(weather)
    yield table("stations", [part for day in days for part in surface.stations(weather, day)])
    yield from (remote.daily_analysis(weather, day) for day in days)
    for model in forecasts.NETWORK_MODELS if plan.full_network else forecasts.MODELS:
        if runs := [forecasts.run(weather, model, day) for day in days if day in plan.run_days]:
            yield from (grids for grids, _ in runs)
            yield table(model.name, [part for _, parts in runs for part in parts])
    for day in days:
        if day in plan.radar_days:
            period = remote.radar_period(weather, day)
            yield from remote.radar(weather, period)
            if plan.full_network:
                yield from network.observe(weather, period)
            yield from remote.infrared(weather, period)
            yield remote.lightning(weather, period)
            yield surface.storm_reports(weather, period)
            yield from texts.outlook_texts(weather, day)
            yield from texts.storm_warnings(weather, period)


def write_files(plan: Plan, folder: Path) -> Iterator[Path]:
    """One bundle for an event, and one for every few days of a stream."""
    weather = Weather(plan)
    for first in range(0, plan.days, _DAYS_A_FILE):
        days = range(first, min(first + _DAYS_A_FILE, plan.days))
        write_bundle(path := folder / f"days-{first:04d}.wrb.gz", observe(weather, days))
        yield path


def write_folder(plan: Plan, folder: Path) -> CubeFolder:
    """The same objects as an ingest of `write_files`, as a cube named after its folder."""
    readings = observe(Weather(plan), range(plan.days))
    return from_readings(
        folder, readings, name=folder.name, family=plan.family, continuous=plan.hazard is None
    )
