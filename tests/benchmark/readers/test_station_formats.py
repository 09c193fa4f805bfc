from datetime import timedelta

import pandas as pd
import pytest

from benchmark.contracts.errors import Refusal
from benchmark.readers.options import parse_month
from benchmark.readers.reading import ReadOptions
from benchmark.readers.registry import read
from benchmark.readers.stations.metar import decode

KNOT = 1852 / 3600


def rows_of(path, variable=None, **options):
    rows = pd.concat([reading.rows for reading in read(path, ReadOptions(**options))], ignore_index=True)
    return rows[rows["variable"] == variable] if variable else rows


def peak(rows, sign=1):
    row = rows.loc[(sign * rows["value"]).idxmax()]
    return row["value"], f"{row['valid_time']:%Y-%m-%d %H:%M}"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file.txt"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


FORECASTS = """source,member,station,issue_time,valid_time,window_hours,variable,value,units
one,,A,2021-01-01T00:00Z,2021-01-02T00:00Z,0,air_temperature,50,degF
many,0,A,2021-01-01T00:00Z,2021-01-02T00:00Z,24,precipitation_amount,0.5,in
many,1,A,2021-01-01T00:00Z,2021-01-02T00:00Z,0,wind_speed,36,km/h
"""


def test_each_source_of_a_tidy_table_has_its_kind_and_canonical_units(saved):
    found = {
        r.provenance.card.name: (r.provenance.card.kind, list(r.rows["value"]))
        for r in read(saved(FORECASTS))
    }
    assert found == {"one": ("model", [10]), "many": ("ensemble", [12.7, 10])}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("degF", "mm", "line 2, column 'units'"),
        (",24,", ",0,", "line 3, column 'window_hours'"),
        ("one,,A,2021", "one,,A,2022", "line 2, column 'issue_time'.* is after"),
        ("issue_time", "run", "no 'issue_time'"),
        ("units", "scale", "no column 'units'"),
    ],
)
def test_a_faulty_tidy_table_is_refused(saved, old, new, message):
    with pytest.raises(Refusal, match=message):
        list(read(saved(FORECASTS.replace(old, new))))


def test_320_kelvin_is_suspect_in_winter_only_and_is_kept(saved):
    lines = [f"A,45,-120,2004-{month}-01,air_temperature,320,K" for month in ("01", "07")]
    rows = rows_of(saved("\n".join(["station,latitude,longitude,valid_time,variable,value,units", *lines])))
    assert rows[["value", "flag"]].values.tolist() == [[46.85, "out_of_range"], [46.85, ""]]


def test_real_tidy_tables_ingest_as_a_folder(wrb, real_data):
    assert (
        wrb("ingest", real_data / "cases/uw_precipitation", "--cube", "uw", "--latency", "7h")["added"]
        == 57 * 10
    )
    rows = rows_of(real_data / "cases/uw_temperature/observations.csv.gz")
    assert rows.loc[rows["value"].idxmax(), "flag"] == "out_of_range"


def test_an_odd_group_or_a_trend_changes_nothing_else():
    values = decode(
        "KXXX 011153Z 27010G20 KT 1O$M M01/M06 A30// TEMPO 09040KT RMK SLP985 P0000 70125 T10061061"
    )
    assert values == pytest.approx(
        {
            **{"wind_from_direction": 270, "wind_speed": 10 * KNOT, "wind_speed_of_gust": 20 * KNOT},
            **{"air_temperature": -0.6, "dew_point_temperature": -6.1, "air_pressure_at_sea_level": 998.5},
            **{"rain_1": 0, "rain_24": 31.75},
        }
    )


BULLETIN = """SAUS70 KWBC 010000 RRA
METAR
KDEN 312353Z 00000KT 10SM
     05/01 RMK P0000=
KBOS 312354Z NIL=
SPECI KDEN 312347Z VRB03MPS 06/ RMK P0010=
"""


def test_a_bulletin_needs_its_month_and_can_reach_into_the_year_before(saved):
    with pytest.raises(Refusal, match="--month YYYY-MM"):
        rows_of(saved(BULLETIN))
    rows = rows_of(saved(BULLETIN), "precipitation_amount", month=parse_month("2020-01"))
    assert rows[["valid_time", "value", "flag"]].values.tolist() == [
        [pd.Timestamp("2019-12-31 23:53"), 0, "trace"]
    ]
    assert rows["latitude"].item() == pytest.approx(39.86, abs=0.02)
    assert min(r.provenance.latency for r in read(saved(BULLETIN, "sa_20200101.txt"))) > timedelta(hours=1)


def test_real_bulletins(real_data):
    rows = rows_of(
        real_data / "stations/metar/collective2.txt", "air_temperature", month=parse_month("2012-01")
    )
    assert rows.set_index("station").loc["KACY", ["value", "valid_time"]].tolist() == [
        -0.6,
        pd.Timestamp("2011-12-31 23:54"),
    ]


@pytest.mark.parametrize(
    ("column", "name", "convert", "tolerance"),
    [
        ("tmpf", "air_temperature", lambda f: (f - 32) / 1.8, 0.51),
        ("sknt", "wind_speed", lambda knots: knots * KNOT, 1e-6),
        ("mslp", "air_pressure_at_sea_level", float, 1e-6),
    ],
)
def test_the_decoder_agrees_with_iem(real_data, column, name, convert, tolerance):
    table = pd.read_csv(real_data / "stations/iem-asos/asos.txt", na_values="M", low_memory=False).dropna(
        subset=column
    )
    table = table[~table["metar"].str.contains("04015 KT")]  # IEM takes these knots for metres a second.
    ours = [decode(text).get(name) for text in table["metar"]]
    assert ours == pytest.approx(table[column].map(convert).tolist(), abs=tolerance)


def test_the_awc_cache(real_data):
    rows = rows_of(real_data / "stations/metar/metars.cache.csv", "air_temperature")
    assert rows[rows["station"] == "KDFW"]["value"].tolist() == [30.0]
    assert rows["latitude"].abs().max() <= 90


def test_specials_do_not_count_rain_twice(saved):
    text = (
        "station,valid,p01i\nJFK,2020-01-01 00:20,0.10\nJFK,2020-01-01 00:51,0.30\nJFK,2020-01-01 01:51,T\n"
    )
    rows = rows_of(saved(text + "JFK,2020-01-01 01:58,0.01\n"), "precipitation_amount")
    assert rows[["value", "flag"]].values.tolist() == [[7.62, ""], [0, "trace"]]


def test_real_asos(real_data):
    rows = rows_of(real_data / "stations/iem-asos/asos.txt")
    assert (rows["flag"] == "trace").sum() == 962
    assert peak(rows[rows["variable"] == "wind_speed_of_gust"]) == (round(61 * KNOT, 4), "2020-08-04 17:31")
    rows = rows_of(real_data / "stations/iem-asos/jan-17-co-asos.txt.xz", "air_temperature")
    assert (len(rows), round(rows["value"].isna().mean(), 2)) == (169658, 0.57)


def test_isd_lite_takes_its_position_from_a_list_beside_it(saved):
    saved("USAF,WBAN,LAT,LON\n123450,00099,40.5,-100.25\n", "isd-history.csv")
    line = "2019 06 10 01  -123 -9999 10203   190    31     2    -1 -9999\n"
    rows = rows_of(saved(line, "123450-00099-2019")).set_index("variable")
    assert rows.loc["air_temperature", ["value", "longitude"]].tolist() == [-12.3, -100.25]
    assert rows.loc["precipitation_amount", ["value", "flag"]].tolist() == [0, "trace"]
    with pytest.raises(Refusal, match="line 2"):
        rows_of(saved(line + line[:30]))


@pytest.mark.parametrize(
    ("usaf", "variable", "sign", "expected"),
    [
        (725300, "air_temperature", -1, (-30.6, "2019-01-30 13:00")),
        (722780, "air_temperature", 1, (46.1, "2019-07-16 22:00")),
        (723630, "wind_speed", 1, (26.3, "2019-03-13 20:00")),
        (747185, "air_temperature", -1, (-17.2, "2019-01-04 22:00")),
    ],
)
def test_real_isd_lite(real_data, usaf, variable, sign, expected):
    rows = rows_of(next((real_data / "stations/isd-lite-2019").glob(f"{usaf}*")), variable)
    assert peak(rows, sign) == expected
    assert rows["latitude"].notna().all()


def test_a_period_of_isd_lite_is_ingested(wrb, real_data):
    from benchmark.evidence.catalogue import load_cube
    from benchmark.evidence.services import find_cubes

    file = real_data / "stations/isd-lite-2019/722110-12842-2019.gz"
    wrb("ingest", file, "--cube", "june", "--start", "2019-06-10T00:00Z", "--end", "2019-06-10T02:00Z")
    truth = load_cube(find_cubes(["june"])[0]).truth()
    hours = [o for o in truth.objects(variable="precipitation_amount") if o.window_hours == 1]
    assert [truth.table(item)["value"].item() for item in hours] == [0.3, 3.8, 0.8]


def test_isd_quality_codes_and_rain(saved):
    line = "0000123456000992021010100534+40000-105000FM-15+154199999V0202301N001510335319N016093199"
    rows = rows_of(saved(line + "+00313+99999999999ADDAA101002591REMMET AA106999999")).set_index("variable")
    assert rows.loc["air_temperature", ["value", "flag"]].tolist() == [3.1, "failed_qc"]
    assert rows.loc["precipitation_amount", ["value", "window_hours"]].tolist() == [2.5, 1]


def test_the_newer_ghcnh_layout(saved):
    header = "STATION|DATE|LATITUDE|LONGITUDE|temperature|temperature_Quality_Code|wind_direction\n"
    rows = rows_of(saved(header + "USW1|2026-04-01T05:53:00|35.0|-97.0|61.0|L|VRB\n"))
    assert rows[["variable", "value", "flag"]].values.tolist() == [["air_temperature", 61, "failed_qc"]]


def test_real_isd_and_ghcnh(real_data):
    assert rows_of(real_data / "stations/isd/720538-00164-2021", "air_temperature")["value"].iloc[0] == 3.1
    rows = rows_of(real_data / "stations/ghcnh/GHCNh_USW00013967_por.psv", "air_temperature")
    assert (len(rows), rows["value"].iloc[0]) == (4, 4.0)


def test_ghcn_daily_drops_padding(saved):
    rows = rows_of(saved("USC00000001202102PRCP" + "    0T  " + "   25 X " * 27 + "-9999   " * 3))
    assert (len(rows), rows["value"].sum(), set(rows["flag"])) == (28, 67.5, {"trace", "failed_qc"})


def test_real_ghcn_daily(real_data):
    rows = rows_of(real_data / "stations/ghcnd/USW00003870.dly")
    for variable, value, day in (
        ("air_temperature_max", 41.7, "2012-07-01"),
        ("precipitation_amount", 236.7, "1995-08-26"),
    ):
        days = rows[rows["variable"] == variable].set_index("local_date")["value"]
        assert (len(days), days.max(), days.idxmax()) == (18318, value, pd.Timestamp(day))


def test_a_sounding_is_released_the_day_before_and_must_be_whole(saved):
    header = "#USM00000001 2021 03 01 00 2310    1 ncdc-nws ncdc-nws  400000 -1000000\n"
    level = rows_of(saved(header + "21     0  90000B 1000   -31B  870    19 -8888    21 \n")).iloc[0]
    assert level[["pressure_hpa", "value", "dew_point_temperature"]].tolist() == [900, -3.1, -5]
    assert level["release_time"] == pd.Timestamp("2021-02-28 23:10")
    assert pd.isna(level["wind_from_direction"])
    with pytest.raises(Refusal, match="line 1: the sounding has 0 levels"):
        rows_of(saved(header))


def test_real_soundings(real_data):
    assert rows_of(real_data / "stations/soundings/OAX_ytd.txt").groupby("valid_time").size().tolist() == [
        183,
        185,
    ]
    rows = rows_of(real_data / "stations/soundings/OUN_1999050400.csv")
    assert (len(rows), set(rows["valid_time"])) == (31, {pd.Timestamp("1999-05-04")})


def test_mos_is_cut_by_column(saved):
    text = "KDEN   NBM V4.1 NBE GUIDANCE    7/31/2023  1200 UTC\nFHR    12| 96108\nTMP    99|100101\nQ12      |999 50\n"
    rows = rows_of(saved(text))
    assert rows["value"].tolist() == pytest.approx([37.222, 37.778, 38.333, 12.7], abs=1e-3)
    assert rows["valid_time"].iloc[-1] == pd.Timestamp("2023-08-05")


def test_real_mos(real_data):
    for file in (real_data / "guidance/mos").iterdir():
        assert rows_of(file, "air_temperature")["value"].between(-10, 35).all()
    first = rows_of(real_data / "guidance/mos/NBSUSA_32.txt", "air_temperature_max").iloc[0]
    assert (first["value"], first["valid_time"]) == (5, pd.Timestamp("2020-02-20"))


def test_a_mexican_remark_is_not_read_as_inches_of_rain():
    report = "262047Z 00000KT 4SM -RA 23/23 A2999 RMK 61805"
    assert decode(f"KLRD {report}")["rain_3"] == pytest.approx(18.05 * 25.4)
    assert "rain_3" not in decode(f"METAR MMNL {report}")
