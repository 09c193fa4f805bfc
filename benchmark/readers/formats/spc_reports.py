"""SPC's daily lists of storm reports. The day runs from 12 to 12 UTC, and only the file's name tells which."""

import math
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from benchmark.contracts.errors import Refusal
from benchmark.readers.reading import InputFile, Provenance, ReadOptions, TableReading
from benchmark.readers.sources import KNOWN_SOURCES
from benchmark.readers.stations.positions import checked_positions
from benchmark.readers.tabular import column_key, has_columns, table_of
from benchmark.readers.text.reports import rating, report, report_rows

NAME = "SPC storm reports"

_KINDS = {"f_scale": "tornado", "speed": "wind", "size": "hail"}
_MAGNITUDE = "|".join(_KINDS)
_COLUMNS = ("time", _MAGNITUDE, "location", "lat", "lon")


def recognises(file: InputFile) -> bool:
    return has_columns(file, *_COLUMNS)


def read(file: InputFile, options: ReadOptions) -> Iterator[TableReading]:
    start = _start_of_day(file.name)
    table = table_of(file, _COLUMNS)
    # The combined list has a header above each kind.
    headers = table.raw("time").str.lower() == "time"
    first = _KINDS[str(table.find(_MAGNITUDE))]
    kinds = table.raw(_MAGNITUDE).map(column_key).where(headers).map(_KINDS).ffill().fillna(first)
    table = table.where(~headers)
    clocks = table.labels("time", required=True).str.replace(":", "").str.zfill(4)
    if not (sound := clocks.str.fullmatch(r"([01]\d|2[0-3])[0-5]\d")).all():
        table.refuse("time", ~sound, "is not a time such as 1215")
    north, east = checked_positions(table)
    sizes = table.where(kinds[~headers] != "tornado").numbers(_MAGNITUDE, ["UNK"])
    reports = []
    for line, row in table.cells.iterrows():
        kind, clock = kinds[line], clocks[line]
        if kind == "tornado":
            magnitude, units = rating(table.raw(_MAGNITUDE)[line])
        else:
            magnitude, units = (sizes[line], "mph") if kind == "wind" else (sizes[line] / 100, "inch")
        time = start + timedelta(hours=(int(clock[:2]) - 12) % 24, minutes=int(clock[2:]))
        place = {"latitude": north[line], "longitude": east[line], "place": row["location"]}
        about = {"state": row.get("state", ""), "remarks": row.get("comments", "")}
        reports.append(report(kind, magnitude, units, valid_time=time, **place, **about))
    for kind in sorted({first, *kinds} - {row["event"] for row in reports}):
        day = {"valid_time": start + timedelta(days=1), "window_hours": 24.0}
        reports.append(report(kind, math.nan, "", value=0.0, place="", state="", remarks="", **day))
    yield TableReading(report_rows(reports), Provenance(card=KNOWN_SOURCES["spc-reports"]))


def _start_of_day(name: str) -> datetime:
    found = re.search(r"(?<!\d)(?:19|20)?(\d{6})(?!\d)", name)
    try:
        return datetime.strptime(found[1] if found else "", "%y%m%d").replace(hour=12, tzinfo=UTC)
    except ValueError:
        raise Refusal(
            "the list has times but no date; name the file as SPC does, such as 180615_rpts.csv"
        ) from None
