"""NCEI's Storm Events, as the bulk details file or the web search's export. Its times are local standard time."""

import math
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchmark.contracts.errors import Refusal
from benchmark.readers.reading import InputFile, Provenance, ReadOptions, TableReading
from benchmark.readers.sources import KNOWN_SOURCES
from benchmark.readers.stations.positions import checked_positions
from benchmark.readers.tabular import Table, has_columns, table_of
from benchmark.readers.tabular.spellings import ZONE_HOURS
from benchmark.readers.text.reports import event_of, rating, report, report_rows

if TYPE_CHECKING:
    import pandas as pd

NAME = "Storm Events"

_COLUMNS = ("event_id", "event_type", "cz_timezone", "begin_time")
_MULTIPLES = {"": 1, "H": 1e2, "K": 1e3, "M": 1e6, "B": 1e9}
_UNITS = {"hail": "inch", "wind": "kt"}


def recognises(file: InputFile) -> bool:
    return has_columns(file, *_COLUMNS)


def read(file: InputFile, options: ReadOptions) -> Iterator[TableReading]:
    import pandas as pd

    table = table_of(file, _COLUMNS)
    if table.cells.empty:
        raise Refusal("the table has a header and no rows")
    offsets = table.raw("cz_timezone").map(_zone_hours)
    if offsets.hasnans:
        table.refuse("cz_timezone", offsets.isna(), "is not a known time zone")
    shift = pd.to_timedelta(offsets, unit="h")
    north, east = checked_positions(table, "begin_lat", "begin_lon")
    columns = pd.DataFrame(
        {
            "id": table.labels("event_id"),
            "valid_time": _local_times(table, "begin") - shift,
            "end_time": _local_times(table, "end") - shift,
            "latitude": north,
            "longitude": east,
            "measured": table.texts("magnitude_type").str.upper().str.startswith("M"),
            "place": table.texts("cz_name|cz_name_str"),
            "state": table.texts("state|state_abbr"),
            "remarks": table.texts("event_narrative"),
            "deaths": table.numbers("deaths_direct"),
            "injuries": table.numbers("injuries_direct"),
            "damage_usd": table.texts("damage_property|damage_property_num").map(_dollars),
        }
    )
    reports = [
        report(kind, *(rating(scale) if scale else (size, _UNITS.get(event_of(kind), ""))), **row)
        for kind, size, scale, row in zip(
            table.labels("event_type", required=True),
            table.numbers("magnitude"),
            table.texts("tor_f_scale"),
            columns.to_dict("records"),
            strict=True,
        )
    ]
    yield TableReading(
        report_rows(reports), Provenance(card=KNOWN_SOURCES["storm-events"], retrospective=True)
    )


def _zone_hours(zone: str) -> float:
    stated = re.fullmatch(r"[A-Za-z]+(-?\d+)", zone)
    return float(stated[1]) if stated else ZONE_HOURS.get(zone.upper(), math.nan)


def _local_times(table: Table, side: str) -> "pd.Series":
    import pandas as pd

    if table.find(f"{side}_yearmonth"):
        # The column of whole dates has two-digit years, and the record starts in 1950.
        digits = table.raw(f"{side}_yearmonth") + table.raw(f"{side}_day").str.zfill(2)
        days = pd.to_datetime(digits, format="%Y%m%d", errors="coerce")
        if days.hasnans:
            table.refuse(f"{side}_day", days.isna(), "is not a day of the row's month")
    else:
        days = table.times(f"{side}_date", required=True, day_first=False)
    clocks = table.numbers(f"{side}_time", required=True)
    return days + pd.to_timedelta(clocks // 100 * 60 + clocks % 100, unit="min")


def _dollars(text: str) -> float:
    found = re.fullmatch(r"(\d*\.?\d+)([HKMB]?)", text.upper().replace(",", "."))
    return float(found[1]) * _MULTIPLES[found[2]] if found else math.nan
