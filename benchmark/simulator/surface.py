"""What stations measure and what people report."""

from datetime import datetime, timedelta
from typing import Any

import numpy as np

from benchmark.readers.reading import TableReading
from benchmark.simulator.remote import FRAME_MINUTES, Period
from benchmark.simulator.sources import naive, table
from benchmark.simulator.weather import STATIONS, Values, Weather

_MISSING_SHARE = 0.0007
_HOURLY_FROM = 17
_REMARKS = {
    "hail": "Spotter reports hail of {:.0f} mm.",
    "wind": "Trees down. Gust estimated at {:.0f} m/s.",
    "tornado": "Brief tornado seen by a spotter.",
    "heavy_rain": "Gauge measured {:.0f} mm in one hour.",
}
_UNITS = {"hail": "mm", "wind": "m s-1", "tornado": "", "heavy_rain": "mm"}


def stations(weather: Weather, day: int) -> list[dict[str, Any]]:
    """Every six hours, and hourly around a radar period; highs, lows and totals at 00 UTC."""
    rng, sites, today = weather.plan.rng("stations", day), weather.stations, slice(24 * day, 24 * day + 24)
    temperature = weather.surface.temperature[today] + rng.normal(0, 0.2, (24, STATIONS))
    wind, rain = weather.surface.wind[today], weather.station_rain[today] * rng.uniform(0.92, 1, STATIONS)
    hourly = np.arange(_HOURLY_FROM, 25) if day in weather.plan.radar_days else np.array([], int)
    hours, end = np.union1d([6, 12, 18, 24], hourly), np.array([24])

    def part(variable: str, at: Any, values: Values, window: float = 0.0) -> dict[str, Any]:
        trace = (variable == "precipitation_amount") & (values > 0.005) & (values < 0.05)
        return {
            "variable": variable,
            "station": np.array(sites.names),
            "longitude": sites.longitude,
            "latitude": sites.latitude,
            "valid_time": naive(weather.plan.time(day)) + at[:, None].astype("m8[h]"),
            "window_hours": window,
            "value": np.where(rng.random(values.shape) < _MISSING_SHARE, np.nan, values.round(1)),
            "flag": np.where(trace, "trace", ""),
        }

    return [
        part("air_temperature", hours, temperature[hours - 1]),
        part("wind_speed", hours, wind[hours - 1]),
        part("precipitation_amount", hourly, rain[hourly - 1], 1),
        part("precipitation_amount", end, rain.sum(axis=0, keepdims=True), 24),
        part("air_temperature_max", end, temperature.max(axis=0, keepdims=True), 24),
        part("air_temperature_min", end, temperature.min(axis=0, keepdims=True), 24),
    ]


def storm_reports(weather: Weather, period: Period) -> TableReading:
    """From the strongest cores, 10 to 40 minutes late. Each hour without one ends in a row of value 0."""
    grid, rng = weather.plan.grid, weather.plan.rng("reports", period.day)
    storm, parts, times = weather.days[period.day].actual.storm, [], []
    for step, time in enumerate(period.times[1:], start=1):
        cores = np.flatnonzero(period.convective[step] > 60)
        count = rng.poisson(min(cores.size / 45, 2.5) * storm.vigour**2)
        for cell in rng.choice(cores, count).tolist() if count else ():
            row, column = divmod(cell, grid.nx)
            event = str(rng.choice(list(_REMARKS), p=(0.42, 0.42, 0.04, 0.12)))
            hour = float(period.rain[max(step - 5, 0) : step + 1, row, column].sum()) / 6
            sizes = {"hail": 25 + rng.exponential(10), "wind": 26 + rng.exponential(3), "heavy_rain": hour}
            size = float(np.round(sizes.get(event, np.nan)))
            # Callers and those who log the call do not always agree.
            remarks = _REMARKS[event].format(size * (1.6 if rng.random() < 0.06 else 1))
            seen = time - timedelta(minutes=int(rng.integers(FRAME_MINUTES)))
            where = (round(grid.x[column], 2), round(grid.y[row], 2))
            parts.append(_report(seen, int(rng.integers(10, 41)), where, event, size, remarks))
            times.append(seen)
    for end in [time for time in period.times[1:] if not time.minute] + period.times[-1:]:
        minutes = end.minute or 60
        if not any(end - timedelta(minutes=minutes) < time <= end for time in times):
            none = _report(end, 40, (np.nan, np.nan), "", np.nan, "")
            parts.append(none | {"value": 0.0, "window_hours": minutes / 60})
    return table("reports", parts)


def _report(
    time: datetime, lag_minutes: int, where: tuple[float, float], event: str, magnitude: float, remarks: str
) -> dict[str, Any]:
    return {
        "variable": "storm_report",
        "valid_time": naive(time),
        "available_time": naive(time + timedelta(minutes=lag_minutes)),
        "longitude": where[0],
        "latitude": where[1],
        "window_hours": 0.0,
        "value": 1.0,
        "event": event,
        "magnitude": magnitude,
        "magnitude_units": _UNITS.get(event, ""),
        "remarks": remarks,
    }
