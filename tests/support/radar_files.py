"""A generated radar file, ingested as a user would."""

import numpy as np
import pandas as pd
import xarray as xr

from benchmark.contracts.protocol import Protocol
from tests.support.cubes import GRID, START, moving_storm


def write_radar(path, frames, variable="precipitation_rate", units="mm h-1"):
    times = pd.date_range(START.replace(tzinfo=None), periods=len(frames), freq="10min")
    coords = {"time": times, "y": ("y", GRID.y, {"units": "m"}), "x": ("x", GRID.x, {"units": "m"})}
    values = (("time", "y", "x"), np.asarray(frames, "f4"), {"units": units})
    xr.Dataset({variable: values}, coords).to_netcdf(path)
    return path


def ingest_storm(wrb, folder, name="storm", split="dev", frames=10):
    # Here, so that `write_radar` needs no Django.
    from benchmark.evidence.models import EventCube
    from benchmark.tasks.families import event_family

    wrb(
        "ingest",
        write_radar(folder / f"{name}.nc", moving_storm(frames)),
        "--cube",
        name,
        "--latency",
        "5min",
    )
    cube = EventCube.objects.get(name=name)
    event_family(cube, Protocol(), split)
    return cube
