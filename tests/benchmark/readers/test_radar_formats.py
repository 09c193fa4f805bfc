import bz2
import gzip

import numpy as np
import pytest
import xarray as xr

from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import Grid
from benchmark.readers.inspection import inspect_file
from benchmark.readers.options import parse_duration
from benchmark.readers.reading import Box, ReadOptions
from benchmark.readers.registry import read
from tests.support.radar import minute, mrms_message, radar_dataset

RAIN = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress])
def test_mrms_flags_become_missing_and_longitudes_signed(tmp_path, pack):
    (path := tmp_path / "unnamed").write_bytes(pack(mrms_message([[-3, -1, 0], [2, 8, 64]])))
    (reading,) = read(path)
    np.testing.assert_array_equal(reading.payload, [[np.nan, np.nan, 0], [2, 8, 64]])
    np.testing.assert_allclose(reading.payload["x"], [-98, -97.99, -97.98])
    assert (reading.header.variable, reading.header.valid_time) == ("precipitation_rate", minute(0))


def test_no_echo_is_not_missing(tmp_path):
    (path := tmp_path / "z").write_bytes(mrms_message([[-999, -99], [-5, 40]], category=10, number=0))
    np.testing.assert_array_equal(next(read(path)).payload, [[np.nan, -32], [-5, 40]])


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data.isel(lat=slice(None, None, -1)),
        lambda data: data.isel(lon=slice(None, None, -1)),
        lambda data: data.transpose("lon", "time", "lat"),
        lambda data: data.assign_coords(lon=data.lon.copy(data=data.lon + 360)),
        lambda data: data.expand_dims(height=[500.0]),
        lambda data: data.assign(rain=(data.rain / 3600).assign_attrs(data.rain.attrs, units="kg m-2 s-1")),
        lambda data: data.assign(rain=(data.rain / 25.4).assign_attrs(data.rain.attrs, units="inch/hour")),
    ],
)
@pytest.mark.parametrize("form", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_layouts_and_units_give_one_field(tmp_path, resave, form):
    resave(radar_dataset(RAIN)).to_netcdf(tmp_path / "r.nc", format=form)
    readings = list(read(tmp_path / "r.nc"))
    np.testing.assert_allclose([reading.payload for reading in readings], RAIN, rtol=1e-6)
    assert Grid.of(readings[0].payload) == Grid(crs="EPSG:4326", x0=-98, y0=36, dx=0.1, dy=-0.1, nx=4, ny=3)


def test_a_classic_file_with_unlimited_time_is_whole(tmp_path):
    radar_dataset(RAIN).to_netcdf(tmp_path / "r.nc", format="NETCDF3_64BIT", unlimited_dims=["time"])
    np.testing.assert_array_equal([reading.payload for reading in read(tmp_path / "r.nc")], RAIN)


def test_a_box_keeps_the_cells_centred_in_it(tmp_path):
    radar_dataset(RAIN).to_netcdf(tmp_path / "r.nc")
    first, _ = read(tmp_path / "r.nc", ReadOptions(Box(-97.9, 35.75, -97.75, 35.95)))
    np.testing.assert_array_equal(first.payload, [[5, 6], [9, 10]])


def test_suspect_values_are_flagged_and_kept(tmp_path):
    radar_dataset(np.full((1, 2, 2), 5000)).to_netcdf(tmp_path / "r.nc")
    (entry,) = inspect_file(tmp_path / "r.nc")
    assert (entry["flags"], entry["max"]) == (["out_of_range"], 5000)


@pytest.mark.parametrize(
    ("text", "seconds"), [("5min", 300), ("0", 0), ("1h30min", 5400), ("2 days", 172800)]
)
def test_durations(text, seconds):
    assert parse_duration(text).total_seconds() == seconds


@pytest.mark.parametrize("text", ["5", "-5min", "5 months", ""])
def test_unclear_durations_are_refused(text):
    with pytest.raises(Refusal, match="not a duration"):
        parse_duration(text)


def test_real_mrms_rain_rate(real_data):
    (entry,) = inspect_file(min((real_data / "radar/mrms_preciprate_20190610").iterdir()))
    assert (entry["variable"], entry["units"], entry["min"]) == ("precipitation_rate", "mm h-1", 0)
    assert entry["valid_time"] == "2019-06-10T00:00:00Z"
    assert entry["missing_fraction"] == pytest.approx(0.36, abs=0.01)


def test_real_mrms_reflectivity_keeps_its_seconds(real_data):
    (entry,) = inspect_file(min((real_data / "radar/mrms_reflectivity").iterdir()))
    assert (entry["variable"], entry["valid_time"]) == ("reflectivity", "2022-07-04T11:00:40Z")
    assert entry["missing_fraction"] < 0.4


@pytest.mark.parametrize(
    ("case", "variable", "minutes", "shape", "place"),
    [
        ("cases/mrms_storm_01", "precipitation_rate", 0, (512, 512), None),
        ("cases/mch_20150515", "precipitation_rate", 0, (640, 710), (8, 47)),
        ("cases/fmi_20170509", "reflectivity", 0, (1226, 760), (25, 65)),
        ("cases/knmi_20100826", "precipitation_amount", 5, (765, 700), (5, 52)),
        ("radar/bom_66_20201031", "precipitation_amount", 10, (512, 512), (153.2, -27.7)),
    ],
)
def test_real_cf_grids_match_xarray_and_lie_in_their_country(
    real_data, case, variable, minutes, shape, place
):
    path = min((real_data / case).glob("*.nc"))
    reading = next(read(path))
    grid = Grid.of(reading.payload)
    assert (reading.header.variable, grid.shape, reading.provenance.card.kind) == (variable, shape, "radar")
    assert reading.header.window_hours * 60 == pytest.approx(minutes)
    with xr.open_dataset(path) as peer:
        (field,) = (v for v in peer.data_vars.values() if v.shape[-2:] == shape)
        expected = field.isel(time=0, missing_dims="ignore").sortby("y", ascending=False)
        np.testing.assert_allclose(reading.payload, expected, rtol=1e-5, atol=1e-5)
    assert grid.located == (place is not None)
    if place:
        assert np.ravel(grid.to_lonlat(grid.x.mean(), grid.y.mean())) == pytest.approx(place, abs=1.6)
