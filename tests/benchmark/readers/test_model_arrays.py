"""Model output and terrain in netCDF, Zarr and GeoTIFF."""

from datetime import UTC, datetime

import netCDF4
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from PIL import Image
from pyproj import Proj

from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import Grid
from benchmark.readers.inspection import inspect_file
from benchmark.readers.registry import read

PLACE = {"latitude": [35.0, 36.0], "longitude": [262.0, 263.0, 264.0]}
RUNS, LEADS = pd.to_datetime(["2024-05-01", "2024-05-02"]), pd.to_timedelta([6, 12, 24], "h")
SAVERS = {
    "netcdf": lambda data, path: data.to_netcdf(path),
    "zarr2": lambda data, path: data.to_zarr(path, zarr_format=2),
    "zarr3": lambda data, path: data.to_zarr(path, consolidated=False),
}


@pytest.mark.parametrize("form", SAVERS)
@pytest.mark.parametrize(
    "names",
    [
        ("time", "step", "number"),
        ("init_time", "lead_time", "ensemble_member"),
        ("time", "prediction_timedelta", "member"),
    ],
)
def test_runs_leads_and_members(tmp_path, form, names):
    values = 273.15 + np.arange(72.0).reshape(2, 3, 2, 2, 3)
    coordinates = dict(zip(names, (RUNS, LEADS, [0, 1]), strict=True)) | PLACE
    data = xr.Dataset({"t2m": (tuple(coordinates), values, {"units": "K"})}, coordinates)
    if names[1] == "step":
        data = data.assign_coords(valid_time=data.time + data.step)
    SAVERS[form](data, tmp_path / "f")
    *others, last = read(tmp_path / "f")
    header = last.header
    assert (len(others), header.part, last.provenance.card.kind) == (11, "p01", "ensemble")
    assert (header.issue_time, header.valid_time) == tuple(
        datetime(2024, 5, day, tzinfo=UTC) for day in (2, 3)
    )
    np.testing.assert_allclose(last.payload, [[69, 70, 71], [66, 67, 68]], atol=1e-4)


@pytest.mark.parametrize(
    "crs",
    [
        "+proj=lcc +lat_1=30 +lat_2=60 +lat_0=40 +lon_0=-97",
        "+proj=lcc +lat_1=-35 +lat_0=-35 +lon_0=170",
        "+proj=stere +lat_0=90 +lat_ts=60 +lon_0=-105",
    ],
)
def test_a_lost_projection_is_recovered(tmp_path, crs):
    x, y = np.meshgrid(4e5 + 2e4 * np.arange(90), -15e5 + 2e4 * np.arange(60))
    longitude, latitude = Proj(f"{crs} +R=6370000")(x, y, inverse=True)
    fields = {"lon": (longitude, "degrees_east"), "lat": (latitude, "degrees_north"), "t2m": (x * 0, "degC")}
    data = xr.Dataset(
        {name: (("j", "i"), v, {"units": u}) for name, (v, u) in fields.items()}, {"time": RUNS[0]}
    )
    data.to_netcdf(tmp_path / "f")
    grid = Grid.of(next(read(tmp_path / "f")).payload)
    np.testing.assert_allclose(
        grid.to_lonlat(*np.meshgrid(grid.x, grid.y[::-1])), [longitude, latitude], atol=0.01
    )


def test_a_small_file_that_declares_a_huge_grid(tmp_path):
    with netCDF4.Dataset(tmp_path / "f", "w") as data:
        for name in "yx":
            data.createDimension(name, 10**6)
        data.createVariable("t2m", "f4", ("y", "x"), chunksizes=(10, 10))
    with pytest.raises(Refusal, match="over the limit"):
        inspect_file(tmp_path / "f")


@pytest.mark.parametrize("form", ["netcdf", "geotiff"])
def test_terrain_is_timeless(wrb, tmp_path, form):
    heights = np.array([[4, 5, np.nan], [1, 2, 3]], np.float32)
    if form == "netcdf":
        xr.Dataset({"elevation": (tuple(PLACE), heights[::-1], {"units": "m"})}, PLACE).to_netcdf(
            tmp_path / "f"
        )
    else:
        tags = {33550: (1.0, 1.0, 0.0), 33922: (0.0, 0.0, 0.0, -98.5, 36.5, 0.0), 42113: "-9999"}
        tags[34735] = (1, 1, 0, 2, 1024, 0, 1, 2, 1025, 0, 1, 1)
        Image.fromarray(np.nan_to_num(heights, nan=-9999)).save(tmp_path / "f", "TIFF", tiffinfo=tags)
    (reading,) = read(tmp_path / "f")
    np.testing.assert_array_equal(reading.payload, heights)
    assert Grid.of(reading.payload) == Grid(crs="EPSG:4326", x0=-98, y0=36, dx=1, dy=-1, nx=3, ny=2)
    wrb("ingest", tmp_path / "f", "--cube", "c", "--assumed")
    assert [item["variable"] for item in wrb("snapshot", "c", "--at", "1990-01-01")["objects"]] == [
        "surface_altitude"
    ]


@pytest.mark.parametrize(
    ("name", "hours"),
    [("hrrr_hourly", 36), ("hrrr_subhourly", 18), ("rap", 21), ("nam_12km", 84), ("gfs_0p25", 384)],
)
def test_real_arizona_crops(real_data, name, hours):
    path = real_data / f"nwp/arizona_2019051500/{name}.nc"
    last = [r for r in read(path) if r.header.variable == "air_temperature"][-1]
    assert last.header.issue_time == datetime(2019, 5, 15, tzinfo=UTC)
    assert (last.header.valid_time - last.header.issue_time).total_seconds() == hours * 3600
    grid = Grid.of(last.payload)
    with xr.open_dataset(path) as peer:
        field, longitude, latitude = xr.broadcast(peer.t2m[-1], peer.longitude, peer.latitude)
        np.testing.assert_allclose(last.payload[::-1], field - 273.15, atol=1e-4)
        found = grid.to_lonlat(*np.meshgrid(grid.x, grid.y[::-1]))
        np.testing.assert_allclose(found, [(longitude + 180) % 360 - 180, latitude], atol=0.002)


def test_real_gefs_members_mean_and_spread(real_data):
    first = {p.stem[5:]: next(read(p)) for p in (real_data / "ensemble/gefs_arizona_2019051500").iterdir()}
    assert (first.pop("avg").header.part, first["spr"].header.part) == ("mean", "spread")
    assert float(first.pop("spr").payload.max()) == pytest.approx(0.5, abs=0.3)
    assert len(first) == 21 and all(reading.header.part == name for name, reading in first.items())


def test_real_naefs_is_not_available_before_it_was_made(wrb, real_data):
    path = min((real_data / "ensemble/naefs_2022080912").iterdir())
    found = [(e["variable"], e["window_hours"], e["issue_time"], e["parts"]) for e in inspect_file(path)]
    run = "2022-08-09T00:00:00Z"
    assert found == [("precipitation_amount", 6, run, ["mean"]), ("air_temperature", 0, run, ["mean"])]
    wrb("ingest", path, "--cube", "c", "--bbox", -100, 30, -98, 32)
    counts = [
        len(wrb("snapshot", "c", "--at", f"2022-08-09T21:45:{second}Z")["objects"]) for second in (58, 59)
    ]
    assert counts == [0, 128]


def test_real_era5_series_are_retrospective(real_data):
    path = real_data / "climate/era5/daily_surface_cancities_1990-1993.nc"
    found = {reading.rows["variable"][0]: reading for reading in read(path)}
    assert len(found) == 24 and all(reading.provenance.retrospective for reading in found.values())
    with xr.open_dataset(path) as peer:
        highs = found["air_temperature_max"].rows.query("station == 'Iqaluit'")["value"]
        np.testing.assert_allclose(highs, peer.tasmax.sel(location="Iqaluit") - 273.15, atol=1e-4)


def test_daily_highs_in_a_calendar_without_leap_days(real_data):
    entries = inspect_file(real_data / "climate/observed/ahccd_1950-2013.nc")
    (highs,) = (entry for entry in entries if entry["variable"] == "air_temperature_max")
    assert highs["window_hours"] == 24 and 0.01 <= highs["missing_fraction"] <= 0.02
