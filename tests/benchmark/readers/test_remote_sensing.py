"""Single radars, GridRad, satellites and lightning."""

import bz2
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import Grid
from benchmark.readers.inspection import inspect_file
from benchmark.readers.polar import Sweep, composite
from benchmark.readers.reading import Box, ReadOptions
from benchmark.readers.registry import read


def centre(reading):
    grid = Grid.of(reading.payload)
    return np.ravel(grid.to_lonlat(grid.x.mean(), grid.y.mean()))


def test_an_echo_lands_at_its_bearing_and_an_unscanned_sector_is_missing():
    values = np.full((180, 200), np.nan)
    values[60, 100] = 50
    field, layout = composite([Sweep(np.arange(180.0), np.arange(200.0), 0.5, values)], (-98, 35), -32, None)
    rows, columns, _ = layout.grid.cell_of([86_600, 50_000, -50_000], [50_000, -50_000, 0])
    np.testing.assert_array_equal(field[rows, columns], [50, -32, np.nan])


def test_real_level_ii(real_data):
    from metpy.io import Level2File

    (reading,) = read(path := real_data / "radar/nexrad/KLBB20160601_150025_V06")
    assert (reading.header.valid_time, reading.header.flags) == (
        datetime(2016, 6, 1, 15, 0, 26, tzinfo=UTC),
        (),
    )
    assert centre(reading) == pytest.approx((-101.814, 33.654), abs=0.002)
    gates = np.concatenate([ray[4][b"REF"][1] for sweep in Level2File(str(path)).sweeps for ray in sweep])
    assert reading.payload.max() == np.nanmax(gates)


def test_level_ii_cut_short_or_expanding(real_data, tmp_path, monkeypatch):
    content = (real_data / "radar/nexrad/KLBB20160601_150025_V06").read_bytes()
    monkeypatch.setattr("benchmark.readers.formats.nexrad_level2.MAX_VOLUME_BYTES", 2**20)
    zeros = bz2.compress(bytes(2**21))
    for cause, data in (
        ("truncated", content[:9000]),
        ("limit", content[:24] + len(zeros).to_bytes(4) + zeros),
    ):
        (tmp_path / "f").write_bytes(data)
        with pytest.raises(Refusal, match=cause):
            inspect_file(tmp_path / "f")


def test_real_level_iii(real_data):
    (entry,) = inspect_file(real_data / "radar/nexrad/LOT_DAA_2021_02_28_12_14_47")
    assert (entry["valid_time"], entry["window_hours"]) == ("2021-02-28T12:14:47Z", 1)
    assert entry["max"] / 25.4 == pytest.approx(0.3, abs=0.05)  # The header's own maximum, in inches.


def test_gridrad_from_its_published_layout(tmp_path):
    looks = np.zeros((2, 2, 3), np.int8)
    looks[1, :, :2] = 4
    axes = {"Altitude": [1.0, 2.0], "Latitude": [35.0, 35.02], "Longitude": [262.0, 262.02, 262.04]}
    sparse = {"index": ("Index", [0, 6, 10]), "Reflectivity": ("Index", [45.0, 30.0, 12.0])}
    data = xr.Dataset(
        {**sparse, "Nradobs": (tuple(axes), looks)}, axes, {"Analysis_time": "2011-04-27 22:00:00Z"}
    )
    data.to_netcdf(tmp_path / "f")
    (reading,) = read(tmp_path / "f")
    np.testing.assert_array_equal(reading.payload, [[-32, 12, np.nan], [45, -32, np.nan]])
    assert reading.provenance.retrospective and reading.header.valid_time.hour == 22


def test_real_abi(real_data):
    (reading,) = read(path := min((real_data / "satellite/goes16_abi").iterdir()))
    assert float(reading.payload.isnull().mean()) == pytest.approx(0.81, abs=0.005)
    with xr.open_dataset(path) as peer:
        np.testing.assert_allclose(reading.payload, peer.LST, rtol=1e-6)
        stated = [
            peer.geospatial_lat_lon_extent.attrs[f"geospatial_{axis}_center"] for axis in ("lon", "lat")
        ]
    assert centre(reading) == pytest.approx(stated, abs=0.03)


@pytest.mark.parametrize(
    ("band", "name"), [(13, "brightness_temperature"), (8, "brightness_temperature@band08")]
)
def test_abi_radiance_becomes_temperature(tmp_path, band, name):
    mapping = {
        "grid_mapping_name": "geostationary",
        "perspective_point_height": 35786023.0,
        "sweep_angle_axis": "x",
    }
    mapping |= {
        "longitude_of_projection_origin": -75.0,
        "semi_major_axis": 6378137.0,
        "semi_minor_axis": 6356752.31,
    }
    radiance = 10803.3 / np.expm1(1392.74 / (0.0755 + 0.99975 * 220))
    xr.Dataset(
        {
            "Rad": (("y", "x"), np.full((2, 2), radiance), {"grid_mapping": "goes_imager_projection"}),
            "goes_imager_projection": ((), 0, mapping),
            **{"planck_fk1": 10803.3, "planck_fk2": 1392.74, "planck_bc1": 0.0755, "planck_bc2": 0.99975},
            "band_id": ("band", [band]),
        },
        {axis: (axis, [0.05, 0.050056], {"units": "rad"}) for axis in "xy"},
        {"time_coverage_start": "2021-05-18T17:01:17.1Z", "time_coverage_end": "2021-05-18T17:03:55.5Z"},
    ).to_netcdf(tmp_path / "f")
    (reading,) = read(tmp_path / "f")
    assert (reading.header.variable, float(reading.payload[0, 0])) == (name, pytest.approx(220, abs=0.01))


def test_real_msg_waits_for_its_creation(wrb, real_data):
    path = min((real_data / "satellite/msg_crr_20180601").iterdir())
    assert [(e["variable"], e["window_hours"]) for e in inspect_file(path)] == [
        ("precipitation_rate", 0),
        ("precipitation_amount", 1),
    ]
    wrb("ingest", path, "--cube", "c", "--latency", "1min", "--bbox", 5, 45, 10, 48)
    counts = [len(wrb("snapshot", "c", "--at", f"2018-06-01T12:{at}Z")["objects"]) for at in (13, 16)]
    assert counts == [0, 2]


def test_real_glm_counts_and_offsets(real_data):
    paths = sorted(real_data.glob("lightning/*/*LCFA*"))
    assert [inspect_file(path)[0]["count"] for path in paths] == [302, 277, 274, 179, 0]
    for path, start in ((paths[0], "2018-07-02 04:33:00"), (paths[3], "2020-12-31 23:59:40")):
        seconds = (next(read(path)).payload["valid_time"] - pd.Timestamp(start)).dt.total_seconds()
        assert -4 < seconds.min() < 0 and 18 < seconds.max() < 20.5
    (quiet,) = read(paths[0], ReadOptions(Box(0, 40, 5, 45)))
    assert quiet.payload["value"].tolist() == [0]


def test_the_real_glm_grid_holds_the_same_flashes(real_data):
    grid_path, *paths = sorted((real_data / "lightning/glm_20180702").iterdir())
    field = next(r.payload for r in read(grid_path) if r.header.variable == "flash_centroid_density")
    flashes, grid = pd.concat(next(read(path)).payload for path in paths), Grid.of(field)
    with np.errstate(invalid="ignore"):
        inside = grid.cell_of(*grid.from_lonlat(flashes["longitude"], flashes["latitude"]))[2]
    assert not field.isnull().any() and float(field.sum()) == pytest.approx(inside.sum(), rel=0.05)
