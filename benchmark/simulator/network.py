"""The further nowcast sources of the full network. Each errs in its own way, so each is worth something."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

import cv2
import numpy as np

from benchmark.readers.reading import Reading, TableReading
from benchmark.simulator.remote import FRAME_MINUTES, FRAMES, Period
from benchmark.simulator.sources import frame, naive, table
from benchmark.simulator.weather import Weather

GAUGES = 16
_COARSENING = 2
_RUN_HOURS = (18, 19, 20, 21)
_RUN_STEPS, _RUN_STEP_MINUTES = 24, 10
_TIP_MM = 0.2


def observe(weather: Weather, period: Period) -> Iterator[Reading | TableReading]:
    yield from _regional_radar(weather, period)
    yield from _rapid_model(weather, period)
    yield _gauges(weather, period)


def _regional_radar(weather: Weather, period: Period) -> Iterator[Reading]:
    """Coarser than the mosaic, with a calibration of its own and patches of error."""
    grid, rng = weather.plan.coarse_grid(_COARSENING), weather.plan.rng("regional radar", period.day)
    patches = cv2.GaussianBlur(rng.standard_normal(grid.shape), (0, 0), 6)
    gain = np.exp(0.25 * patches / patches.std()) * rng.lognormal(0, 0.15)
    for step, time in enumerate(period.times):
        rain = cv2.resize(period.rain[step], grid.shape, interpolation=cv2.INTER_AREA)
        seen = rain * gain * np.exp(0.2 * rng.standard_normal(grid.shape))
        yield frame(
            "regional-radar", "precipitation_rate", grid, np.where(seen < 0.1, 0, seen.round(1)), time
        )


def _rapid_model(weather: Weather, period: Period) -> Iterator[Reading]:
    """Hourly runs that know the larger storms and how they will grow, but misplace them and invent the cells."""
    plan, grid = weather.plan, weather.plan.coarse_grid(_COARSENING)
    storm = weather.days[period.day].actual.storm
    for hour in _RUN_HOURS:
        rng = plan.rng("rapid model", period.day, hour)
        believed = replace(
            storm,
            blind_seed=int(rng.integers(2**62)),
            offset=(storm.offset[0] + rng.normal(0, 9), storm.offset[1] + rng.normal(0, 9)),
            vigour=storm.vigour * rng.lognormal(0, 0.15),
            shield=storm.shield * rng.lognormal(0, 0.15),
        )
        hours = hour + np.arange(3, _RUN_STEPS + 1) * _RUN_STEP_MINUTES / 60
        rain = np.add(*weather.rates_on(grid, believed, hours))
        times = [plan.time(period.day, lead) for lead in hours.tolist()]
        yield frame(
            "rapid-model",
            "precipitation_rate",
            grid,
            np.where(rain < 0.1, 0, rain.round(1)),
            times[-1],
            leading={"time": np.array([naive(time) for time in times], "datetime64[ns]")},
            first_valid_time=times[0],
            issue_time=plan.time(period.day, hour),
        )


def _gauges(weather: Weather, period: Period) -> TableReading:
    """Ten-minute totals. A gauge is a point under a moving storm, so it agrees only loosely with a radar cell."""
    grid, rng = weather.plan.grid, weather.plan.rng("gauges", period.day)
    rows, columns = np.random.default_rng([weather.plan.tile, 2]).integers(0, grid.shape, (GAUGES, 2)).T
    rates = (period.rain[: FRAMES - 1, rows, columns] + period.rain[1:FRAMES, rows, columns]) / 2
    catch = rng.lognormal(-0.1, 0.3, GAUGES) * rng.lognormal(0, 0.45, rates.shape)
    tips = np.floor(rates * catch * FRAME_MINUTES / 60 / _TIP_MM + rng.random(rates.shape))
    parts = [
        {
            "variable": "precipitation_amount",
            "station": np.array([f"G{number:02d}" for number in range(1, GAUGES + 1)]),
            "longitude": grid.x[columns].round(3),
            "latitude": grid.y[rows].round(3),
            "valid_time": naive(time),
            "available_time": naive(time + timedelta(minutes=4)),
            "window_hours": FRAME_MINUTES / 60,
            "value": (counted * _TIP_MM).round(1),
        }
        for time, counted in zip(period.times[1:], tips, strict=True)
    ]
    return table("volunteer-gauges", parts)
