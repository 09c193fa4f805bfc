"""Soundings in NCEI's IGRA 2 layout: a header line, then one line a level."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from benchmark.contracts.errors import Refusal
from benchmark.readers.documents import opening, text_of
from benchmark.readers.reading import InputFile, Provenance, ReadOptions, TableReading
from benchmark.readers.sources import KNOWN_SOURCES

NAME = "IGRA 2"

_HEADER = re.compile(r"#(\w{11}) (\d{4}) (\d\d) (\d\d) (\d\d) (\d\d)(\d\d) +(\d+) .{17} +(-?\d+) +(-?\d+)\s*")
_FIELDS = {
    "pressure_hpa": (9, 15, 100),
    "height_m": (16, 21, 1),
    "value": (22, 27, 10),
    "depression": (34, 39, 10),
    "wind_from_direction": (40, 45, 1),
    "wind_speed": (46, 51, 10),
}
_ABSENT = (-9999, -8888)
_UNKNOWN = 99


def recognises(file: InputFile) -> bool:
    return bool(_HEADER.match(opening(file).lstrip()))


def read(file: InputFile, options: ReadOptions) -> Iterator[TableReading]:
    import pandas as pd

    from benchmark.readers.stations.observations import lines_of, whole_numbers

    lines = lines_of(text_of(file))
    starts = lines.str.startswith("#")
    launches = pd.DataFrame([_launch(number, line) for number, line in lines[starts].items()])
    owner, levels = starts.cumsum()[~starts] - 1, lines[~starts]
    counts = owner.value_counts().reindex(launches.index, fill_value=0)
    if (wrong := counts != launches.pop("levels")).any():
        line = lines.index[starts][wrong.idxmax()]
        raise Refusal(
            f"line {line}: the sounding has {counts[wrong.idxmax()]} levels, not the number it states"
        )
    rows = launches.iloc[owner].set_axis(levels.index)
    for name, (start, stop, divisor) in _FIELDS.items():
        values = whole_numbers(levels.str[start:stop], name)
        rows[name] = values.mask(values.isin(_ABSENT)) / divisor
    rows["dew_point_temperature"] = (rows["value"] - rows.pop("depression")).round(1)
    rows = rows.assign(
        variable="sounding", units="degC", level=owner.groupby(owner).cumcount(), part=rows["station"]
    )
    yield TableReading(rows.dropna(subset="valid_time"), Provenance(card=KNOWN_SOURCES["igra"]))


def _launch(number: object, line: str) -> dict[str, object]:
    found = _HEADER.fullmatch(line)
    try:
        year, month, day, hour, release_hour, minute, levels, north, east = map(int, found.groups()[1:])  # type: ignore[union-attr]
        date = datetime(year, month, day)  # noqa: DTZ001
    except (AttributeError, ValueError):
        raise Refusal(f"line {number}: it is not the header of a sounding") from None
    nominal = None if hour == _UNKNOWN else date + timedelta(hours=hour)
    release = None
    if release_hour != _UNKNOWN:
        release = date + timedelta(hours=release_hour, minutes=0 if minute == _UNKNOWN else minute)
        # The 00 UTC balloon goes up the evening before.
        release += timedelta(days=round((nominal - release) / timedelta(days=1)) if nominal else 0)
    return {
        "station": line[1:12],
        "valid_time": nominal or release,
        "release_time": release,
        "latitude": north / 10000,
        "longitude": east / 10000,
        "levels": levels,
    }
