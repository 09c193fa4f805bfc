"""Seeded mutations of valid input. A parser may read or refuse; any other exception is a fault.

WRB_FUZZ_ROUNDS multiplies the number of tries.
"""

import json
import os
import random
import re
import traceback
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from agentrun.analyst.data import opening
from agentrun.analyst.data.places import read_outline
from agentrun.analyst.engine import turns
from annotation.agreement.tables import read_ratings
from benchmark.contracts.errors import Refusal
from benchmark.readers.inspection import inspect_file
from benchmark.readers.options import parse_duration, parse_month, parse_time
from benchmark.readers.reading import ReadOptions
from benchmark.readers.stations.metar import decode
from benchmark.tracks.grounding.expressions import evaluate

ROUNDS = int(os.environ.get("WRB_FUZZ_ROUNDS", 1))
ODD = [
    "",
    " ",
    "\n",
    "0",
    "-1",
    "99",
    "9" * 30,
    "1e999",
    "nan",
    '"',
    ",",
    "/",
    "[]",
    "{}",
    "null",
    "\0",
    "²",
    "年",
]
_TOKEN = re.compile(r"\d+|[A-Za-z_]+|.", re.S)
SQUARE = {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]]}
CLIMATE = "date,station,tmax (C),rain (mm)\n" + "".join(
    f"{y}-07-01,Aton,{y % 9},1\n" for y in range(1990, 2020)
)
FORECASTS = """source,member,station,issue_time,valid_time,window_hours,variable,value,units
one,,A,2021-01-01T00:00Z,2021-01-02T00:00Z,0,air_temperature,50,degF
many,1,A,2021-01-01T00:00Z,2021-01-02T00:00Z,24,precipitation_amount,0.5,in
"""
WARNING = """WUUS53 KAAA 010010
SVRAAA

610 PM CST Thu Dec 31 2020
KSC001>003-010100-
/O.NEW.KAAA.SV.W.0007.210101T0010Z-210101T0100Z/
LAT...LON 3700 9900 3800 10000 3700 10100
$$
"""
REAL_FILES = [
    *(
        "text/cap/weather.cap",
        "text/nws/SVSMOB.txt",
        "text/spc-wpc/PTSD48.txt",
        "text/spc-wpc/PTSDY1_may3.txt",
    ),
    *(
        "stations/isd/720538-00164-2021",
        "stations/soundings/OAX_ytd.txt",
        "stations/soundings/OUN_1999050400.csv",
    ),
    *("stations/ghcnd/USW00003870.dly", "stations/iem-asos/asos.txt", "stations/metar/kawn.txt"),
    *("stations/metar/metars.cache.csv", "stations/ghcnh/GHCNh_USW00013967_por.psv", "reports/lsr/LSR.txt"),
    *("reports/spc/180615_rpts_filtered_wind.csv", "reports/storm-events/storm_data_search_results.csv"),
    *("guidance/mos/METNC1.txt", "exposure/co-est2019-alldata.csv"),
]


def mutated(text, draw):
    tokens = _TOKEN.findall(text)
    for _ in range(draw.randint(1, 4)):
        at = draw.randrange(len(tokens) or 1)
        digits = "".join(draw.choices("0123456789", k=len("".join(tokens[at : at + 1]))))
        end = at + draw.choice([0, 1, 1, 1, 1, 2, 20, len(tokens)])
        tokens[at:end] = [draw.choice([draw.choice(ODD), draw.choice(tokens or ODD), digits])]
    return "".join(tokens)


def fuzz(parse, valid, tries):
    parse(valid)  # Or every mutation could be refused for another reason.
    draw, faults = random.Random(valid), {}
    for _ in range(tries * ROUNDS):
        text = mutated(valid, draw)
        try:
            with suppress(Refusal):
                parse(text)
        except Exception as error:
            ours = [
                frame for frame in traceback.extract_tb(error.__traceback__) if ".venv" not in frame.filename
            ]
            faults[f"{ours[-1].filename}:{ours[-1].lineno}"] = f"{error!r:.150} from {text!r:.150}"
    assert not faults, json.dumps(faults, indent=1)


def from_file(read, path):
    def parse(text):
        path.write_text(text)
        return read(path)

    return parse


@pytest.mark.parametrize(
    ("parse", "valid"),
    [
        (parse_duration, "1h30min"),
        (parse_month, "2021-01"),
        (parse_time, "2021-01-01T12:00+02:00"),
        (
            decode,
            "KOUN 011253Z 18012G20KT 1 1/2SM -RA BKN010 12/M01 A2992 RMK AO2 SLP132 P0012 60034 T01221011",
        ),
        (
            lambda text: evaluate(text, {"rain": np.ones(3, np.float32)}),
            "where(rain >= 8 and not rain, 2 ** -1, 0)",
        ),
        (
            lambda text: read_outline(text.encode(), "outline"),
            json.dumps({"features": [{"geometry": SQUARE}]}),
        ),
    ],
)
def test_short_texts(parse, valid):
    fuzz(parse, valid, 300)


@pytest.mark.parametrize(
    ("read", "valid"),
    [
        (inspect_file, FORECASTS),
        (inspect_file, WARNING),
        (lambda path: opening.check_file(path, "upload"), CLIMATE),
        (lambda path: read_ratings(path, "ordinal"), "item,rater,value\n1,a,2\n1,b,3\n2,a,1\n2,b,1\n"),
    ],
    ids=["forecasts", "warning", "climate", "ratings"],
)
def test_files(read, valid, tmp_path):
    fuzz(from_file(read, tmp_path / "file.txt"), valid, 40)


@pytest.mark.parametrize("name", REAL_FILES)
def test_the_start_of_real_files(name, real_data, tmp_path):
    text = (real_data / name).read_text("latin-1")
    ends = (end.end() for end in re.finditer("\n(?=#)" if text[0] == "#" else "\n", text) if end.end() > 9000)
    start = text[: next((end for end in ends if text.count('"', 0, end) % 2 == 0), None)]
    options = ReadOptions(month=parse_month("2017-07"), released=parse_time("2020-01-01"))
    fuzz(from_file(lambda path: inspect_file(path, options), tmp_path / Path(name).name), start, 8)


@pytest.mark.parametrize(
    "question",
    [
        "What is the trend in tmax at Aton from 1995 to 2015 in July?",
        "How many days above 5 C in the last 10 years, against 1991-2010?",
        "What is the 50-year return level of rain in box 1 2 3 4?",
        "1995年到2015年7月最高气温的90百分位是多少？",
    ],
)
def test_questions(question, tmp_path):
    (path := tmp_path / "towns.csv").write_text(CLIMATE)
    data = opening.open_files([path])
    fuzz(lambda text: turns.ask(text, data), question, 60)
