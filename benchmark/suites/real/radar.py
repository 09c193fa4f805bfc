"""The radar cases, as one cube for each storm or episode of rain."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from PIL import Image

from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import SourceCard
from benchmark.readers.fields import frame_reading
from benchmark.readers.reading import Provenance, Reading, TableReading
from benchmark.readers.registry import read

_LATENCY = timedelta(minutes=5)
_WET_MM_H, _WET_SHARE = 1.0, 0.05
_DRY_SPELL = pd.Timedelta(hours=6)
_BEFORE, _AFTER = pd.Timedelta(hours=1), pd.Timedelta(hours=7)
_FRAMES_AT_ONCE = 317  # Half a chunk of the largest file.
Files = Mapping[str, Path]


def _provenance(title: str) -> Provenance:
    return Provenance(card=SourceCard(name="radar", kind="radar", title=title, latency=_LATENCY))


def _unplaced(shape: tuple[int, ...], metres: float) -> Grid:
    rows, columns = shape[-2:]
    return Grid(crs="", x0=0, y0=(rows - 1) * metres, dx=metres, dy=-metres, nx=columns, ny=rows)


def mrms_storm(files: Files, number: int) -> Iterator[Reading]:
    """Neither place nor date is known. The dates are placeholders, twenty days apart."""
    start, provenance = (
        datetime(2000, 1, 1, tzinfo=UTC) + timedelta(days=20 * number),
        _provenance("NOAA MRMS"),
    )
    for step, name in enumerate(sorted(files)):
        with Image.open(files[name]) as picture:
            stored = np.asarray(picture, np.float32)
        rate = np.where(stored < 30, np.nan, stored / 10 - 3).astype(np.float32)
        time = start + timedelta(minutes=10 * step)
        yield frame_reading(
            "precipitation_rate", rate, "mm h-1", _unplaced(rate.shape, 2000), provenance, valid_time=time
        )


def as_published(files: Files, title: str) -> Iterator[Reading]:
    """Of files that an ordinary reader takes."""
    for name in sorted(files):
        for reading in read(files[name]):
            assert isinstance(reading, Reading)
            yield replace(reading, provenance=_provenance(title))


def episodes_of(rate: xr.DataArray) -> list[slice]:
    """Each begins when rain first covers a twentieth of the picture after six hours of less, whatever follows."""
    blocks = (rate[first : first + _FRAMES_AT_ONCE] for first in range(0, len(rate), _FRAMES_AT_ONCE))
    shares = np.concatenate([(block.to_numpy() >= rate.attrs["wet"]).mean(axis=(1, 2)) for block in blocks])
    wet = rate.indexes["time"][shares >= _WET_SHARE].to_series()
    return [slice(onset - _BEFORE, onset + _AFTER) for onset in wet[~(wet.diff() <= _DRY_SPELL)]]


def open_record(case: str, files: Files) -> xr.DataArray:
    """A record of many days, read as it is needed."""
    if case == "radolan_201805":  # Its values are mm in 5 minutes, and its coordinates are not the real ones.
        [path] = files.values()
        amounts = xr.open_dataset(path, cache=False)["rainfall_amount"]
        return amounts.assign_attrs(wet=_WET_MM_H / 12, per_hour=12, title="DWD RADOLAN-YW")
    dataset = xr.open_dataset(files["openmrg_rad_8d.nc"])
    return dataset["R"].assign_attrs(
        wet=_WET_MM_H, per_hour=1, title="SMHI radar", crs=dataset.attrs["proj_string"]
    )


def episode(case: str, files: Files, window: slice) -> Iterator[Reading | TableReading]:
    record = open_record(case, files).sel(time=window)
    if crs := record.attrs.get("crs"):
        grid = Grid.of(record.assign_attrs(crs=crs))
        yield _gothenburg_gauges(files, window)
    else:
        grid = _unplaced(record.shape, 1000)
    rates = (record.to_numpy() * record.attrs["per_hour"]).astype(np.float32)
    for time, rate in zip(record.indexes["time"], rates, strict=True):
        if not np.isnan(rate).all():
            moment = time.to_pydatetime().replace(tzinfo=UTC)
            yield frame_reading(
                "precipitation_rate",
                rate,
                "mm h-1",
                grid,
                _provenance(record.attrs["title"]),
                valid_time=moment,
            )


def _gothenburg_gauges(files: Files, window: slice) -> TableReading:
    """Totals of 15 minutes, the slowest gauge's step. Each arrives by itself, not with the rest of its hour."""
    parts: list[Any] = []
    for name in ("openmrg_municp_gauge_8d.nc", "openmrg_smhi_gauge_8d.nc"):
        gauges = xr.load_dataset(files[name])["rainfall_amount"]
        totals = (
            gauges.resample(time="15min", closed="right", label="right").sum(skipna=False).sel(time=window)
        )
        parts.append(totals.to_dataframe("value").reset_index().dropna(subset="value"))
    names = {"id": "station", "time": "valid_time", "lon": "longitude", "lat": "latitude"}
    rows = pd.concat(parts).rename(columns=names)[[*names.values(), "value"]]
    rows = rows.assign(
        variable="precipitation_amount", units="mm", window_hours=0.25, part=rows["valid_time"].astype(str)
    )
    card = SourceCard(name="gauges", kind="station", title="Gothenburg's rain gauges", latency=_LATENCY)
    return TableReading(rows, Provenance(card=card))
