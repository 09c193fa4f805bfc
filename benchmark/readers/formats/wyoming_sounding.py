"""One sounding as the University of Wyoming's CSV. Only the file's name tells the station."""

import re
from collections.abc import Iterator

from benchmark.contracts.errors import Refusal
from benchmark.readers.reading import InputFile, Provenance, ReadOptions, TableReading
from benchmark.readers.sources import KNOWN_SOURCES
from benchmark.readers.stations.positions import checked_positions
from benchmark.readers.tabular import has_columns, table_of
from benchmark.readers.units import conversion

NAME = "Wyoming sounding"

_COLUMNS = ("time", "pressure_hpa", "temperature_c")
_LEVELS = {
    "value": "temperature_c",
    "pressure_hpa": "pressure_hpa",
    "height_m": "geopotential_height_m",
    "dew_point_temperature": "dew_point_temperature_c",
    "wind_from_direction": "wind_direction_degree",
}


def recognises(file: InputFile) -> bool:
    return has_columns(file, *_COLUMNS)


def read(file: InputFile, options: ReadOptions) -> Iterator[TableReading]:
    import pandas as pd

    table = table_of(file, _COLUMNS)
    if table.cells.empty:
        raise Refusal("the sounding has no levels")
    rows = pd.DataFrame({name: table.numbers(column) for name, column in _LEVELS.items()})
    knots = not table.find("wind_speed_m_s") and table.find("wind_speed_knot")
    speeds = table.numbers(knots or "wind_speed_m_s")
    release = table.times("time", required=True).min()
    nominal = release.ceil("3h")
    station = re.split(r"[_.\s-]", file.name)[0]
    north, east = checked_positions(table)
    rows = rows.sort_values("pressure_hpa", ascending=False, kind="stable").assign(
        wind_speed=speeds * (conversion("kt", "wind_speed")[0] if knots else 1),
        variable="sounding",
        units="degC",
        station=station,
        part=station,
        level=range(len(rows)),
        # The launch site, so that a box never cuts a drifting balloon's ascent in two.
        latitude=north.iloc[0],
        longitude=east.iloc[0],
        release_time=release,
        valid_time=nominal if nominal - release <= pd.Timedelta(minutes=90) else release,
    )
    yield TableReading(rows, Provenance(card=KNOWN_SOURCES["radiosonde"]))
