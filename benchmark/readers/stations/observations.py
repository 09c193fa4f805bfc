"""Gathers the columns of a station file into tidy rows in canonical units."""

from typing import Any

import pandas as pd

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import CANONICAL_UNITS
from benchmark.readers.reading import Provenance, TableReading
from benchmark.readers.sources import KNOWN_SOURCES
from benchmark.readers.stations.limits import flag_suspects
from benchmark.readers.units import conversion

FAILED_QC = "failed_qc"
RAIN_SO_FAR = "precipitation_since_routine_report"
"""What a special report gives. The next routine report includes it, so it is never to be summed."""

_UNITS = CANONICAL_UNITS | {
    RAIN_SO_FAR: "mm",
    "surface_air_pressure": "hPa",
    "thickness_of_snowfall_amount": "mm",
    "surface_snow_thickness": "mm",
}


class Observations:
    def __init__(self, reports: pd.DataFrame) -> None:
        """One row a report, with `station`, `valid_time` and whatever else each of its values should carry."""
        self.reports = reports
        self.parts: list[pd.DataFrame] = []

    def add(
        self,
        variable: str,
        values: pd.Series,
        units: str | None = None,
        *,
        hours: Any = 0.0,
        trace: Any = False,
        failed: Any = False,
        sparse: bool = False,
    ) -> None:
        """`sparse` is for what most reports leave out, such as gusts: there, no value makes no row."""
        factor, offset = (1.0, 0.0)
        if units:
            factor, offset = conversion(
                units, "precipitation_amount" if variable == RAIN_SO_FAR else variable
            )
        rows = self.reports.assign(value=(values * factor + offset).round(4), window_hours=hours, flag="")
        rows.loc[pd.Series(trace, rows.index), ["value", "flag"]] = (0.0, "trace")
        rows.loc[pd.Series(failed, rows.index) & rows["value"].notna(), "flag"] = FAILED_QC
        if rows["value"].notna().any():
            rows = rows.dropna(subset="value") if sparse else rows
            self.parts.append(rows.assign(variable=variable, units=_UNITS[variable]))

    def rows(self) -> pd.DataFrame:
        if not self.parts:
            raise Refusal("there is no temperature, wind, pressure or precipitation in it")
        return flag_suspects(pd.concat(self.parts, ignore_index=True))

    def reading(self, source: str) -> TableReading:
        return TableReading(self.rows(), Provenance(card=KNOWN_SOURCES[source]))


def checked_times(parts: pd.DataFrame) -> pd.Series:
    """From the columns `year`, `month`, `day`, `hour` and perhaps `minute`. The index is the line number."""
    times = pd.to_datetime(parts, errors="coerce")
    faulty = times.isna() | ~parts["hour"].between(0, 24)
    if faulty.any():
        raise Refusal(f"line {faulty.idxmax()}: the date or time does not exist")
    return times


def lines_of(text: str) -> pd.Series:
    """The lines that are not blank, by their number."""
    lines = pd.Series(text.split("\n"), dtype="str")
    lines.index += 1
    return lines[lines.str.strip() != ""]


def whole_numbers(cells: pd.Series, what: str) -> pd.Series:
    """Of a fixed-width field. The index is the line number."""
    cells = cells.fillna("").str.strip()
    if not (sound := cells.str.fullmatch(r"[+-]?[0-9]+")).all():
        raise Refusal(f"line {sound.idxmin()}: the {what} is cut short or not a number")
    return cells.astype(float)
