"""NCEI's full Integrated Surface Database: fixed columns, then tagged groups."""

import re
from collections.abc import Iterator

from benchmark.readers.documents import opening, text_of
from benchmark.readers.reading import InputFile, ReadOptions, TableReading

NAME = "ISD"

# Columns counted from 0, with the quality code right after each value, its missing value and its divisor.
_FIELDS = {
    "wind_from_direction": (60, 63, 999, 1),
    "wind_speed": (65, 69, 9999, 10),
    "air_temperature": (87, 92, 9999, 10),
    "dew_point_temperature": (93, 98, 9999, 10),
    "air_pressure_at_sea_level": (99, 104, 99999, 10),
}
_TIME = {"year": (15, 19), "month": (19, 21), "day": (21, 23), "hour": (23, 25), "minute": (25, 27)}
_FAILED = list("2367")
_TRACE = "2"


def recognises(file: InputFile) -> bool:
    return bool(re.match(r"\s*\d{4}\w{6}\d{17}\w[+-]\d{5}[+-]\d{6}", opening(file)))


def read(file: InputFile, options: ReadOptions) -> Iterator[TableReading]:
    import pandas as pd

    from benchmark.readers.stations import observations
    from benchmark.readers.stations.observations import whole_numbers

    lines = observations.lines_of(text_of(file))
    # Summaries of the day and the month are stamped in local time, and repeat the reports.
    lines = lines[~lines.str[41:44].isin(("SOD", "SOM"))]
    parts = pd.DataFrame({name: whole_numbers(lines.str[a:b], name) for name, (a, b) in _TIME.items()})
    north, east = (whole_numbers(lines.str[a:b], "position") / 1000 for a, b in ((28, 34), (34, 41)))
    found = observations.Observations(
        pd.DataFrame(
            {
                "station": lines.str[4:10] + "-" + lines.str[10:15],
                "valid_time": observations.checked_times(parts),
                "latitude": north.where(north.abs() <= 90),
                "longitude": east.where(east.abs() <= 180),
            }
        )
    )
    for variable, (start, stop, missing, divisor) in _FIELDS.items():
        values = whole_numbers(lines.str[start : stop + 1].str[:-1], variable)
        found.add(variable, values.mask(values == missing) / divisor, failed=lines.str[stop].isin(_FAILED))
    extra = lines.str[105:].str.replace(r"(REM|EQD|QNN).*", "", regex=True)
    gust = extra.str.extract(r"OC1(\d{4})(\w)")
    speeds = gust[0].astype(float).replace(9999, float("nan")) / 10
    found.add("wind_speed_of_gust", speeds, failed=gust[1].isin(_FAILED), sparse=True)
    special = lines.str[41:46] == "FM-16"
    for number in "1234":
        rain = extra.str.extract(rf"AA{number}(\d\d)(\d{{4}})(\w)(\w)")
        hours, depths = rain[0].astype(float), rain[1].astype(float).replace(9999, float("nan")) / 10
        so_far, stated = special & (hours == 1), hours.between(1, 98)
        for name, window, rows in (
            ("precipitation_amount", hours, ~so_far),
            (observations.RAIN_SO_FAR, 0, so_far),
        ):
            trace, failed = (rain[2] == _TRACE) & rows & stated, rain[3].isin(_FAILED)
            found.add(
                name, depths.where(rows & stated), hours=window, trace=trace, failed=failed, sparse=True
            )
    yield found.reading("isd")
