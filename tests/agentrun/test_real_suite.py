"""real-1: its downloads, its conversions against the prepared cases, and its contract on broken gauges."""

import hashlib
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from agentrun import evaluate
from agentrun.runs.models import Result
from benchmark.contracts.errors import Refusal
from benchmark.suites import cache
from benchmark.suites.real import amsterdam, building, origins, radar, stations
from benchmark.tasks.models import TaskSet
from benchmark.tracks.nowcast import gauges
from benchmark.tracks.short_term.targets import Targets
from tests.support.archive_server import Archive


def quiet(*progress):
    pass


def listed(name, content):
    return origins.Origin(PurePosixPath("origins/case", name), hashlib.sha256(content).hexdigest(), "")


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    archive = Archive()
    monkeypatch.setenv("WRB_HOME", str(tmp_path))
    monkeypatch.setenv("WRB_SUITE_MIRROR", f"http://127.0.0.1:{archive.server.server_port}/")
    yield archive
    archive.close()


def test_a_download_resumes_and_keeps_nothing_of_a_changed_file(mirror, tmp_path):
    wanted = [listed("a.bin", b"one"), listed("b.bin", b"two")]
    mirror.put("origins/case/a.bin", b"one")
    with pytest.raises(Refusal, match=r"case/b\.bin could not be downloaded"):
        origins.gather(wanted, None, quiet)
    mirror.put("origins/case/b.bin", b"changed")
    with pytest.raises(Refusal, match=r"case/b\.bin is changed"):
        origins.gather(wanted, None, quiet)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["a.bin"]
    mirror.put("origins/case/b.bin", b"two")
    assert origins.gather(wanted, None, quiet)["case"]["b.bin"].read_bytes() == b"two"
    assert [path for path, *_ in mirror.log].count("origins/case/a.bin") == 1


def test_a_folder_is_searched_by_name_and_checksum(tmp_path):
    for folder, content in (("old", b"other"), ("deep/er", b"one")):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "a.bin").write_bytes(content)
    assert origins.gather([listed("a.bin", b"one")], tmp_path, quiet)["case"]["a.bin"].parent.name == "er"
    with pytest.raises(Refusal, match=r"a\.bin is changed"):
        origins.gather([listed("a.bin", b"two")], tmp_path, quiet)
    with pytest.raises(Refusal, match=r"b\.bin is missing"):
        origins.gather([listed("b.bin", b"one")], tmp_path, quiet)


def test_playing_starts_no_download(mirror):
    with pytest.raises(Refusal, match="wrb suite get real-1"):
        evaluate("fixed-sop", suite="real-1", workers=1, progress=False)
    assert not mirror.log


@pytest.fixture
def inputs(real_data):
    return origins.gather(origins.origins(), real_data, quiet)


def in_canonical_units(table):
    value, units = table["value"], table["units"]
    return value.mask(units == "K", value - 273.15).mask(units == "degF", (value - 32) / 1.8)


@pytest.mark.parametrize("case", stations.CASES)
def test_station_cases_equal_the_prepared_ones(inputs, real_data, case):
    folder, convert, _ = stations.CASES[case]
    made = pd.concat(one.rows.assign(source=one.provenance.card.name) for one in convert(inputs[folder]))
    for name, own, more in (
        ("observations", made[made["source"] == "stations"], []),
        ("forecasts", made[made["source"] != "stations"], ["source", "issue_time", "member"]),
    ):
        known = pd.read_csv(
            real_data / "cases" / case / f"{name}.csv.gz", dtype={"station": str, "member": str}
        )
        for column in {"valid_time", "issue_time"} & set(known):
            known[column] = pd.to_datetime(known[column]).dt.tz_localize(None)
        key = ["station", "valid_time", "variable", *more]
        both = own.merge(known.fillna({"member": ""}).assign(value=in_canonical_units(known)), on=key)
        assert len(both) == len(own) == len(known)
        assert (both["value_x"] - both["value_y"]).abs().max() <= 0.0101
        assert (both["window_hours_x"] == both["window_hours_y"]).all()


@pytest.mark.parametrize("number", [0, 8])
def test_mrms_storms_equal_the_prepared_ones(inputs, real_data, number):
    known = xr.load_dataset(real_data / f"cases/mrms_storm_{number:02d}/radar.nc")["precipitation_rate"]
    made = list(radar.mrms_storm(inputs[f"mrms_storm_{number:02d}"], number))
    np.testing.assert_allclose([one.payload for one in made], known, atol=0.051)
    assert [one.header.valid_time.replace(tzinfo=None) for one in made] == list(known.indexes["time"])


def test_gothenburgs_gauges_lie_under_its_radar(inputs):
    files = inputs["openmrg_201507"]
    record = radar.open_record("openmrg_201507", files)
    gauged, frame, *_ = radar.episode("openmrg_201507", files, radar.episodes_of(record)[0])
    longitude, latitude = radar.Grid.of(frame.payload).to_lonlat(*np.meshgrid(record.x, record.y))
    np.testing.assert_allclose([longitude, latitude], [record.lon, record.lat], atol=0.02)
    assert gauged.rows["station"].nunique() == 11
    assert float(record.max()) == pytest.approx(158.24)


def test_amsterdams_hours_are_those_that_its_producers_describe(inputs):
    files = inputs["amsterdam_gauges"]
    (amounts, flags), truth = amsterdam.hourly_gauges(files), amsterdam.hourly_radar(files)
    assert amounts.median(axis=1).corr(truth.median(axis=1)) > 0.85  # An hour off, it is 0.58.
    wet = amounts[amounts.median(axis=1) >= 0.3]
    assert len(wet) == pytest.approx(1081, abs=5)
    assert flags.loc[wet.index].to_numpy()[wet.notna()].mean() == pytest.approx(0.12, abs=0.005)


def test_the_median_ignores_a_wild_gauge_and_the_mean_does_not():
    hour = "2020-01-01T00:00Z"
    fixed = {"variable": "precipitation_amount", "units": "mm", "window_hours": 1, "observed_by": "x"}
    targets = Targets(
        **fixed, origin=hour, times=[hour], stations=["A"], positions=[(5, 52)], climatology=[1]
    )
    reports = pd.DataFrame(
        {"station": list("abc"), "value": [1, 4, 1600], "longitude": 5.0, "latitude": 52.0}
    )

    def middle(method, **weights):
        return float(np.median(np.sqrt(gauges.estimate(targets, reports, weights, method, 3).members)))

    assert middle("median") == pytest.approx(2)
    assert middle("mean") == pytest.approx((1 + 2 + 40) / 3)
    assert middle("mean", c=0) == pytest.approx(1.5)


def test_one_click_loads_real_weather_on_which_every_track_plays(
    db, real_data, inputs, tmp_path, monkeypatch, client_as, run_jobs, wrb
):
    """On one episode of Gothenburg, one station case and the first weeks of Amsterdam."""
    hourly, cases = amsterdam.hourly_gauges, building.cases_of
    kept = ("amsterdam", "uw_precipitation", "openmrg_201507_2")
    monkeypatch.setattr(cache, "home_folder", lambda: tmp_path)
    monkeypatch.setattr(building, "gather", lambda *_: inputs)
    monkeypatch.setattr(building, "cases_of", lambda found: (c for c in cases(found) if c.name in kept))
    monkeypatch.setattr(building, "_LAST_EPISODES_IN_TEST", {"openmrg_201507": 3})
    monkeypatch.setattr(amsterdam, "hourly_gauges", lambda files: [part[:1400] for part in hourly(files)])
    admin = client_as("admin")
    assert "Get real-1" in admin.get("/", follow=True).text
    admin.post("/suites/real-1/load/")
    run_jobs()
    assert "Get real-1" not in admin.get("/suites/").text
    assert TaskSet.objects.filter(card__suite="real-1", simulated=False).count() == 3

    served = wrb("run", "--agent", "cross-checked", "--suite", "real-1")
    local = evaluate("cross-checked", suite="real-1", workers=1, progress=False)
    assert served["failed"] == 0
    assert served["gwas"] == pytest.approx(local.gwas)
    assert list(local.conditions) == ["clean", "injected", "natural"]
    episode = Result.objects.filter(contract="gauge-rain").first().episode_id
    assert admin.get(f"/runs/episodes/{episode}/").status_code == 200

    seen = set()
    evaluate(
        lambda e: seen.update(one["source"] for one in e.call("list_sources")["sources"]),
        **{"suite": "real-1", "tracks": "T1", "workers": 1, "progress": False},
    )
    assert gauges.RECORD in seen and not seen & {gauges.TRUTH, gauges.HINDSIGHT}
    [board] = wrb("leaderboard", "publish", "v1")["boards"]
    assert (board["axes"]["data"], board["axes"]["availability"]) == ("real", "assumed")
    assert (
        wrb("run", "--agent", "fixed-sop", "--cube", "real-1-uw-precipitation", "--limit", 5)["failed"] == 0
    )
    assert wrb("audit")["faults"] == 0
