"""Airport reports as the Iowa Environmental Mesonet exports them, with any choice of columns."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchmark.readers.reading import InputFile, ReadOptions, TableReading
from benchmark.readers.stations.positions import checked_positions, locate
from benchmark.readers.tabular import Table, has_columns, table_of

if TYPE_CHECKING:
    import pandas as pd

NAME = "IEM ASOS"

_VALID = "valid|valid_utc"
_MISSING = ("M",)
_VARIABLES = {
    "air_temperature": {"tmpc": "degC", "tmpf": "degF"},
    "dew_point_temperature": {"dwpc": "degC", "dwpf": "degF"},
    "wind_speed": {"sknt": "kt", "sped": "mph"},
    "wind_speed_of_gust": {"gust": "kt", "gust_mph": "mph"},
    "wind_from_direction": {"drct": "degree"},
    "air_pressure_at_sea_level": {"mslp": "hPa"},
}
_RAIN = {"p01i": "inch", "p01m": "mm"}
_COLUMNS = ("station", _VALID, "|".join(name for names in (*_VARIABLES.values(), _RAIN) for name in names))


def recognises(file: InputFile) -> bool:
    return has_columns(file, *_COLUMNS)


def read(file: InputFile, options: ReadOptions) -> Iterator[TableReading]:
    import pandas as pd

    from benchmark.readers.stations.observations import RAIN_SO_FAR, Observations

    table = table_of(file, _COLUMNS)
    reports = pd.DataFrame(
        {
            "station": table.labels("station", required=True).str.upper(),
            "valid_time": table.times(_VALID, required=True),
        }
    )
    _require_utc(table, reports["valid_time"])
    if table.find("lat") and table.find("lon"):
        reports["latitude"], reports["longitude"] = checked_positions(table)
    else:
        reports = reports.assign(**locate(reports["station"], file, options))
    found = Observations(reports)
    for variable, choices in _VARIABLES.items():
        if name := table.find("|".join(choices)):
            found.add(variable, table.numbers(name, _MISSING), choices[name], sparse="gust" in variable)
    if name := table.find("|".join(_RAIN)):
        amounts = table.numbers(name, (*_MISSING, "T"))
        # Outside the US the column is filled with zeros that nobody measured.
        amounts = amounts.mask(reports["station"].str.fullmatch(r"[A-JL-OQ-SU-Z][A-Z]{3}"))
        trace = (table.raw(name).str.upper() == "T") | (amounts == 0.0001)
        routine = _routine(reports, amounts.notna() | trace)
        for variable, hours, rows in (("precipitation_amount", 1, routine), (RAIN_SO_FAR, 0, ~routine)):
            found.add(
                variable, amounts.where(rows), _RAIN[name], hours=hours, trace=trace & rows, sparse=True
            )
    yield found.reading("asos")


def _require_utc(table: Table, times: "pd.Series") -> None:
    """The export can be asked for in local time, and then only the raw reports show it."""
    if table.find("metar"):
        stamps = table.raw("metar").str.extract(r"\b\d\d(\d\d)\d\dZ", expand=False).astype(float)
        shifted = stamps.notna() & (stamps != times.dt.hour)
        if shifted.sum() > stamps.count() / 2:
            table.refuse(_VALID, shifted, "is not the UTC time of its report; download the file in UTC")


def _routine(reports: "pd.DataFrame", measured: "pd.Series") -> "pd.Series":
    """The gauge is reset at a station's routine minute: the commonest near the hour's end in that month."""
    times = reports["valid_time"]
    minutes = times.dt.minute.replace(0, 60)
    candidates = minutes.where(measured & (minutes >= 45))

    def commonest(month: "pd.Series") -> float:
        modes = month.mode()
        return float(modes[modes < 60].max() if (modes < 60).any() else modes.max())

    usual = candidates.groupby([reports["station"], times.dt.year, times.dt.month]).transform(commonest)
    return minutes == usual
