"""`wrb ask`, `wrb inspect` and the corrections that they share, on files made here."""

import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from benchmark.archives.manifest import Options
from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import Original

DAYS = pd.date_range("2001-01-01", "2001-01-31")
TOTAL = "total rain in January 2001"


def saved(tmp_path, header, row, encoding="utf-8", end=()):
    lines = [header, *(row.format(day=day, n=day.day) for day in DAYS), *end]
    (path := tmp_path / "saved.csv").write_text("\n".join(lines), encoding)
    return path


def test_both_commands_under_an_ascii_locale(tmp_path):
    path = saved(tmp_path, "日期,站名,最高气温(℃)", "{day:%Y/%m/%d},北京,{n}", "gbk")
    plain = os.environ | {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "WRB_HOME": str(tmp_path),
    }

    def run(*arguments):
        command = [sys.executable, "-c", "from wrb_web.main import main; main()", *map(str, arguments)]
        return subprocess.run(command, env=plain, capture_output=True, check=True).stdout.decode()

    reply = json.loads(run("ask", "北京哪一天最热", "--data", path, "--json"))
    assert reply["calls"][0]["result"]["maximum"] == 31 and "31°C（2001-01-31）" in reply["answer"]
    shown = run("inspect", path)
    assert all(
        words in shown
        for words in ("gb2312", "最高气温(℃): air_temperature_max, ℃", "2001-01-01 to 2001-01-31")
    )


@pytest.mark.parametrize(
    ("header", "row", "end", "options"),
    [
        ("date,rain\n,mm", "{day:%F},{n}", ["Total,496"], []),
        (
            "Tag;Regen",
            "{day:%d.%m.%Y};{n}0",
            [],
            ["--column=Tag=date", "--column=Regen=rain", "--unit=Regen=0.1 mm"],
        ),
        ("year,month,day,rain (mm)", "2001,Jan,{n},{n}", ["2001,Feb,1,-77"], ["--missing=-77"]),
        ("年,月,日,降水量（0.1mm）", "２００１,１,{n},{n}0", ["2001,2,1,32766"], []),
        ("timestamp,rain (mm)", "{day:%F}T00:00:00+08:00,{n} mm", [], []),
    ],
    ids=["units and total", "named by the user", "month names", "full width", "local midnight"],
)
def test_ask_and_inspect_read_a_table_alike(wrb, tmp_path, header, row, end, options):
    path = saved(tmp_path, header, row, end=end)
    assert wrb("ask", TOTAL, "--data", path, *options)["calls"][0]["result"]["mean"] == pytest.approx(496)
    [found] = wrb("inspect", path, *options)["objects"]
    assert (found["min"], found["max"], found["count"], found["window_hours"]) == (1, 31, 31, 24)


def test_a_repeated_odd_value_is_asked_about(wrb, tmp_path):
    path = saved(tmp_path, "date,rain (mm)", "{day:%F},{n}", end=["2001-02-01,99.9", "2001-02-02,99.9"])
    reply = wrb("ask", "wettest day", "--data", path)
    assert reply["status"] == "clarify" and "--missing 99.9" in reply["answer"]
    for said, most in (("99.9", 31), ("none", 99.9)):
        assert (
            wrb("ask", "wettest day", "--data", path, "--missing", said)["calls"][0]["result"]["maximum"]
            == most
        )
    with pytest.raises(Refusal, match=r"(?s)--missing 99\.9.*rain \(mm\): precipitation_amount"):
        wrb("inspect", path)


def test_ingest_keeps_the_corrections_for_a_rebuild(wrb, tmp_path):
    path = saved(tmp_path, "Ort,valid_time,variable,Wert,units", "A,{day:%F},air_temperature,{n},degC")
    said = ["--column=Ort=station", "--column=Wert=value"]
    assert wrb("ingest", path, "--cube=own", "--latency=1h", *said)["added"] == 31
    kept = Options(corrections=Original.objects.get().options["corrections"])
    assert kept.corrections.columns == {"Ort": "station", "Wert": "value"}


def test_rain_that_accumulates_from_midnight(wrb, tmp_path):
    times = pd.date_range("2001-01-01 01:00", "2001-02-01", freq="h")
    metres = np.tile(np.arange(1, 25) * 1e-4, 31)[:, None, None] * np.ones((2, 2))
    axes = {"valid_time": times, "latitude": [48, 47.9], "longitude": [8, 8.1]}
    xr.DataArray(metres, axes, name="tp", attrs={"units": "m"}).to_netcdf(path := tmp_path / "land.nc")
    for options, total in (([], 31 * 2.4), (["--rain-window=1h"], 31 * 30)):
        found = wrb("ask", TOTAL, "--data", path, *options)["calls"][0]["result"]["mean"]
        assert found == pytest.approx(total, rel=2e-3)
    assert wrb("inspect", path)["read"][0]["rain_window"] == "since-midnight"


def test_a_row_a_variable_with_months_across(wrb, tmp_path):
    months = ",".join(f"{day:%b}".upper() for day in pd.date_range("2001", periods=12, freq="MS"))
    lines = [
        "NASA/POWER",
        f"PARAMETER,YEAR,{months},ANN",
        "T2M,2001" + ",5" * 13,
        "PRECTOTCORR,2001" + ",2" * 13,
    ]
    (path := tmp_path / "power.csv").write_text("\n".join(lines))
    assert wrb("ask", "total rain in 2001", "--data", path)["calls"][0]["result"]["mean"] == pytest.approx(
        730
    )


def test_implausibly_wet_days_are_asked_about(wrb, tmp_path):
    rain = pd.Series(50, pd.date_range("2001", "2001-12-31"), name="rain (mm)")
    rain.to_csv(path := tmp_path / "wet.csv", index_label="date")
    assert "tenths" in wrb("ask", TOTAL, "--data", path)["answer"]
    assert wrb("ask", TOTAL, "--data", path, "--unit=rain=0.1 mm")["calls"][0]["result"]["mean"] == 155
