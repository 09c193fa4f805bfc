"""The real radar cases of the reference data folder, as rain rates in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

from benchmark.forecasting.history import HISTORY_MINUTES, CellSize, Field, RadarHistory

JUNE_FOLDER = "radar/mrms_preciprate_20190610"
MRMS_SHAPE = (3500, 7000)


@dataclass(frozen=True, eq=False)
class RadarCase:
    """Rates in mm/h as (time, y, x), `step_minutes` apart."""

    name: str
    frames: Field
    step_minutes: float
    cell_km: CellSize

    def minutes_from(self, origin: int) -> list[float]:
        return [(index - origin) * self.step_minutes for index in range(len(self.frames))]

    def history(self, origin: int) -> RadarHistory:
        used = slice(max(0, origin - int(HISTORY_MINUTES / self.step_minutes)), origin + 1)
        return RadarHistory(self.frames[used], self.minutes_from(origin)[used], self.cell_km)


def held_out_storms(data: Path) -> Iterator[RadarCase]:
    """The seven MRMS storms. They measure the tools, and nothing is fitted on them."""
    for folder in sorted(data.glob("cases/mrms_storm_*")):
        yield RadarCase(folder.name, _read(folder / "radar.nc", "precipitation_rate"), 10, (2, 2))


def training_cases(data: Path) -> Iterator[RadarCase]:
    swiss = _read(data / "cases/mch_20150515/radar.nc", "precipitation_rate")
    yield RadarCase("mch_20150515", swiss, 5, (1, 1))
    dbz = _read(data / "cases/fmi_20170509/radar.nc", "reflectivity")
    finnish = np.asarray((10 ** (dbz / 10) / 200) ** 0.625 * (dbz > -32), np.float32)
    yield RadarCase("fmi_20170509", finnish, 5, (1, 1))
    dutch = _read(data / "cases/knmi_20100826/radar.nc", "precipitation")
    yield RadarCase("knmi_20100826", dutch * 12, 5, (1, 1))
    stormy_hours = sorted(data.glob("radar/bom_66_20201031/*.nc"))[:82]
    day = [_read(file, "precipitation") for file in stormy_hours]
    yield RadarCase("bom_66_20201031", np.stack(day) * 6, 10, (0.5, 0.5))
    # Every second cell, which keeps the rates of the 1 km product in a quarter of the memory.
    june = [read_mrms(file)[400:3000:2, 2000:6400:2].copy() for file in mrms_files(data)[::5]]
    yield RadarCase("mrms_preciprate_20190610", np.stack(june), 10, (2.22, 1.78))


def mrms_files(data: Path) -> list[Path]:
    """Full frames of the United States, 2 minutes apart."""
    return sorted((data / JUNE_FOLDER).glob("*.grib2"))


def read_mrms(file: Path) -> Field:
    import eccodes

    message = eccodes.codes_new_from_message(file.read_bytes())
    try:
        rates = np.asarray(eccodes.codes_get_values(message), np.float32).reshape(MRMS_SHAPE)
    finally:
        eccodes.codes_release(message)
    rates[rates < 0] = np.nan
    return rates


def _read(file: Path, variable: str) -> Field:
    with xr.open_dataset(file) as dataset:
        return np.asarray(dataset[variable].values, np.float32)
