"""What every kind of file is read into, and the names and units that files use."""

# ruff: noqa: E501  # Patterns and outlines stay on one line each.

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from benchmark.operators.series import RAIN, UNITS, Floats, Integers, Step, month_lengths, step_of
from benchmark.readers.units import conversion

MAX_VALUES = 50_000_000
"""Of one variable that is held in memory whole."""
_NAMES = {
    "sea_surface_temperature": r"tos|sst|sea surface temp\w*|海表温度|海温",
    "air_temperature_max": r"tasmax|t ?max|tx|mx2t\d*|max\w* (air )?temp\w*|temp\w*( 2m)? max\w*|high( temp\w*)?|最高[气]?温度?",
    "air_temperature_min": r"tasmin|t ?min|tn|mn2t\d*|min\w* (air )?temp\w*|temp\w*( 2m)? min\w*|low( temp\w*)?|最低[气]?温度?",
    "air_temperature": r"tas|t2m|2t|t|tg|tavg|t ?mean|air|(air |surface )?temp(erature)?( 2m)?|气温|温度",
    RAIN[1]: r"prc|cp|convective (precip|rain)\w*( flux| amount)?|对流性?降[水雨]量?",
    RAIN[
        0
    ]: r"pr|tp|prcp|prcptot|ppt|rr|prate|pre|prec(ip\w*)?( flux| amount| rate)?|rain(fall)?|降[水雨]量?|雨量",
    "wind_speed": r"sfcwind|si10|ws|wspd|awnd|wind( ?speed)?( 10m)?|风速",
    "air_pressure_at_sea_level": r"psl|m?slp?|prmsl|sea level pressure|(air )?pressure( at sea level| msl)?|(海平面)?气压",
}
_QUALIFIERS = r"\b(daily|monthly|annual|yearly|mean|average|avg|total|sum)\b|^[日月年]|平均|总"
_SPELLINGS = {
    "℃": "degC",
    "摄氏度": "degC",
    "℉": "degF",
    "华氏度": "degF",
    "毫米": "mm",
    "米/秒": "m/s",
    "百帕": "hPa",
}
_SPELLINGS |= {"degrees c": "degC", "degrees f": "degF", "ms": "m/s", "mm d-1": "mm/day", "英寸": "inch"}
LIMITS = {"degC": (-95.0, 65.0), "mm": (-0.1, 2000.0), "m s-1": (0.0, 120.0), "hPa": (850.0, 1100.0)}


def variable_named(name: str) -> str | None:
    spaced = re.sub(r"[\s_.\-]+", " ", re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2,})", " ", name)).casefold()
    texts = (name.casefold(), " ".join(re.sub(_QUALIFIERS, " ", spaced).split()))
    return next((key for key, known in _NAMES.items() if any(re.fullmatch(known, t) for t in texts)), None)


def scenario_named(text: str) -> str:
    """`RCP8.5`, `historical,rcp45` and `SSP2-4.5` become `rcp85`, `rcp45` and `ssp245`."""
    found = re.search(r"rcp\d\d|ssp\d{3}|\ba1b\b", re.sub(r"(?<=[p\d])[ .\-_](?=\d)", "", text.casefold()))
    return found[0] if found else text.strip().casefold()


@dataclass(frozen=True, eq=False, kw_only=True)
class Field:
    """One variable of one run in one file: times by points."""

    variable: str
    units: str
    """As the file states them; empty if it does not."""
    stamps: Integers
    load: Callable[[Integers], Any]
    """Times by the chosen points, as a NumPy or a Dask array."""
    longitude: Floats
    latitude: Floats
    areas: Floats | None = None
    """Set for a grid."""
    names: tuple[str, ...] = ()
    calendar: str = "standard"
    model: str = ""
    scenario: str = ""
    run: str = ""
    file: str = ""
    checksum: str = ""
    derived: bool = False
    """Made from other variables."""
    shape: tuple[int, ...] = ()

    @cached_property
    def step(self) -> Step:
        return step_of(self.stamps)

    def converted(self, values: Floats, units: str) -> Floats:
        """In the operators' units. Raises `Refusal` for units of another quantity."""
        units = _SPELLINGS.get(units.casefold(), units)
        if units == "K" and UNITS[self.variable] == "degC":  # The usual case skips loading Pint.
            return values - 273.15
        if self.variable not in RAIN:
            like = "air_temperature" if UNITS[self.variable] == "degC" else self.variable
            factor, offset = conversion(units, like)
            return values * factor + offset
        known = {"kg m-2 s-1": 86400.0, "mm/day": 1.0, "mm day-1": 1.0}
        if units in known:
            return values * known[units]
        depth, _, period = units.casefold().replace(" per ", "/").partition("/")
        if period in ("month", "mon", "year", "yr"):
            return (
                values * conversion(depth, RAIN[0])[0] / self._days("month" if period[0] == "m" else "year")
            )
        if re.search(r"\b(s|sec|h|hr|hour|d|day)\b", units):
            return values * conversion(re.sub(r"^in\b", "inch", units), "precipitation_rate")[0] * 24
        return values * conversion(units, RAIN[0])[0] / self._days(self.step)

    def _days(self, step: Step) -> Any:
        year, month = self.stamps[:, None] // 10**8, self.stamps[:, None] // 10**6 % 100
        if step == "hour":
            gaps = np.diff(self.stamps // 100 % 100 * 60 + self.stamps % 100) % 1440
            return np.median(gaps[gaps > 0]) / 1440
        months = month if step == "month" else np.arange(1, 13)
        return 1 if step == "day" else month_lengths(self.calendar, year, months).sum(axis=1)


def columns_of(values: Any) -> Callable[[Integers], Any]:
    return lambda points: values[:, points]
