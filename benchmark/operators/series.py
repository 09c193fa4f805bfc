"""One variable in time, on any calendar, and its reduction to one value a year."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.errors import Refusal

Step = Literal["hour", "day", "month", "year"]
"""`hour` stands for anything shorter than a day."""
Statistic = Literal["mean", "total", "max", "min", "count"]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

ALL_MONTHS = tuple(range(1, 13))
RAIN = ("precipitation_amount", "convective_precipitation_amount")
UNITS = {
    **dict.fromkeys(("air_temperature", "air_temperature_max", "air_temperature_min"), "degC"),
    "sea_surface_temperature": "degC",
    "diurnal_temperature_range": "degC",
    **dict.fromkeys(RAIN, "mm"),
    "wind_speed": "m s-1",
    "air_pressure_at_sea_level": "hPa",
}
LEAST_OF_SEASON, LEAST_OF_MONTH, LEAST_OF_DAY = 0.9, 0.5, 0.75
_LENGTHS = np.array([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])


class CannotCompute(Refusal):
    """The data cannot answer. `reason` and `facts` let a caller say so in another language."""

    def __init__(self, message: str, reason: str, **facts: Any) -> None:
        super().__init__(message)
        self.reason, self.facts = reason, facts


def month_lengths(calendar: str, year: Any, month: Any) -> Integers:
    year, month = np.broadcast_arrays(year, month)
    if calendar == "360_day":
        return np.full(year.shape, 30)
    leap = {
        "noleap": False,
        "365_day": False,
        "all_leap": True,
        "366_day": True,
        "julian": year % 4 == 0,
    }.get(calendar, (year % 4 == 0) & ((year % 100 != 0) | (year % 400 == 0)))
    return np.asarray(_LENGTHS[month] + ((month == 2) & leap))


@dataclass(frozen=True, eq=False)
class Series:
    """Values in the variable's `UNITS`. Rain is always a rate in mm a day, whatever the step."""

    variable: str
    stamps: Integers
    """Rising, written as YYYYMMDDhhmm, which holds any calendar."""
    values: Floats
    step: Step = "day"
    calendar: str = "standard"

    @property
    def year(self) -> Integers:
        return self.stamps // 10**8

    @property
    def month(self) -> Integers:
        return self.stamps // 10**6 % 100

    def where(self, keep: Any) -> Self:
        return replace(self, stamps=self.stamps[keep], values=self.values[keep])

    def season_year(self, months: Sequence[int]) -> Integers:
        """A season that crosses New Year belongs to the year in which it ends."""
        return self.year + (self.month > months[-1]) if self.step != "year" else self.year

    def within(self, months: Sequence[int], start: int | None, end: int | None) -> Self:
        if self.step == "year" and len(months) < 12:
            raise CannotCompute("The data has one value a year, so it has no seasons.", "no_seasons")
        year = self.season_year(months)
        return self.where(np.isin(self.month, months) & (year >= (start or 0)) & (year <= (end or 9999)))

    def daily(self) -> Self:
        """Whole days from shorter steps."""
        if self.step != "hour":
            return self
        known = self.where(np.isfinite(self.values))
        days, first, counts = np.unique(known.stamps // 10**4, return_index=True, return_counts=True)
        if not len(days):
            return replace(known, step="day")
        pick = {"air_temperature_max": np.maximum, "air_temperature_min": np.minimum}.get(self.variable)
        values = pick.reduceat(known.values, first) if pick else np.add.reduceat(known.values, first) / counts
        gaps = np.diff(self.stamps // 100 % 100 * 60 + self.stamps % 100) % 1440
        whole = counts >= LEAST_OF_DAY * 1440 / np.median(gaps[gaps > 0] if gaps.any() else 60)
        return replace(self, stamps=days * 10**4, values=np.where(whole, values, np.nan), step="day")

    def amounts(self) -> Floats:
        """The values as people quote them: rain for each day, month or year, and by the hour below a day."""
        if self.variable not in RAIN or self.step == "day":
            return self.values
        if self.step == "hour":
            return self.values / 24
        months = self.month[:, None] if self.step == "month" else np.array(ALL_MONTHS)
        return self.values * month_lengths(self.calendar, self.year[:, None], months).sum(axis=1)

    def date(self, index: int) -> str:
        text = f"{self.stamps[index]:012d}"
        full = f"{text[:4]}-{text[4:6]}-{text[6:8]} {text[8:10]}:{text[10:]} UTC"
        return full[: {"year": 4, "month": 7, "day": 10, "hour": None}[self.step]]


def stamps_of(times: Any) -> Integers:
    """From NumPy or pandas times."""
    minutes = np.asarray(times).astype("M8[m]")
    months, days = minutes.astype("M8[M]"), minutes.astype("M8[D]")
    count, clock = months.astype(np.int64), (minutes - days).astype(np.int64)
    date = (count // 12 + 1970) * 10**4 + (count % 12 + 1) * 100 + (days - months).astype(np.int64) + 1
    return np.asarray(date * 10**4 + clock // 60 * 100 + clock % 60)


def step_of(stamps: Integers) -> Step:
    distinct = np.unique(stamps)
    coarser: list[tuple[Step, int]] = [("hour", 10**4), ("day", 10**6), ("month", 10**8)]
    for step, divisor in coarser:
        if len(np.unique(distinct // divisor)) < 0.9 * len(distinct):
            return step
    return "year" if len(np.unique(distinct // 10**6 % 100)) == 1 < len(distinct) else "day"


@dataclass(frozen=True, eq=False)
class Yearly:
    """One value for each complete year or season."""

    years: Integers
    values: Floats
    units: str
    left_out: tuple[int, ...] = ()

    def between(self, start: int | None, end: int | None) -> Self:
        first, last = start or 0, end or 9999
        keep = (self.years >= first) & (self.years <= last)
        left_out = tuple(year for year in self.left_out if first <= year <= last)
        return replace(self, years=self.years[keep], values=self.values[keep], left_out=left_out)

    def require(self, needed: int, purpose: str) -> None:
        if len(self.years) < needed:
            raise CannotCompute(
                f"This {purpose.replace('_', ' ')} needs {needed} complete years, and there are {len(self.years)}.",
                "too_short",
                needed=needed,
                found=len(self.years),
            )


def require_days(series: Series) -> None:
    if series.step in ("month", "year"):
        raise CannotCompute(f"This needs daily values, and the data has one a {series.step}.", "no_days")


def yearly(
    series: Series,
    *,
    months: Sequence[int] = ALL_MONTHS,
    statistic: Statistic = "mean",
    threshold: float = 0.0,
    comparison: str = ">",
) -> Yearly:
    """A year counts with 90% of its days and half of each month. A total is scaled up for the missing days."""
    series = series.daily().within(months, None, None)
    if statistic in ("max", "min", "count"):
        require_days(series)
    units = "days" if statistic == "count" else UNITS[series.variable]
    if not len(series.stamps):
        return Yearly(series.stamps, series.values, units)
    season = series.season_year(months)
    years = np.arange(season.min(), season.max() + 1)
    known = np.isfinite(series.values)
    row, values, month = (season - years[0])[known], series.values[known], series.month[known]
    chosen = np.array(months)
    wanted = month_lengths(series.calendar, years[:, None] - (chosen > chosen[-1]), chosen)
    weights = np.ones(len(row))
    if series.step == "year":
        complete = np.bincount(row, minlength=len(years)) > 0
    else:
        if series.step == "month":
            weights = month_lengths(series.calendar, series.year[known], month).astype(float)
        held = np.bincount(row * 13 + month, weights, len(years) * 13).reshape(-1, 13)[:, chosen]
        complete = (held.sum(1) >= LEAST_OF_SEASON * wanted.sum(1)) & (held >= LEAST_OF_MONTH * wanted).all(1)
    if statistic in ("max", "min"):
        found = np.full(len(years), np.nan)
        (np.fmax if statistic == "max" else np.fmin).at(found, row, values)
    elif statistic == "count":
        found = np.bincount(row, passes(values, threshold, comparison), len(years)).astype(float)
    else:
        found = np.bincount(row, values * weights, len(years)) / np.bincount(row, weights, len(years)).clip(1)
        found = found * wanted.sum(1) if statistic == "total" else found
    return Yearly(years[complete], found[complete], units, tuple(years[~complete].tolist()))


def passes(values: Any, threshold: float, comparison: str) -> Any:
    # Rounding keeps a stored 30.0 from passing "above 30" after a conversion or single precision.
    compare = {">": np.greater, ">=": np.greater_equal, "<": np.less, "<=": np.less_equal}[comparison]
    return compare(np.round(values, 4), round(threshold, 4))


def mean_of(members: Sequence[Yearly]) -> Yearly:
    """Over the years that all have, so that a member which ends early leaves no step."""
    if len(members) == 1:
        return members[0]
    seen = {year for member in members for year in (*member.years.tolist(), *member.left_out)}
    shared = sorted(seen.intersection(*(member.years.tolist() for member in members)))
    values = np.mean([member.values[np.isin(member.years, shared)] for member in members], axis=0)
    return Yearly(np.array(shared, np.int64), values, members[0].units, tuple(sorted(seen - set(shared))))
