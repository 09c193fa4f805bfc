"""NCEI's ISD-Lite: twelve numbers an hour. Only the file's name tells the station."""

import re
from collections.abc import Iterator
from pathlib import Path

from benchmark.contracts.errors import Refusal
from benchmark.readers.documents import opening, text_of
from benchmark.readers.reading import InputFile, ReadOptions, TableReading
from benchmark.readers.stations.positions import locate

NAME = "ISD-Lite"

_ROW = r"\s*(?:19|20)\d\d(?:\s+\d\d?){3}(?:\s+-?\d{1,5}){8}\s*"
_TENTHS = {4: "air_temperature", 5: "dew_point_temperature", 6: "air_pressure_at_sea_level", 8: "wind_speed"}
_MISSING, _TRACE = -9999, -1


def recognises(file: InputFile) -> bool:
    return bool(re.fullmatch(_ROW, opening(file).lstrip().partition("\n")[0]))


def read(file: InputFile, options: ReadOptions) -> Iterator[TableReading]:
    import numpy as np
    import pandas as pd

    from benchmark.readers.stations.observations import Observations, checked_times, lines_of

    lines = lines_of(text_of(file))
    if not (sound := lines.str.fullmatch(_ROW)).all():
        raise Refusal(f"line {sound.idxmin()}: it is not twelve whole numbers")
    cells = pd.DataFrame(np.loadtxt(lines.tolist(), ndmin=2), lines.index).replace(_MISSING, np.nan)
    named = re.search(r"[A-Z\d]\d{5}-\d{5}", file.name)
    times = checked_times(cells[[0, 1, 2, 3]].set_axis(["year", "month", "day", "hour"], axis=1))
    reports = pd.DataFrame({"station": named[0] if named else Path(file.name).stem, "valid_time": times})
    found = Observations(reports.assign(**locate(reports["station"], file, options)))
    for column, variable in _TENTHS.items():
        found.add(variable, cells[column] / 10)
    found.add("wind_from_direction", cells[7])
    for column, hours in ((10, 1), (11, 6)):
        amounts = cells[column]
        found.add(
            "precipitation_amount", amounts / 10, hours=hours, trace=amounts == _TRACE, sparse=hours > 1
        )
    yield found.reading("isd-lite")
