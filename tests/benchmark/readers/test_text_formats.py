import re

import pandas as pd
import pytest
import shapely

from benchmark.contracts.errors import Refusal
from benchmark.readers.inspection import inspect_file
from benchmark.readers.registry import read
from benchmark.readers.text.outlooks import right_of

CODE = "/O.NEW.KAAA.SV.W.0007.210101T0010Z-210101T0100Z/"
SEGMENT = f"KSC001>003-\nOKC005-010100-\n{CODE}\nLAT...LON 3700 9900 380010000\n   3700 10100\n$$\n"
WARNING = f"\x01\n123 \nWUUS53 KAAA 010010\nSVRAAA\n\n610 PM CST Thu Dec 31 2020\n{SEGMENT * 2}\x03"
DENVER, ATLANTA = shapely.Point(-105, 39.7), shapely.Point(-84.4, 33.7)


def test_inspect_gives_every_segment_of_every_product(tmp_path):
    (file := tmp_path / "archive").write_text((WARNING * 2).replace("\n", "\r\r\n"))
    first, _ = inspect_file(file)
    assert (first["issue_time"], first["vtec"]) == ("2021-01-01T00:10:00Z", [CODE, CODE])
    assert first["polygons"] == [[[-99, 37], [-100, 38], [-101, 37], [-99, 37]]] * 2
    assert next(read(file)).payload["segments"][0]["ugc"] == ["KSC001", "KSC002", "KSC003", "OKC005"]


def test_a_product_without_a_date_is_refused(tmp_path):
    (file := tmp_path / "notice").write_text("WWUS30 KWNS 290015\nSAW9\nWW 399 SEVERE TSTM\n")
    with pytest.raises(Refusal, match="--month"):
        inspect_file(file)


def test_an_open_line_is_closed_on_its_right():
    northward = [(-97.0, 28.5), (-97.0, 48.5)]
    east, west = (shapely.union_all(right_of([line])) for line in (northward, northward[::-1]))
    assert [area.contains(city) for area in (east, west) for city in (DENVER, ATLANTA)] == [
        False,
        True,
        True,
        False,
    ]


def test_every_real_product_keeps_its_codes_and_polygons(real_data):
    files = [f for folder in ("nws", "spc-wpc") for f in (real_data / "text" / folder).rglob("*.txt")]
    assert len(files) > 50
    for file in files:
        (entry,), text = inspect_file(file), file.read_text("latin-1")
        assert entry["vtec"] == re.findall(r"/[OT]\.\S+Z/", text), file
        assert entry["variable"] == "outlook" or len(entry["polygons"]) == text.count("LAT...LON"), file


@pytest.mark.parametrize(
    ("name", "issued", "flags"),
    [
        ("nws/AFD.txt", "2012-11-27T00:01", []),
        ("nws/SVRBMX.txt", "2012-05-31T23:11", []),
        ("nws/TORILX.txt", "2015-03-03T16:02", ["test"]),
        ("nws/FFWOKX/4.txt", "2023-07-09T21:16", ["emergency"]),
        ("spc-wpc/SAW9_PDS.txt", "2021-07-29T00:15", []),
        ("spc-wpc/WWP9_PDS.txt", "2021-07-29T00:15", ["correction"]),
        ("spc-wpc/SWOMCD_301_COR.txt", "2024-03-25T19:44", ["correction"]),
        ("spc-wpc/SWOMCD_sep1.txt", "2020-08-31T23:46", []),
        ("cap/weather.cap", "2014-05-11T04:00", []),
        ("cap/us_nws_weather.atom", "2014-05-11T04:00", []),
        ("cap/alerts_active_zone.json", "2019-12-20T21:34", []),
    ],
)
def test_real_issue_times(real_data, name, issued, flags):
    entry = inspect_file(real_data / "text" / name)[0]
    assert (entry["issue_time"], entry["flags"]) == (f"{issued}:00Z", flags)


def test_real_awkward_polygons(real_data):
    def corners(name):
        return inspect_file(real_data / "text" / name)[0]["polygons"][0]

    assert corners("nws/FFWGUM.txt")[0] == [145.8, 15.16]
    assert corners("nws/FLW_badgeom.txt")[2] == [-85.54, 41.97]
    product = next(read(real_data / "text/spc-wpc/PTSDY1_hole.txt")).payload
    thunder = shapely.MultiPolygon(
        [(s["polygon"], s["holes"]) for s in product["segments"] if s["label"] == "TSTM"]
    )
    oklahoma_city, miami, chicago = shapely.points([(-97.5, 35.5), (-80.4, 25.8), (-87.8, 41.8)])
    assert thunder.contains([DENVER, miami, oklahoma_city, chicago]).tolist() == [True, True, False, False]
    assert (
        next(read(real_data / "text/spc-wpc/PTSDY2_month.txt")).payload["expires"] == "2019-05-02T12:00:00Z"
    )


def test_a_cap_polygon_has_latitude_first(tmp_path):
    (file := tmp_path / "alert.xml").write_text(
        '<alert xmlns="urn:oasis:names:tc:emergency:cap:1.2"><sent>2020-01-01T20:00:00-06:00</sent>'
        "<status>Test</status><info><event>Tornado Warning</event>"
        "<area><polygon>35,-97 36,-97 36,-98 35,-97</polygon></area></info></alert>"
    )
    (entry,) = inspect_file(file)
    assert (entry["issue_time"], entry["flags"], entry["polygons"][0][0]) == (
        "2020-01-02T02:00:00Z",
        ["test"],
        [-97, 35],
    )


def test_a_combined_spc_list_runs_from_noon_to_noon(tmp_path):
    header = "Time,{},Location,County,State,Lat,Lon,Comments\n"
    text = header.format("F_Scale") + header.format("Size") + "115,175,A,B,KS,38.5,-98.25,\n"
    (file := tmp_path / "201231_rpts.csv").write_text(text)
    rows = next(read(file)).rows.set_index("event")
    assert rows.loc["hail", ["magnitude", "valid_time"]].tolist() == [
        44.45,
        pd.Timestamp("2021-01-01 01:15Z"),
    ]
    assert rows.loc["tornado", "value"] == 0


def test_real_reports(real_data):
    def reading(name):
        return next(read(real_data / "reports" / name))

    assert [len(reading(f"lsr/{name}.txt").rows) for name in ("LSR", "LSRPIH_summary")] == [58, 29]
    assert reading("lsr/LSRGSP_future.txt").rows["flag"].item() == "dated_after_issue"
    assert len(reading("spc/180615_rpts_filtered_wind.csv").rows) == 25
    events = reading("storm-events/StormEvents_Olie.csv.gz")
    assert events.provenance.retrospective
    assert events.rows["reported_as"].value_counts()[["Thunderstorm Wind", "Hail"]].tolist() == [827, 287]
    assert events.rows["latitude"].isna().sum() == 549
    assert events.rows["valid_time"].iloc[0] == pd.Timestamp("2021-07-15 00:10")
    hail = reading("storm-events/storm_data_search_results.csv").rows
    assert (len(hail), hail["valid_time"].iloc[0], hail["magnitude"].iloc[0]) == (
        500,
        pd.Timestamp("1999-05-04 17:40"),
        25.4,
    )
