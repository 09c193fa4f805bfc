"""What every kind of file is read into."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from benchmark.operators.series import RAIN, UNITS, Floats, Integers, Step, month_lengths, step_of
from benchmark.readers.producers import variable_named as variable_named
from benchmark.readers.units import conversion

MAX_VALUES = 50_000_000
"""Of one variable that is held in memory whole."""
_SPELLINGS = {"ms": "m/s", "mm d-1": "mm/day"}
LIMITS = {"degC": (-95.0, 65.0), "mm": (-0.1, 2000.0), "m s-1": (0.0, 120.0), "hPa": (850.0, 1100.0)}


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
    aliases: tuple[tuple[str, str], ...] = ()
    """Other names of stations, each with its entry in `names`."""
    calendar: str = "standard"
    model: str = ""
    scenario: str = ""
    run: str = ""
    file: str = ""
    checksum: str = ""
    derived: bool = False
    """Made from other variables."""
    shape: tuple[int, ...] = ()
    question: str = ""
    """What must be settled before its values are used."""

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
