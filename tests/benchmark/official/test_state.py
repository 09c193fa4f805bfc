from datetime import timedelta

import pytest

from benchmark.evidence.catalogue import load_cube
from benchmark.evidence.ingestion import ingest
from benchmark.official.reports import storm_reports
from benchmark.official.warnings import warnings_in_force
from benchmark.readers.options import parse_time


@pytest.fixture
def cube_of(db):
    return lambda *paths, **options: load_cube(ingest(paths, cube="text", **options).cube)


def state(cube, at):
    alerts = warnings_in_force(cube.at(parse_time(at)))
    return [(f"{a.phenomenon}.{a.significance}", a.year, a.ugc, f"{a.end:%d %H:%M}") for a in alerts]


def product(stamp, *actions, status="O"):
    segments = (
        f"{zones}-011400-\n/{status}.{action}.KAAA.SV.W.0007.000000T0000Z-210601T1400Z/\n$$\n"
        for action, zones in actions
    )
    return f"WUUS53 KAAA {stamp}\nSVSAAA\n700 AM CDT Tue Jun 1 2021\n{''.join(segments)}"


def test_a_correction_or_a_test_revives_no_cancelled_county(cube_of, tmp_path):
    (file := tmp_path / "products.txt").write_text(
        product("011300", ("NEW", "KSC001-003"))
        + product("011320", ("CAN", "KSC001"), ("CON", "KSC003"))
        + product("011320 CCA", ("COR", "KSC001"), ("COR", "KSC003"))
        + product("011330", ("NEW", "KSC001"), status="T")
    )
    cube = cube_of(file)
    assert state(cube, "2021-06-01T13:01") == []
    assert state(cube, "2021-06-01T13:21") == [("SV.W", 2021, ("KSC001", "KSC003"), "01 14:00")]
    assert state(cube, "2021-06-01T13:50") == [("SV.W", 2021, ("KSC003",), "01 14:00")]
    assert state(cube, "2021-06-01T14:00") == []


def test_the_end_of_a_warning_depends_on_when_you_ask(cube_of, real_data):
    cube = cube_of(real_data / "text/nws/FFWOKX")
    ends = [state(cube, f"2023-07-{at}")[0][3] for at in ("09T17:00", "09T19:00", "09T22:00", "10T01:13")]
    assert ends == ["09 19:15", "09 20:15", "09 23:15", "10 01:15"]
    assert warnings_in_force(cube.at(parse_time("2023-07-09T22:00")))[0].emergency


def test_two_events_of_one_number_stay_apart(cube_of, real_data):
    cube = cube_of(real_data / "text/nws/NPWLCH")
    old, new = ("FZ.A", 2021, ("TXZ180",), "02 15:00"), ("FZ.A", 2022, ("TXZ180",), "03 16:00")
    assert state(cube, "2022-01-01T10:00") == [old, new]
    assert state(cube, "2022-01-01T12:00") == [new, ("FZ.W", 2022, ("TXZ180",), "02 15:00")]


def test_all_real_text_ingests(cube_of, real_data):
    cube = cube_of(real_data / "text", latency=timedelta())
    assert state(cube, "2024-04-26T22:30") == [("TO.W", 2024, ("IAC155",), "26 23:00")]
    assert state(cube, "1991-03-26T23:30") == [("TO.W", 1991, ("OKC059", "OKC151"), "27 00:00")]
    assert state(cube, "2015-03-03T16:05") == []
    assert {alert[0] for alert in state(cube, "2014-10-23T14:00")} == {"WI.Y"}


def test_a_report_is_seen_once_it_is_published_and_only_once(cube_of, real_data, tmp_path):
    original = real_data / "reports/lsr/LSRDVN_old.txt"
    (tmp_path / "summary.txt").write_text(original.read_text().replace("201401", "201800"))
    cube = cube_of(real_data / "reports", tmp_path / "summary.txt")

    def gusts(at):
        rows = storm_reports(cube.at(parse_time(at)), "lsr")
        return rows[rows["latitude"] == 41.96]["magnitude"].tolist()

    assert gusts("2020-08-20T14:00") == []
    assert gusts("2020-08-20T15:00") == gusts("2020-08-21") == [pytest.approx(130 * 0.44704, abs=1e-3)]
    assert "storm-events" not in dict(cube.at(parse_time("2030-01-01")).series())
