"""Decodes one METAR group by group, so that an odd group costs only itself."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_METRES_A_SECOND = {"KT": 1852 / 3600, "MPS": 1.0, "KMH": 1 / 3.6}
_MM_A_HUNDREDTH = 0.254
_END_OF_OBSERVATION = re.compile(r"\s(?:RMK|TEMPO|BECMG|NOSIG|INTER|PROB\d\d|FM\d{4})\b")
_WIND = re.compile(r"E?(\d{3}|VRB|///)P?(\d{2,3})(?:GP?(\d{2,3}))?(KT|MPS|KMH)S?")
_TEMPERATURES = re.compile(r"(M?\d\d|//)/(M?\d\d|//|XX|MM?)?")
# Remarks whose own numbers look like the coded groups.
_WORDY_REMARKS = re.compile(r"PK WND \S+|WSHFT \d+|\b(?:CIG|VIS) \S+|WIND \S+ \S+|QFE\S+")
_MEXICAN = re.compile(r"\s*(?:(?:METAR|SPECI|COR)\s+)*MM[A-Z]{2}\s")


def decode(report: str) -> dict[str, float]:
    """Canonical units. Precipitation is under `rain_HOURS`, where 0 is a trace."""
    values: dict[str, float] = {}
    report = re.sub(r"(?<=\d\d) (?=KT\b)", "", report)  # A typed report can have a space before its unit.
    for group in _END_OF_OBSERVATION.split(report, 1)[0].split():
        if (wind := _WIND.fullmatch(group)) and "wind_speed" not in values:
            values["wind_speed"] = int(wind[2]) * _METRES_A_SECOND[wind[4]]
            if wind[1].isdigit():
                values["wind_from_direction"] = int(wind[1])
            if wind[3]:
                values["wind_speed_of_gust"] = int(wind[3]) * _METRES_A_SECOND[wind[4]]
        elif found := _TEMPERATURES.fullmatch(group):
            for name, cell in zip(
                ("air_temperature", "dew_point_temperature"), found.groups(""), strict=True
            ):
                if cell[-1:].isdigit():
                    values[name] = int(cell.replace("M", "-"))
    stamp = re.search(r"\b\d\d(\d\d)(\d\d)Z", report)
    hour = round(int(stamp[1]) + int(stamp[2]) / 60) if stamp else -1
    # Mexico's numbered remarks are not in the US code: its 61805 is not 18.05 inches of rain.
    return values | _remarks(report.partition(" RMK")[2], -1 if _MEXICAN.match(report) else hour)


def _remarks(remarks: str, hour: int) -> dict[str, float]:
    values: dict[str, float] = {}
    for group in _WORDY_REMARKS.sub("", remarks).split():
        if found := re.fullmatch(r"T([01]\d{3})([01]\d{3}|////)?", group):
            values["air_temperature"] = _tenths(found[1])
            if (found[2] or "").isdigit():
                values["dew_point_temperature"] = _tenths(found[2])
        elif re.fullmatch(r"SLP\d{3}", group):
            values["air_pressure_at_sea_level"] = int(group[3:]) / 10 + (1000 if group[3:] < "550" else 900)
        elif re.fullmatch(r"P\d{4}", group):
            values["rain_1"] = int(group[1:]) * _MM_A_HUNDREDTH
        elif re.fullmatch(r"6\d{4}", group) and hour % 3 == 0:
            values["rain_3" if hour % 6 else "rain_6"] = int(group[1:]) * _MM_A_HUNDREDTH
        elif re.fullmatch(r"7\d{4}", group) and hour == 12:
            values["rain_24"] = int(group[1:]) * _MM_A_HUNDREDTH
        elif re.fullmatch(r"[12][01]\d{3}", group) and hour % 6 == 0:
            values["air_temperature_max" if group[0] == "1" else "air_temperature_min"] = _tenths(group[1:])
    return values


def _tenths(digits: str) -> float:
    return int(digits[1:]) / (-10 if digits[0] == "1" else 10) + 0.0


def rows_of(reports: "pd.DataFrame", texts: Sequence[str], special: "pd.Series") -> "pd.DataFrame":
    """`reports` has `station`, `valid_time` and the position of each text."""
    import pandas as pd

    from benchmark.readers.stations.observations import RAIN_SO_FAR, Observations

    decoded = pd.DataFrame(list(map(decode, texts)), reports.index, dtype=float)
    found = Observations(
        reports.assign(corrected=[bool(re.search(r"\b(COR|CC[A-Z])\b", t[:30])) for t in texts])
    )
    minute = reports["valid_time"].dt.minute
    routine = ~special & ((minute >= 45) | (minute == 0))
    for name, values in decoded.items():
        if name == "rain_1":
            for variable, hours, rows in (("precipitation_amount", 1, routine), (RAIN_SO_FAR, 0, ~routine)):
                found.add(variable, values.where(rows), hours=hours, trace=rows & (values == 0), sparse=True)
        elif str(name).startswith("rain_"):
            found.add(
                "precipitation_amount", values, hours=int(str(name)[5:]), trace=values == 0, sparse=True
            )
        elif name in ("air_temperature_max", "air_temperature_min"):
            found.add(str(name), values, hours=6, sparse=True)
        else:
            found.add(str(name), values, sparse=name in ("wind_speed_of_gust", "air_pressure_at_sea_level"))
    return found.rows()
