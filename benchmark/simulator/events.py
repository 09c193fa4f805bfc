"""One simulated event as files. The seed and the event's number fix every value."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from benchmark.contracts.base import derive_seed
from benchmark.contracts.grid import GEOGRAPHIC, Grid
from benchmark.readers.formats.cf_grid import SIMULATED_ATTRIBUTE
from benchmark.simulator.storms import rain_rates

VERSION = 1
FRAMES = 28
FRAME_MINUTES = 10
CELLS = 224

# Oklahoma City, Dallas, Kansas City, Omaha, Memphis, Indianapolis, Birmingham, Minneapolis.
_CENTRES = (
    *((-97.5, 35.5), (-96.8, 32.8), (-94.6, 39.1), (-95.9, 41.3)),
    *((-90.0, 35.1), (-86.2, 39.8), (-86.8, 33.5), (-93.3, 45.0)),
)
_FIRST_DAY = datetime(2021, 4, 1, 18, tzinfo=UTC)


@dataclass(frozen=True)
class EventFile:
    path: Path
    latency: timedelta


def write_event(folder: Path, *, seed: int, number: int) -> list[EventFile]:
    rng = np.random.default_rng(derive_seed("simulator", VERSION, seed, number))
    longitude, latitude = _CENTRES[rng.integers(len(_CENTRES))]
    dx, dy = 0.025, -0.02
    corner = {"x0": round(longitude - dx * CELLS / 2, 3), "y0": round(latitude - dy * CELLS / 2, 3)}
    grid = Grid(crs=GEOGRAPHIC, dx=dx, dy=dy, nx=CELLS, ny=CELLS, **corner)
    # Days apart, so that no event of a seed holds another's truth.
    start = _FIRST_DAY + timedelta(days=3 * number, hours=int(rng.integers(6)))
    minutes = FRAME_MINUTES * np.arange(FRAMES)
    times = np.datetime64(start.replace(tzinfo=None), "ns") + minutes.astype("timedelta64[m]")

    field = grid.field(rain_rates(grid, minutes / 60, rng), units="mm h-1", time=times)
    field.attrs = {"units": "mm h-1", "standard_name": "lwe_precipitation_rate"}
    field["x"].attrs["units"], field["y"].attrs["units"] = "degrees_east", "degrees_north"
    dataset = field.to_dataset(name="rain_rate")
    dataset.attrs = {"Conventions": "CF-1.10", "title": "Simulated radar", SIMULATED_ATTRIBUTE: VERSION}
    dataset.to_netcdf(path := folder / "radar.nc", encoding={"rain_rate": {"zlib": True, "complevel": 1}})
    return [EventFile(path, timedelta(minutes=5))]
