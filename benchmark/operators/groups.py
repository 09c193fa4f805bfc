"""The steps that the analyst's queries are composed of: select days, keep some, group them and reduce each group."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import Field

from benchmark.contracts.base import Record
from benchmark.operators.series import (
    ALL_MONTHS,
    LEAST_OF_MONTH,
    LEAST_OF_SEASON,
    CannotCompute,
    Series,
    Statistic,
    month_lengths,
    passes,
    require_days,
)

if TYPE_CHECKING:
    from pandas import DataFrame

Grouping = Literal["day", "days", "month", "season", "quarter", "year", "decade", "period"]
"""`days` is a running window, `year` the selected part of each year, and `period` the whole selection."""
Year = Annotated[int, Field(ge=1, le=9999)]
Month = Annotated[int, Field(ge=1, le=12)]
MonthDay = Annotated[int, Field(ge=101, le=1231)]
LEAST_YEARS_OF_DECADE = 5


class Period(Record):
    """A part of the year that crosses New Year belongs to the year in which it ends."""

    start_year: Year | None = None
    end_year: Year | None = None
    months: tuple[Month, ...] = Field(ALL_MONTHS, min_length=1, description="Winter is 12, 1, 2.")
    days: tuple[MonthDay, MonthDay] | None = Field(None, description="First and last of each year, as MMDD.")
    dates: tuple[int, int] | None = Field(None, description="First and last of one stretch, as YYYYMMDD.")


def _calendar(series: Series) -> tuple[Any, Any]:
    """Every step of the series' years and their neighbours, as YYYYMMDD, and its length in days."""
    years = np.arange(series.year[0] - 1, series.year[-1] + 2)[:, None]
    lengths = month_lengths(series.calendar, years, np.array(ALL_MONTHS))
    months = years * 10**4 + np.array(ALL_MONTHS) * 100
    if series.step == "year":
        return months[:, 0] + 1, lengths.sum(axis=1)
    if series.step == "month":
        return months.ravel() + 1, lengths.ravel()
    dates = (months[..., None] + np.arange(1, 32))[np.arange(31) < lengths[..., None]]
    return dates, np.ones(len(dates), int)


def _on(dates: Any, series: Series) -> Any:
    divisor = {"day": 1, "month": 100, "year": 10**4}[series.step]
    own, wanted = series.stamps // 10**4 // divisor, dates // divisor
    at = np.searchsorted(own, wanted).clip(max=len(own) - 1)
    return np.where(own[at] == wanted, series.values[at], np.nan)


def select(
    series: Series,
    period: Period,
    conditions: Sequence[tuple[Series, str, float]] = (),
    *,
    seasons: bool = False,
) -> "DataFrame":
    """A row for each step of the period, NaN where it has no value. `kept` marks those that meet all conditions.

    With `seasons`, December counts toward the next year.
    """
    import pandas as pd

    series = series.daily()
    if not len(series.stamps):
        raise CannotCompute("The data has no values in that period.", "no_values")
    if period.days or period.dates or conditions:
        require_days(series)
    if series.step == "year" and len(period.months) < 12:
        raise CannotCompute("The data has one value a year, so it has no seasons.", "no_seasons")
    dates, lengths = _calendar(series)
    values, month, day = _on(dates, series), dates // 100 % 100, dates % 10**4
    kept = np.isfinite(values)
    for other, comparison, threshold in conditions:
        require_days(other)
        tested = _on(dates, other.daily())
        values, kept = (
            np.where(np.isnan(tested), np.nan, values),
            kept & passes(tested, threshold, comparison),
        )
    inside, late = np.isin(month, period.months), month > period.months[-1]
    if seasons and len(period.months) == 12:
        late = month == 12
    if period.days:
        first, last = period.days
        inside, late = (
            ((day >= first) & (day <= last) if first <= last else (day >= first) | (day <= last)),
            day > last,
        )
    if period.dates:
        inside &= (dates >= period.dates[0]) & (dates <= period.dates[1])
    year = dates // 10**4 + late
    inside &= (year >= (period.start_year or 0)) & (year <= (period.end_year or 9999))
    rows = pd.DataFrame(
        {"date": dates, "year": year, "month": month, "days": lengths, "value": values, "kept": kept}
    )
    if not np.isfinite(values[inside]).any():
        raise CannotCompute("The data has no values in that period.", "no_values")
    return rows[inside]


def _reduced(rows: "DataFrame", key: Any, statistic: Statistic) -> "DataFrame":
    held, kept = rows["days"] * rows["value"].notna(), rows["days"] * rows["kept"]
    value = rows["value"].where(rows["kept"])
    parts = rows.assign(held=held, kept=kept, amount=value * rows["days"], value=value)
    groups = parts.groupby(key).agg(
        date=("date", "first"),
        last=("date", "last"),
        year=("year", "first"),
        month=("month", "first"),
        wanted=("days", "sum"),
        held=("held", "sum"),
        count=("kept", "sum"),
        sum=("amount", "sum"),
        max=("value", "max"),
        min=("value", "min"),
    )
    months = parts.groupby([key, rows["date"] // 100])[["held", "days"]].sum()
    even = (months["held"] >= LEAST_OF_MONTH * months["days"]).groupby(level=0).all()
    groups["complete"] = even & (groups["held"] >= LEAST_OF_SEASON * groups["wanted"])
    groups["mean"] = groups["sum"] / groups["count"].where(groups["count"] > 0)
    groups["total"] = groups["sum"] * (groups["wanted"] / groups["held"]).where(groups["complete"], 1)
    groups["missing"] = groups["wanted"] - groups["held"]
    groups = groups.assign(value=groups[statistic].astype(float))[groups["held"] > 0]
    return groups[["date", "last", "year", "month", "value", "complete", "held", "missing"]].dropna()


def _running(rows: "DataFrame", statistic: Statistic, length: int) -> "DataFrame":
    """Only windows with every day present count."""
    whole = rows.reindex(range(rows.index[0], rows.index[-1] + 1))
    values = whole["value"] * 0 + whole["kept"].astype(float) if statistic == "count" else whole["value"]
    value = values.rolling(length).agg({"total": "sum", "count": "sum"}.get(statistic, statistic))
    found = whole.assign(value=value.round(9), last=whole["date"], date=whole["date"].shift(length - 1))
    found = found[["date", "last", "year", "month", "value"]].dropna()
    return found.astype(dict.fromkeys(("date", "last", "year", "month"), int)).assign(
        complete=True, held=length, missing=0
    )


def group(rows: "DataFrame", by: Grouping, statistic: Statistic, length: int = 1) -> "DataFrame":
    """A row for each group with a value. It is complete with 90% of its days and half of each month.

    A complete group's total is scaled up for its missing days. A decade is the mean, or the extreme, of its years.
    """
    longest = rows["days"].max()
    if longest > 1 and (by in ("day", "days") or statistic in ("max", "min", "count")):
        raise CannotCompute("This needs daily values.", "no_days")
    if longest > 31 and by in ("month", "season", "quarter"):
        raise CannotCompute("The data has one value a year, so it has no seasons.", "no_seasons")
    if by == "day":
        days = rows[rows["value"].notna() if statistic == "count" else rows["kept"]]
        value = days["kept"].astype(float) if statistic == "count" else days["value"]
        return days.assign(last=days["date"], value=value, complete=True, held=1, missing=0)
    if by == "days":
        return _running(rows, statistic, length)
    if by == "decade":
        years = group(rows, "year", statistic)
        years = years[years["complete"]]
        decades = _pooled(years, years["year"] // 10, statistic if statistic in ("max", "min") else "mean")
        return decades.assign(complete=decades["pooled"] >= LEAST_YEARS_OF_DECADE)
    keys = {
        "month": rows["date"] // 100,
        "season": rows["year"] * 10 + rows["month"] % 12 // 3,
        "quarter": rows["date"] // 10**4 * 10 + (rows["month"] - 1) // 3,
        "year": rows["year"],
        "period": rows["year"] * 0,
    }
    return _reduced(rows, keys[by].rename("key"), statistic)


def _pooled(groups: "DataFrame", key: Any, how: str) -> "DataFrame":
    return groups.groupby(key.rename("key")).agg(
        date=("date", "first"),
        last=("last", "last"),
        year=("year", "first"),
        month=("month", "first"),
        value=("value", how),
        complete=("complete", "all"),
        held=("held", "sum"),
        missing=("missing", "sum"),
        pooled=("value", "size"),
    )


def typical(groups: "DataFrame") -> "DataFrame":
    """The mean over the years of each day, month, season or quarter of the calendar."""
    return _pooled(groups, groups["date"] % 10**4, "mean")


def spells(rows: "DataFrame") -> "DataFrame":
    """Runs of kept days, with their length as the value. A missing day and the selection's edge end a run."""
    days = rows[rows["kept"]]
    run = days.index.to_series().diff().ne(1).cumsum()
    return _pooled(days.assign(last=days["date"], value=1.0, complete=True, held=1, missing=0), run, "sum")
