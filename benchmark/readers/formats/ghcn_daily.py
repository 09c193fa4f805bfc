"""NCEI's GHCN-Daily, as `.dly` files or as the headerless CSV by station or year.

Its days are local and it names no zone. So `local_date` is the day, and `valid_time` is 00 UTC after that date.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchmark.contracts.errors import Refusal
from benchmark.readers.documents import opening, text_of
from benchmark.readers.reading import InputFile, ReadOptions, TableReading
from benchmark.readers.stations.positions import locate
from benchmark.readers.tabular import table_of

if TYPE_CHECKING:
    import pandas as pd

NAME = "GHCN-Daily"

_DLY = re.compile(r"\s*[A-Z]{2}[\w-]{9}\d{6}[A-Z][A-Z\d*]{3}[ \d-]{5}")
_CSV = re.compile(r"\s*[A-Z]{2}[\w-]{9},\d{8},[A-Z][A-Z\d*]{3},-?\d+,")
_ELEMENTS = {
    "TMAX": ("air_temperature_max", 10),
    "TMIN": ("air_temperature_min", 10),
    "TAVG": ("air_temperature", 10),
    "PRCP": ("precipitation_amount", 10),
    "AWND": ("wind_speed", 10),
    "WSFG": ("wind_speed_of_gust", 10),
    "SNOW": ("thickness_of_snowfall_amount", 1),
    "SNWD": ("surface_snow_thickness", 1),
}
_MISSING = -9999


def recognises(file: InputFile) -> bool:
    return bool(_DLY.match(opening(file)) or _CSV.match(opening(file)))


def read(file: InputFile, options: ReadOptions) -> Iterator[TableReading]:
    import pandas as pd

    from benchmark.readers.stations.observations import Observations

    days = _from_dly(file) if _DLY.match(opening(file)) else _from_csv(file)
    reports = pd.DataFrame(
        {
            "station": days["station"],
            "valid_time": days["date"] + pd.Timedelta(days=1),
            "local_date": days["date"],
            **locate(days["station"], file, options),
        }
    )
    found = Observations(reports)
    values = days["value"].mask(days["value"] == _MISSING)
    for element, (variable, divisor) in _ELEMENTS.items():
        rows = days["element"] == element
        trace, failed = rows & (days["measurement"] == "T"), days["quality"] != ""
        found.add(variable, values.where(rows) / divisor, hours=24, trace=trace, failed=failed, sparse=True)
    yield found.reading("ghcnd")


def _from_dly(file: InputFile) -> "pd.DataFrame":
    import pandas as pd

    from benchmark.readers.stations.observations import lines_of, whole_numbers

    lines = lines_of(text_of(file))
    if (short := lines.str.len() < 21 + 30 * 8 + 5).any():
        raise Refusal(f"line {short.idxmax()}: it is cut short")
    lines = lines[lines.str[17:21].isin(list(_ELEMENTS))]
    months = pd.to_datetime(lines.str[11:17], format="%Y%m", errors="coerce")
    if months.hasnans:
        raise Refusal(f"line {months.isna().idxmax()}: the month does not exist")
    days = (
        pd.DataFrame(
            {
                "station": lines.str[:11],
                "element": lines.str[17:21],
                "date": months + pd.Timedelta(days=day),
                "value": whole_numbers(lines.str[start : start + 5], f"value of day {day + 1}"),
                "measurement": lines.str[start + 5 : start + 6],
                "quality": lines.str[start + 6 : start + 7].str.strip(),
            }
        )[day < months.dt.days_in_month]
        for day, start in enumerate(range(21, 21 + 31 * 8, 8))
    )
    return pd.concat(days, ignore_index=True)


def _from_csv(file: InputFile) -> "pd.DataFrame":
    import pandas as pd

    table = table_of(file, header=False)
    flags = {"measurement": "5", "quality": "6"}
    return pd.DataFrame(
        {
            "station": table.raw("1"),
            "date": table.times("2", required=True),
            "element": table.raw("3"),
            "value": table.numbers("4"),
            **{name: table.raw(column) if table.find(column) else "" for name, column in flags.items()},
        }
    )
