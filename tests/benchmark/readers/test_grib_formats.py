from datetime import timedelta

import eccodes
import numpy as np
import pytest

from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import Grid
from benchmark.readers.grib import raw_messages
from benchmark.readers.inspection import inspect_file
from benchmark.readers.reading import Box, ReadOptions
from benchmark.readers.registry import read

IDAHO = "nwp/hrrr_idaho/hrrr.20180722"


def message(values, sample="regular_ll_sfc_grib2", **keys):
    handle = eccodes.codes_grib_new_from_samples(sample)
    corners = {
        **{"latitudeOfFirstGridPointInDegrees": 36.0, "latitudeOfLastGridPointInDegrees": 35.0},
        **{"longitudeOfFirstGridPointInDegrees": 262.0, "longitudeOfLastGridPointInDegrees": 263.0},
    }
    for key, value in ({"Ni": 2, "Nj": 2, "bitsPerValue": 16} | corners | keys).items():
        eccodes.codes_set(handle, key, value)
    eccodes.codes_set_values(handle, np.array(values, float))
    return eccodes.codes_get_message(handle)


def by_variable(path, options=None):
    return {(r.header.variable, r.header.window_hours): r for r in read(path, options)}


def test_a_real_9999_is_no_gap(tmp_path):
    (path := tmp_path / "f").write_bytes(
        message([9999, 1, -5, 2], shortName="orog", missingValue=-5, bitmapPresent=1)
    )
    np.testing.assert_array_equal(next(read(path)).payload, [[9999, 1], [np.nan, 2]])


def test_two_fields_in_one_message(tmp_path):
    u, v = message([3] * 4, shortName="10u"), message([4] * 4, shortName="10v")
    at = 16
    while v[at + 4] != 4:
        at += int.from_bytes(v[at : at + 4])
    body = u[16:-4] + v[at:]
    (path := tmp_path / "f").write_bytes(u[:8] + (16 + len(body)).to_bytes(8) + body)
    found = {entry["variable"]: entry["max"] for entry in inspect_file(path)}
    expected = {"eastward_wind": 3, "northward_wind": 4, "wind_speed": 5, "wind_from_direction": 216.87}
    assert found == pytest.approx(expected, abs=0.01)


def test_overlapping_buckets_and_sub_hourly_windows(tmp_path):
    total = {"productDefinitionTemplateNumber": 8, "parameterCategory": 1, "parameterNumber": 8, "centre": 7}
    steps = ("0-0", "6-9", "6-12", "6-12", "30m-45m")
    (path := tmp_path / "f").write_bytes(
        b"".join(message([1, 2, 3, 4], **total, stepType="accum", stepRange=s) for s in steps)
    )
    found = [
        ((r.header.valid_time - r.header.issue_time) / timedelta(hours=1), r.header.window_hours)
        for r in read(path)
    ]
    assert found == [(9, 3), (12, 6), (0.75, 0.25)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: message([1] * 4)[:-9], "truncated"),
        (lambda: message([1] * 4, Ni=20000, Nj=20000), "over the limit"),
        (
            lambda: eccodes.codes_get_message(eccodes.codes_grib_new_from_samples("reduced_gg_pl_32_grib2")),
            "regrid",
        ),
    ],
)
def test_bad_messages(tmp_path, content, cause):
    (path := tmp_path / "f").write_bytes(content())
    with pytest.raises(Refusal, match=f"message 1.*{cause}"):
        inspect_file(path)


@pytest.mark.parametrize(
    ("name", "source", "end", "hours"),
    [
        ("radar/qpe_202208/st4_conus.2022081004.01h.grb2", "stage4", "2022-08-10T04", 1),
        ("radar/qpe_202208/st4_conus.2022080718.06h.grb2", "stage4", "2022-08-07T18", 6),
        ("radar/qpe_202208/2022080914z.grib.gz", "rfc", "2022-08-09T14", 1),
        ("radar/qpe_202208/MSR_mpe-lx_2022080922z.grb", "rfc-ncrfc", "2022-08-09T22", 1),
        ("nwp/wrf_stage2_20050807/ST2ml/ST2ml2005080700.Grb_G212", "stage2", "2005-08-07T00", 1),
    ],
)
def test_analyses_are_observations_dated_by_their_end(real_data, name, source, end, hours):
    (entry,) = inspect_file(real_data / name)
    assert entry["source"].startswith(source)
    found = [entry[key] for key in ("variable", "valid_time", "window_hours", "issue_time")]
    assert found == ["precipitation_amount", f"{end}:00:00Z", hours, None]


@pytest.mark.parametrize(
    "name",
    [
        "nwp/hrrr_conus/subset_20201214_hrrr.t00z.wrfsfcf12.grib2",
        "radar/qpe_202208/st4_conus.2022081004.01h.grb2",
        "nwp/aifs/aifs-single-t500.grib2",
        "ensemble/gefs_20210416/GFSE_20210416_0000_avg_f006.grb2",
    ],
)
def test_values_lie_where_eccodes_puts_them(real_data, name):
    reading = next(read(real_data / name, ReadOptions(Box(-125, 30, -80, 48))))
    handle = eccodes.codes_new_from_message(next(raw_messages(real_data / name)))
    lon, lat, values = (
        eccodes.codes_get_array(handle, key)[::97] for key in ("longitudes", "latitudes", "values")
    )
    grid = Grid.of(reading.payload)
    rows, columns, inside = grid.cell_of(*grid.from_lonlat((lon + 180) % 360 - 180, lat))
    expected = np.where(values == 9999, np.nan, values) - 273.15 * (reading.header.units == "degC")
    assert inside.sum() > 25
    np.testing.assert_allclose(reading.payload.values[rows, columns][inside], expected[inside], atol=1e-4)


def test_hrrr_windows_and_headers_over_names(real_data):
    assert [e["window_hours"] for e in inspect_file(min((real_data / "nwp/hrrr_conus").iterdir()))] == [12, 1]
    for name, run in (("t01z.wrfsfcf03", 3), ("t04z.wrfsfcf02", 5)):
        header = next(read(real_data / IDAHO / f"hrrr.{name}.grib2")).header
        assert (header.issue_time.hour, header.valid_time.hour, header.part) == (run, run + 1, "")


def test_hrrr_wind_is_turned_by_noaas_formula(real_data):
    found = by_variable(real_data / IDAHO / "hrrr.t00z.wrfsfcf01.grib2")
    u, v, direction = (found[name, 0].payload for name in ("x_wind", "y_wind", "wind_from_direction"))
    grid = Grid.of(u)
    angle = np.radians(0.622515 * (grid.to_lonlat(*np.meshgrid(grid.x, grid.y))[0] + 97.5))
    east, north = np.cos(angle) * u + np.sin(angle) * v, -np.sin(angle) * u + np.cos(angle) * v
    error = (direction - np.degrees(np.arctan2(-east, -north)) + 180) % 360 - 180
    assert np.abs(error).max() < 0.01 and np.abs(np.degrees(angle)).min() > 10


def test_upper_air_is_a_variable_of_its_own(real_data):
    (entry,) = inspect_file(real_data / "nwp/aifs/aifs-single-t500.grib2")
    assert (entry["variable"], entry["stored_as"]) == ("air_temperature", "air_temperature@500hPa")


def test_mean_and_spread_are_told_by_template(real_data, tmp_path):
    (tmp_path / "f").write_bytes(
        b"".join(p.read_bytes() for p in sorted((real_data / "ensemble/gefs_20210416").iterdir()))
    )
    mean, spread = inspect_file(tmp_path / "f")
    assert (mean["parts"], spread["parts"]) == (["mean"], ["spread"])
    assert (mean["max"], spread["max"]) == pytest.approx((314.5 - 273.15, 4.18), abs=0.05)


def correlation(first, second):
    both = ~np.isnan(first + second)
    return np.corrcoef(first[both], second[both])[0, 1], both.sum()


def test_wrf_ensemble_against_stage_iv(real_data):
    case = real_data / "ensemble/wrf_stage4_2009123112"
    members = [by_variable(path) for path in case.glob("*/*")]
    assert {m["reflectivity", 0].header.part for m in members} == {p.name for p in case.glob("arw*")}
    truth = next(read(case / "ST4.2010010112.24h")).payload.values
    mean = np.mean([m["precipitation_amount", 24].payload for m in members], axis=0)
    assert (correlation(mean, truth)[0], np.isnan(truth).mean()) == pytest.approx((0.75, 0.41), abs=0.005)


def test_a_folder_is_a_member_only_beside_another_of_the_same_run(tmp_path):
    for folder, value, day in (("a", 1, 1), ("b", 2, 1), ("next-day", 3, 2)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "f").write_bytes(message([value] * 4, centre=74, day=day))
    assert [next(read(tmp_path / name / "f")).header.part for name in ("a", "b", "next-day")] == [
        "a",
        "b",
        "",
    ]


def test_wrf_against_stage_ii_on_grid_212(real_data):
    case = real_data / "nwp/wrf_stage2_20050807"
    forecast = by_variable(case / "wrfprs_ruc13_24.tm00_G212")["precipitation_amount", 24].payload
    truth = sum(next(read(path)).payload.values for path in sorted(case.glob("ST2ml/*"))[1:])
    assert correlation(forecast.values, truth) == pytest.approx((0.19, 6412), abs=0.005)
    grid = Grid.of(forecast)
    assert np.ravel(grid.to_lonlat(grid.x[-1], grid.y[0])) == pytest.approx((-49.385, 57.290), abs=0.005)


def test_era5_is_retrospective(real_data):
    reading = next(read(real_data / "climate/era5/era5-2mt-2019-03-uk.grib"))
    assert reading.provenance.retrospective and reading.header.issue_time is None
    assert reading.payload.shape == (33, 49)


@pytest.mark.parametrize(
    "patterns",
    [
        ("ensemble/wrf_stage4_2009123112",),
        ("nwp/wrf_stage2_20050807/ST2ml", "nwp/wrf_stage2_20050807/*_24.*"),
    ],
)
def test_a_real_forecast_grid_gives_a_scored_task(wrb, real_data, patterns):
    from benchmark.tasks.models import StoredTask

    wrb(
        "ingest",
        *(p for pattern in patterns for p in real_data.glob(pattern)),
        "--cube",
        "c",
        "--latency",
        "4h",
    )
    result = wrb("run", "--agent", "fixed-sop", "--track", "T2", "--cube", "c")
    rows = [row for row in result["tracks"]["T2"]["metrics"] if row["name"] == "crps"]
    assert not result["failed"] and {row["variable"] for row in rows} == {"precipitation_amount"}
    assert any(
        task.task.params.get("grid") and task.task.params["window_hours"] == 24
        for task in StoredTask.objects.all()
    )


def test_verify_picks_the_observed_field_from_a_models_file(wrb, real_data):
    case = real_data / "ensemble/wrf_stage4_2009123112"
    paths = (case / "arw-fer-gep1/d01_2009123112_02400.grib", case / "ST4.2010010112.24h")
    forecast, observed = (
        eccodes.codes_get_values(eccodes.codes_new_from_message([*raw_messages(p)][-1])) for p in paths
    )
    wet = (observed >= 12.5) & (observed != 9999)
    expected = (forecast[wet] >= 12.5).mean()
    assert wrb("verify", *paths, "--threshold", 12.5, "--window", 3)["pod"] == pytest.approx(
        expected, abs=1e-3
    )
