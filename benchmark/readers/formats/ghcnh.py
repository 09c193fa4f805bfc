"""NCEI's GHCN hourly, read by column name, so in the layouts before and since version 1.1."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchmark.readers.reading import InputFile, ReadOptions, TableReading
from benchmark.readers.stations.positions import checked_positions
from benchmark.readers.tabular import Table, has_columns, table_of

if TYPE_CHECKING:
    import pandas as pd

NAME = "GHCNh"

_STATION = "station_id|station"
_COLUMNS = (_STATION, "temperature_quality_code")
_VARIABLES = {
    "temperature": "air_temperature",
    "dew_point_temperature": "dew_point_temperature",
    "sea_level_pressure": "air_pressure_at_sea_level",
    "station_level_pressure": "surface_air_pressure",
    "wind_direction": "wind_from_direction",
    "wind_speed": "wind_speed",
    "wind_gust": "wind_speed_of_gust",
}
_RAIN_HOURS = {
    "precipitation": 1.0,
    **{f"precipitation_{minutes}_minute": minutes / 60 for minutes in (5, 15)},
    **{f"precipitation_{hours}_hour": float(hours) for hours in range(3, 25, 3)},
}
# ISD's suspect and erroneous codes, then the letters of GHCNh's own checks that mean nothing else in ISD.
_FAILED = list("2367LoFDdWKTShVwNEpH")


def recognises(file: InputFile) -> bool:
    return has_columns(file, *_COLUMNS)


def read(file: InputFile, options: ReadOptions) -> Iterator[TableReading]:
    import pandas as pd

    from benchmark.readers.stations.observations import RAIN_SO_FAR, Observations, checked_times

    table = table_of(file, _COLUMNS)
    table = table.where((table.cells.iloc[:, 1:] != "").any(axis=1))  # A lone word is no report.
    if table.find("date"):
        times = table.times("date", required=True)
    else:
        names = ("year", "month", "day", "hour", "minute")
        times = checked_times(pd.DataFrame({name: table.numbers(name, required=True) for name in names}))
    reports = pd.DataFrame({"station": table.raw(_STATION), "valid_time": times})
    reports["latitude"], reports["longitude"] = checked_positions(table)
    found = Observations(reports)
    for name, variable in _VARIABLES.items():
        if table.find(name):
            values = table.numbers(name, ("VRB", "-9999", *(["999"] if name == "wind_direction" else [])))
            failed = _code(table, name, "quality_code").isin(_FAILED)
            found.add(variable, values, failed=failed, sparse=name == "wind_gust")
    for name, hours in _RAIN_HOURS.items():
        if table.find(name):
            amounts, failed = (
                table.numbers(name, ("T", "-9999")),
                _code(table, name, "quality_code").isin(_FAILED),
            )
            trace = _code(table, name, "measurement_code").str.match(r"T\b|2\b") | (table.raw(name) == "T")
            so_far = _code(table, name, "report_type").str.match("FM-?16") & (hours == 1)
            for variable, window, rows in (
                ("precipitation_amount", hours, ~so_far),
                (RAIN_SO_FAR, 0, so_far),
            ):
                found.add(
                    variable,
                    amounts.where(rows),
                    hours=window,
                    trace=trace & rows,
                    failed=failed,
                    sparse=True,
                )
    yield found.reading("ghcnh")


def _code(table: Table, name: str, kind: str) -> "pd.Series":
    return table.raw(f"{name}_{kind}") if table.find(f"{name}_{kind}") else table.raw(name).str[:0]
