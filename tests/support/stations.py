"""A generated station case in memory: daily runs of biased models, and their observations."""

from datetime import timedelta

import numpy as np
import pandas as pd

from tests.support.cubes import START, CubeBuilder

STATIONS = ("ALPHA", "BRAVO", "CHARLIE", "DELTA")


def day(number, hours=0):
    return START + timedelta(days=number, hours=hours)


def table(time, values, stations=STATIONS, member="", window_hours=0.0, flag=""):
    rows = {"station": list(stations), "value": np.asarray(values, float), "member": member, "flag": flag}
    place = {"latitude": 35.0 + np.arange(len(stations)), "longitude": -97.0}
    return pd.DataFrame(
        {**rows, **place, "valid_time": time.replace(tzinfo=None), "window_hours": window_hours}
    )


def station_cube(truths, forecasts, variable="air_temperature", stations=STATIONS):
    """`truths[d]` is observed on day d. `forecasts[source][d]` is issued the day before, and arrives 7 h later."""
    builder = CubeBuilder()
    for number, values in enumerate(truths):
        builder.add(
            "stations", "station", variable, table(day(number), values, stations), day(number), day(number, 1)
        )
        for source, runs in forecasts.items():
            rows, issued = table(day(number), runs[number], stations), day(number - 1)
            builder.add(source, "model", variable, rows, day(number), day(number - 1, 7), issue_time=issued)
    return builder


def warm_biased(days=30, level=33.0, seed=0):
    """Two models that run 3 K and 1 K warm, each with 1 K of noise."""
    random = np.random.default_rng(seed)
    truths = level + 4 * random.standard_normal((days, len(STATIONS)))
    runs = {
        name: truths + bias + random.standard_normal(truths.shape)
        for name, bias in (("warm", 3), ("mild", 1))
    }
    return station_cube(truths, runs)
