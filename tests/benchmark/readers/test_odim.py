import netCDF4
import numpy as np
import pyproj
import pytest

from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import Grid
from benchmark.readers.registry import read

PROJECTION = "+proj=laea +lat_0=55 +lon_0=10 +x_0=1950000 +y_0=-2100000 +units=m +ellps=WGS84"
BYTES = {"gain": 0.5, "offset": -32.0, "nodata": 255.0, "undetect": 0.0}


def write(path, stored, *, on_dataset=(), on_data=(), kind="COMP", projection=PROJECTION, dtype="u1"):
    """Cells of 2 km, with the picture's outer corner at x = 1,000 km and y = -2,000 km."""
    longitude, latitude = pyproj.Proj(PROJECTION)(1e6, -2e6, inverse=True)
    with netCDF4.Dataset(path, "w") as root:
        root.createGroup("what").setncatts({"object": kind, "date": "20240601", "time": "121500"})
        place = {
            "projdef": projection,
            "xscale": 2000.0,
            "yscale": 2000.0,
            "UL_lon": longitude,
            "UL_lat": latitude,
        }
        root.createGroup("where").setncatts(place)
        root.createGroup("dataset1/what").setncatts(dict(on_dataset))
        root.createGroup("dataset1/data1/what").setncatts(dict(on_data))
        data = root["dataset1/data1"]
        for name, size in zip("yx", np.shape(stored), strict=True):
            data.createDimension(name, size)
        data.createVariable("data", dtype, ("y", "x"), fill_value=False)[:] = stored
    return path


@pytest.mark.parametrize("level", ["on_dataset", "on_data"])
@pytest.mark.parametrize("units", ["m", "km"])
def test_packed_reflectivity_tells_no_echo_from_no_data(tmp_path, level, units):
    options = {level: {"quantity": "DBZH", **BYTES}, "projection": PROJECTION.replace("=m", f"={units}")}
    [reading] = read(write(tmp_path / "comp.h5", [[0, 255], [144, 84]], **options))
    np.testing.assert_equal(reading.payload.to_numpy(), [[-32, np.nan], [40, 10]])
    grid = Grid.of(reading.payload)
    assert (grid.x0, grid.y0, grid.dy) == (1_001_000, -2_001_000, -2000)
    assert f"{reading.header.valid_time:%F %R}" == "2024-06-01 12:15"


def test_an_accumulation_has_its_window_and_undetected_rain_is_none(tmp_path):
    window = {"startdate": "20240601", "starttime": "110000", "enddate": "20240601", "endtime": "115959"}
    what = {"quantity": "ACRR", "nodata": -9999000.0, "undetect": -8888000.0, **window}
    [reading] = read(
        write(tmp_path / "sum.hdf", [[-8888000, -9999000], [1.5, 2]], on_dataset=what, dtype="f8")
    )
    np.testing.assert_equal(reading.payload.to_numpy(), [[0, np.nan], [1.5, 2]])
    assert (reading.header.window_hours, f"{reading.header.valid_time:%R}") == (1, "12:00")


def test_a_time_may_lack_its_seconds(tmp_path):
    [reading] = read(
        write(tmp_path / "comp.h5", [[1, 2], [3, 4]], on_data={"quantity": "RATE", "time": "0115"})
    )
    assert f"{reading.header.valid_time:%T}" == "01:15:00"


def test_a_geographic_grid_is_placed_by_its_lower_left_and_upper_right_corners(tmp_path):
    path = write(
        tmp_path / "comp.h5", [[1, 2], [3, 4]], on_data={"quantity": "RATE"}, projection="+proj=longlat"
    )
    with netCDF4.Dataset(path, "a") as root:
        root["where"].delncattr("UL_lon")
        root["where"].setncatts({"LL_lon": 10.0, "LL_lat": 50.0, "UR_lon": 12.0, "UR_lat": 51.0})
    [reading] = read(path)
    grid = Grid.of(reading.payload)
    assert (grid.x0, grid.y0, grid.dx, grid.dy) == (10.5, 50.75, 1, -0.5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kind": "PVOL", "on_data": {"quantity": "DBZH"}}, "polar sweeps"),
        ({"on_data": {"quantity": "HGHT"}}, "it holds HGHT"),
        ({"on_data": {"quantity": "ACRR"}}, "'enddate' is absent"),
        ({"on_data": {"quantity": "RATE"}, "projection": "+proj=nonsense"}, "projection"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, options, cause):
    with pytest.raises(Refusal, match=cause):
        list(read(write(tmp_path / "odd.h5", [[1, 2], [3, 4]], **options)))


def test_the_belgian_composite_has_its_producers_figures(real_data):
    [reading] = read(real_data / "origins/rmi_20210704/20210704173000.rad.best.comp.rate.qpe.hdf")
    rate = reading.payload.to_numpy()
    assert (np.nanmax(rate), np.isnan(rate).mean()) == pytest.approx((47.16, 0.330), abs=0.005)
    assert Grid.of(reading.payload).extent == pytest.approx((300_000, 300_000, 1_000_000, 1_000_000), abs=1)
