import gzip
import re
from contextlib import closing
from datetime import UTC, datetime

import eccodes
import numpy as np
import pandas as pd
import pytest

from benchmark.archives.feeds import iem
from benchmark.archives.feeds.forecasts import FIELDS
from benchmark.archives.fetching import fetch
from benchmark.archives.indexes import spans_of
from benchmark.archives.request import checked
from benchmark.contracts.base import iso
from benchmark.contracts.errors import Refusal
from benchmark.evidence import store
from benchmark.evidence.models import EventCube
from benchmark.readers.grib import raw_messages
from benchmark.readers.registry import read
from tests.support import storm_files
from tests.support.radar import mrms_message
from tests.support.storm_archive import StormArchive
from wrb_web.jobs.services import JobCancelled

pytestmark = pytest.mark.django_db
BOX, PERIOD = (-98.5, 35, -97, 36.5), ("2021-05-01T12:00Z", "2021-05-01T12:10Z")


@pytest.fixture
def get(wrb):
    def run(source, period=PERIOD, box=BOX, *more):
        return wrb(
            "fetch", source, "--start", period[0], "--end", period[1], "--bbox", *box, "--cube", "c", *more
        )

    return run


def held(**filters):
    return list(EventCube.objects.get(name="c").contents.filter(**filters).order_by("valid_time", "revision"))


def timings(**filters):
    return [(iso(item.available_time)[11:], item.basis) for item in held(**filters)]


def test_pages_gaps_and_upload_times(get, archive, frames):
    archive.uploaded[frames[1]] = "2025-05-20T18:07:12"
    result = get("mrms")
    assert result["gaps"] == [
        "PrecipRate_00.00: nothing between 2021-05-01T12:04:00Z and 2021-05-01T12:08:00Z"
    ]
    assert timings()[:3] == [("12:02:30Z", "recorded"), ("12:07:00Z", "rule"), ("12:06:30Z", "recorded")]
    assert (result["added"], get("mrms")["added"]) == (5, 0)
    assert not any(authorization for *_, authorization in archive.log)


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_busy_and_broken_answers_are_retried_from_where_they_stopped(get, archive, frames, honours_ranges):
    archive.busy.update({"noaa-mrms-pds/": 2, frames[0]: 3})
    archive.cut_short[frames[1]], archive.honours_ranges = 1, honours_ranges
    assert get("mrms")["added"] == 5
    size = len(archive.files[frames[1]])
    assert [span for path, span, _ in archive.log if path == frames[1]] == [
        None,
        f"bytes={size // 2}-{size - 1}",
    ]


def test_failing_and_damaged_files_are_gaps_that_a_later_fetch_fills(get, archive, frames):
    archive.busy[frames[0]], sound = 5, archive.files[frames[2]]
    archive.files[frames[2]] = sound[:-30]
    result = get("mrms")
    assert result["added"] == 3
    assert re.search("120000.grib2.gz: it failed 5 times.*120400.grib2.gz: .*truncated", str(result["gaps"]))
    archive.files[frames[2]] = sound
    assert get("mrms")["added"] == 2


def test_a_cancelled_fetch_downloads_nothing_twice(archive, frames):
    def cancel(done, total, text):
        if done == 3:
            raise JobCancelled

    request = checked(source="mrms", start=PERIOD[0], end=PERIOD[1], bbox=BOX)
    with pytest.raises(JobCancelled):
        fetch([request], "c", cancel)
    assert fetch([request], "c", lambda *_: None)["added"] == 5
    assert sorted(path for path, *_ in archive.log if path in frames) == frames


def test_thinning(get, frames):
    assert get("mrms", PERIOD, BOX, "--every", "10min")["added"] == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("radar",), "no archive named 'radar'"),
        (("mrms", PERIOD[::-1]), "before it starts"),
        (("mrms", (PERIOD[0], "2022-01-01")), "longer than 31 days"),
        (("mrms", PERIOD, (-97, 35, -98, 36)), "not west, south"),
        (("mrms", PERIOD, (0, 40, 5, 45)), "nothing was fetched.*is outside"),
        (("glm",), "nothing was fetched.*GLM-L2-LCFA: nothing between"),
    ],
)
def test_bad_requests_store_nothing(get, frames, arguments, cause):
    with pytest.raises(Refusal, match=cause):
        get(*arguments)
    assert not EventCube.objects.exists()


def test_tests_have_the_archives_switched_off(settings):
    assert not any(settings.WRB_ARCHIVE_URLS.values())


def test_an_archive_that_is_switched_off_says_so(get, archive, settings):
    settings.WRB_ARCHIVE_URLS = archive.addresses | {"buckets": ""}
    with pytest.raises(Refusal, match="WRB_BUCKET_URL is empty"):
        get("mrms")


def test_real_mrms_before_the_bucket(get, archive, real_data):
    path = min((real_data / "radar/mrms_preciprate_20190610").iterdir())
    archive.put(
        f"mtarchive/2019/06/10/mrms/ncep/PrecipRate/{path.name}.gz", gzip.compress(path.read_bytes(), 1)
    )
    assert get("mrms", ("2019-06-10T00:00Z", "2019-06-10T00:01Z"))["gaps"] == []
    assert timings() == [("00:05:00Z", "rule")]


def test_real_pass_2_revises_pass_1(get, wrb, archive, real_data):
    for path in (real_data / "radar/qpe_202208").glob("MRMS*"):
        archive.put(f"noaa-mrms-pds/CONUS/{path.name[5:36]}/20220809/{path.name}", path.read_bytes())
    assert get("mrms-qpe", ("2022-08-09T15:00Z",) * 2, (-92, 30, -82, 40))["gaps"] == []
    first, second = held()
    shown = [
        wrb("snapshot", "c", "--at", f"2022-08-09T{at}Z")["objects"] for at in ("15:59", "16:59", "17:00")
    ]
    assert [[item["sha256"] for item in objects] for objects in shown] == [
        [],
        [first.sha256],
        [second.sha256],
    ]
    assert first.sha256 != second.sha256


def test_ranges_of_a_real_index(real_data):
    spans = spans_of((real_data / "nwp/idx/hrrr.t00z.wrfsfcf08.grib2.idx").read_text(), FIELDS, 2 * 10**8)
    assert [first for first, _ in spans] == [
        0,
        3724373,
        27844215,
        45276939,
        49305799,
        52902118,
        61979275,
        62669071,
    ]
    assert spans[5] == (52902118, 57665348)  # Both wind components, up to the hour's maximum.


def test_real_hrrr_by_byte_range(get, archive, real_data):
    path = real_data / "nwp/hrrr_idaho/hrrr.20180722/hrrr.t02z.wrfsfcf01.grib2"
    names = {11: "TMP:2 m above ground", 16: "UGRD:10 m above ground", 17: "VGRD:10 m above ground"}
    index, offset = "", 0
    for number, raw in enumerate(raw_messages(path), start=1):
        index += f"{number}:{offset}:d=2018072202:{names.get(number, 'VIS:surface')}:1 hour fcst:\n"
        offset += len(raw)
    key = f"noaa-hrrr-bdp-pds/hrrr.20180722/conus/{path.name}"
    archive.put(key, path.read_bytes(), "2018-07-22T02:54:00")
    archive.put(f"{key}.idx", index.encode())
    result = get("hrrr", ("2018-07-22T04:00Z",) * 2, (-117, 42, -116, 43), "--leads", 1, 3)
    assert result["gaps"][:2] == [
        "HRRR run of 2018-07-22 02 UTC: missing hrrr.t02z.wrfsfcf03.grib2",
        "HRRR run of 2018-07-22 03 UTC: missing altogether",
    ]
    assert {i.variable for i in held()} == {
        "air_temperature",
        "x_wind",
        "y_wind",
        "wind_speed",
        "wind_from_direction",
    }
    assert timings(variable="wind_speed", model_version="v3") == [("02:54:00Z", "recorded")]
    assert [bool(span) for asked, span, _ in archive.log if asked == key] == [True, True]


def test_a_missing_gefs_member_is_reported(get, archive, real_data):
    """The members are the real mean with a member's header."""
    handle = eccodes.codes_new_from_message(
        min((real_data / "ensemble/gefs_20210416").iterdir()).read_bytes()
    )
    for number, member in ((0, "gec00"), (2, "gep02")):
        eccodes.codes_set_key_vals(handle, f"productDefinitionTemplateNumber=1,perturbationNumber={number}")
        key = f"noaa-gefs-pds/gefs.20210416/00/atmos/pgrb2sp25/{member}.t00z.pgrb2s.0p25.f006"
        archive.put(key, eccodes.codes_get_message(handle))
        archive.put(f"{key}.idx", b"1:0:d=2021041600:TMP:2 m above ground:6 hour fcst:ENS=+1\n")
    result = get("gefs", ("2021-04-16T06:00Z",) * 2, BOX, "--leads", 6, "--members", 3)
    assert result["gaps"][0].endswith("00 UTC: missing gep01.t00z.pgrb2s.0p25.f006")
    assert sorted(item.part for item in held()) == ["c00", "p02"]
    assert timings() == [("03:49:00Z", "rule")] * 2  # 226 min, and 6/240 of the 113 more to 240 h.


def test_real_glm_across_new_year(get, archive, real_data):
    path = min((real_data / "lightning/glm_edge_cases").iterdir())
    archive.put(f"noaa-goes16/GLM-L2-LCFA/2020/366/23/{path.name}", path.read_bytes(), "2021-01-01T00:00:20")
    result = get("glm", ("2020-12-31T23:59:40Z", "2021-01-01T00:01Z"), (-130, -55, -20, 55))
    assert result["gaps"] == ["GLM-L2-LCFA: nothing between 2020-12-31T23:59:40Z and 2021-01-01T00:01:00Z"]
    assert timings() == [("00:00:20Z", "recorded")]


def test_goes_takes_only_the_window_band(get, archive, real_data):
    """The real surface temperature stands in for imagery, of which there is no real file."""
    content = min((real_data / "satellite/goes16_abi").iterdir()).read_bytes()
    for band in ("C02", "C13"):
        name = f"OR_ABI-L2-CMIPC-M6{band}_G16_s20211381700538_e20211381700595_c20211381701211.nc"
        archive.put(f"noaa-goes16/ABI-L2-CMIPC/2021/138/17/{name}", content, "2021-05-18T17:01:40")
    assert get("goes", ("2021-05-18T17:00Z", "2021-05-18T17:04Z"), (-125, 20, -65, 50))["files"] == 1
    assert timings() == [("17:01:40Z", "recorded")]


def test_real_asos_by_state(get, archive, real_data):
    lines = (real_data / "stations/iem-asos/asos.txt").read_bytes().splitlines(keepends=True)
    archive.networks["NY_ASOS"] = b"".join(lines[:30])
    result = get("asos", ("2019-11-01T00:30Z", "2019-11-01T03:00Z"), (-74.3, 40.5, -73.7, 40.9))
    assert result["gaps"] == ["ASOS reports of NJ: there are none in the period"]
    assert timings(variable="air_temperature") == [(f"0{hour}:06:00Z", "rule") for hour in (1, 2, 3)]


def test_real_warnings_by_state_and_in_pages(get, archive, real_data, monkeypatch):
    monkeypatch.setattr(iem, "PAGE_SIZE", 2)
    for path in sorted((real_data / "text/nws/FFWOKX").iterdir()):
        stamp, product = re.search(r"KOKX (\d{6}).*\s+(\w{6})", path.read_text()).groups()
        archive.products.append((f"{product}_202307{stamp}.txt", path.read_bytes()))
    wanted = len(archive.products)
    archive.products.append(("FFWLCH_202307091700.txt", (real_data / "text/nws/FFWLCH_0.txt").read_bytes()))
    result = get("nws", ("2023-07-09T00:00Z", "2023-07-11T00:00Z"), (-74.5, 40.8, -73.5, 41.6))
    assert (result["added"], result["gaps"]) == (wanted, [])
    assert timings()[0] == ("16:13:00Z", "rule")


def test_a_quiet_days_discussions_are_chosen_by_place_and_from_before_the_period(get, archive):
    archive.stations["OK_ASOS"] = [(-97.6, 35.4, "OUN"), (-95.9, 36.2, "TSA")]
    earlier = datetime(2021, 5, 1, 9, tzinfo=UTC)
    archive.products = [storm_files.text("AFD", office, earlier) for office in ("OUN", "TSA", "BOX")]
    result = get("nws")
    assert (result["added"], result["gaps"], timings()) == (1, [], [("09:02:00Z", "rule")])
    assert "OUN" in held()[0].part


def test_washingtons_airports_are_asked_for_in_virginias_network(get, archive):
    archive.networks["DC_ASOS"] = b"station,valid,lon,lat,tmpf\nALL,2021-05-01 12:05,-77.0,38.9,50\n"
    archive.networks["VA_ASOS"] = b"station,valid,lon,lat,tmpf\nDCA,2021-05-01 12:05,-77.03,38.85,68\n"
    assert get("asos", PERIOD, (-77.1, 38.8, -76.9, 39))["files"] == 1


def test_the_archives_earlier_keys(get, archive):
    name = "mtarchive/2020/05/01/mrms/ncep/GaugeCorr_QPE_01H/GaugeCorr_QPE_01H_00.00_20200501-120000.grib2.gz"
    archive.put(name, gzip.compress(mrms_message(np.ones((20, 20)), number=9)))
    assert get("mrms-qpe", ("2020-05-01T12:00Z",) * 2)["gaps"] == []
    assert [(item.source, item.window_hours) for item in held()] == [("mrms-qpe", 1)]

    content, index = storm_files.model(BOX, datetime(2018, 7, 26, tzinfo=UTC), 6, 0)
    archive.put(key := "noaa-gefs-pds/gefs.20180726/00/gec00.t00z.pgrb2af006", content)
    archive.put(f"{key}.idx", index)
    assert get("gefs", ("2018-07-26T06:00Z",) * 2, BOX, "--leads", 6, "--members", 1)["files"] == 1


def test_every_row_of_the_mrms_table_is_read_as_it_says_or_refused(real_data, tmp_path):
    table = pd.read_csv(real_data / "radar/mrms_tables/UserTable_MRMS_v12.2.csv", encoding="latin-1")
    wanted = r"PrecipRate|(Radar|Multi).*QPE_\d.*|(Merged)?ReflectivityAtLowest.*|SeamlessHSR"
    wanted += r"|MergedReflectivity(Q|QC)?Composite(5km)?"
    for row in (
        table.dropna(subset="Parameter").astype({"Category": int, "Parameter": int}).to_dict("records")
    ):
        values = (
            [[float(row["Missing"]), float(row["No Coverage"])], [1, 2]]
            if row["Unit"] in ("dBZ", "mm", "mm/hr")
            else np.eye(2)
        )
        (path := tmp_path / "m.grib2").write_bytes(
            mrms_message(values, category=row["Category"], number=row["Parameter"])
        )
        try:
            [reading] = read(path)
        except Refusal:
            assert not re.fullmatch(wanted, row["Name"]), row["Name"]
            continue
        window = re.search(r"_(\d\d)([HM])", row["Name"])
        assert reading.header.window_hours == (
            int(window[1]) / (60 if window[2] == "M" else 1) if window else 0
        )
        assert reading.header.units == row["Unit"].replace("/hr", " h-1")
        np.testing.assert_equal(
            reading.payload.to_numpy()[0], [-32 if row["Unit"] == "dBZ" else np.nan, np.nan]
        )


def test_a_verifiable_storm_has_t2_tasks_and_may_keep_no_original(wrb, settings, tmp_path):
    box, time = (-99, 34, -95, 37), datetime(2024, 7, 9, 18, tzinfo=UTC)
    asked = (
        "fetch",
        "hrrr",
        "--start",
        iso(time),
        "--end",
        iso(time),
        "--bbox",
        *box,
        "--cube",
        "c",
        "--verifiable",
    )
    with closing(StormArchive({time: box})) as storms:
        settings.WRB_ARCHIVE_URLS = storms.addresses
        assert wrb(*asked, "--dry-run")["bytes"] < 0.5e9 and not storms.log
        wrb(*asked, "--cropped-only")
    cube = EventCube.objects.get()
    run = wrb("run", "--agent", "fixed-sop", "--cube", "c", "--track", "T2", "--at", iso(time))
    assert cube.simulated and run["tracks"]["T2"]["score"] > 0
    assert cube.originals.count() and not list(store.current().entries("originals"))
    assert wrb("audit")["faults"] == 0
    assert wrb("manifest", "export", tmp_path / "m.json", "--cube", "c")["objects"] == cube.contents.count()
