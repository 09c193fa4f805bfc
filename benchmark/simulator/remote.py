"""Radar, infrared and lightning over one day's radar period."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

import cv2
import numpy as np

from benchmark.contracts.objects import NO_ECHO_DBZ
from benchmark.readers.reading import Reading, TableReading
from benchmark.simulator.sources import frame, naive, table
from benchmark.simulator.storms import Field
from benchmark.simulator.weather import Weather

FRAMES = 22
FRAME_MINUTES = 10
_FIRST_HOUR = 19
_CLOUD_LEAD_FRAMES = 2
_INFRARED_COARSENING = 2


@dataclass(frozen=True)
class Period:
    """The true rain of a radar period, as (time, y, x), with a few frames more than `times`."""

    day: int
    times: list[datetime]
    convective: Field
    rain: Field


def radar_period(weather: Weather, day: int) -> Period:
    hours = _FIRST_HOUR + np.arange(FRAMES + _CLOUD_LEAD_FRAMES) * FRAME_MINUTES / 60
    convective, stratiform = weather.rates_on(weather.plan.grid, weather.days[day].actual.storm, hours)
    times = [weather.plan.time(day, hour) for hour in hours[:FRAMES].tolist()]
    return Period(day, times, convective, convective + stratiform)


def radar(weather: Weather, period: Period) -> Iterator[Reading]:
    grid, rng = weather.plan.grid, weather.plan.rng("radar", period.day)
    true = period.rain[:FRAMES]
    speckle = np.exp(0.12 * rng.standard_normal(true.shape, np.float32))
    seen = true * speckle * rng.lognormal(0, 0.12)
    rates = np.where(seen < 0.1, 0, seen.round(1))
    # Z = 200 R^1.6, with more for the large drops and hail of convective cores.
    dbz = 23 + 16 * np.log10(np.maximum(seen, 1e-3)) + 5 * np.tanh(period.convective[:FRAMES] / 60)
    dbz = np.where(dbz < 0, NO_ECHO_DBZ, (2 * dbz).round() / 2)
    held_up = rng.integers(3, FRAMES - 1) if rng.random() < 0.15 else None
    for step, time in enumerate(period.times):
        latency = timedelta(minutes=18) if step == held_up else None
        yield frame("radar", "precipitation_rate", grid, rates[step], time, latency=latency)
        yield frame("radar", "reflectivity", grid, dbz[step], time, latency=latency)
        if step and not time.minute:
            for revision, values, lag in ((1, rates, None), (2, true, timedelta(minutes=80))):
                total = values[step - 5 : step + 1].mean(axis=0).round(1)
                about = {"window_hours": 1, "revision": revision}
                yield frame("radar-totals", "precipitation_amount", grid, total, time, latency=lag, **about)  # type: ignore[arg-type]


def infrared(weather: Weather, period: Period) -> Iterator[Reading]:
    """Every 30 minutes. Cloud tops cool before the rain under them starts."""
    grid, rng = weather.plan.coarse_grid(_INFRARED_COARSENING), weather.plan.rng("infrared", period.day)
    mottling = cv2.GaussianBlur(rng.standard_normal(grid.shape), (0, 0), 2.5)
    ground = 277 + weather.days[period.day].actual.temperature + 12 * mottling
    for step in range(0, FRAMES, 3):
        rain = period.rain[step : step + _CLOUD_LEAD_FRAMES + 1].max(axis=0)
        rain = cv2.resize(rain, grid.shape, interpolation=cv2.INTER_AREA)
        depth = 0.55 * np.tanh(cv2.GaussianBlur(np.sqrt(rain), (0, 0), 4) / 0.9)
        depth += 0.45 * np.tanh(cv2.GaussianBlur(rain, (0, 0), 1.5) / 25)
        kelvin = ground + (198 - ground) * depth + rng.normal(0, 0.3, grid.shape)
        yield frame("infrared", "brightness_temperature", grid, (2 * kelvin).round() / 2, period.times[step])


def lightning(weather: Weather, period: Period) -> TableReading:
    grid, rng, parts = weather.plan.grid, weather.plan.rng("lightning", period.day), []
    for step, time in enumerate(period.times):
        cores = np.flatnonzero(period.convective[step] > 12)
        cells = np.repeat(cores, rng.poisson(0.12 * (period.convective[step].ravel()[cores] / 30) ** 1.5))
        rows, columns = np.divmod(cells, grid.nx) + rng.normal(0, 1.2, (2, cells.size))
        flashes = {
            "longitude": (grid.x0 + grid.dx * columns.clip(0, grid.nx - 1)).round(3),
            "latitude": (grid.y0 + grid.dy * rows.clip(0, grid.ny - 1)).round(3),
            "valid_time": naive(time) - rng.integers(FRAME_MINUTES * 60, size=cells.size).astype("m8[s]"),
            "window_hours": 0.0,
            "value": 1.0,
        }
        none = {"longitude": np.nan, "latitude": np.nan, "valid_time": naive(time), "value": 0.0}
        found = flashes if cells.size else {**none, "window_hours": FRAME_MINUTES / 60}
        stamp = naive(time + timedelta(minutes=1))
        parts.append({**found, "variable": "lightning_flash", "available_time": stamp})
    return table("lightning", parts)


def daily_analysis(weather: Weather, day: int) -> Reading:
    total = weather.total(weather.days[day].actual.storm).round(1)
    grid, end = weather.plan.coarse_grid(), weather.plan.time(day + 1)
    return frame("analysis", "precipitation_amount", grid, total, end, window_hours=24)
