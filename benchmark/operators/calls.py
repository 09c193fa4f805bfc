"""Validated arguments, and the way from series to an operator's result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from benchmark.contracts.base import Record
from benchmark.operators import ensembles, extremes, summaries, trends
from benchmark.operators.results import Result, basis
from benchmark.operators.series import (
    ALL_MONTHS,
    RAIN,
    UNITS,
    CannotCompute,
    Series,
    Statistic,
    Yearly,
    mean_of,
    passes,
    yearly,
)

Operator = Literal[
    "describe",
    "trend",
    "anomaly",
    "quantile",
    "threshold_count",
    "return_level",
    "multi_model",
    "correlation",
    "analogues",
    "extrapolation",
]
Year = Annotated[int, Field(ge=1, le=9999)]
STANDARD_BASES = ((1991, 2020), (1981, 2010), (1971, 2000), (1961, 1990))


class Arguments(Record):
    operator: Operator
    start_year: Year | None = None
    end_year: Year | None = None
    months: tuple[Annotated[int, Field(ge=1, le=12)], ...] = Field(
        ALL_MONTHS, min_length=1, max_length=12, description="In the season's order: winter is 12, 1, 2."
    )
    statistic: Statistic | None = Field(
        None, description="Of each year. By default rain's total, or the mean."
    )
    base_start_year: Year | None = None
    base_end_year: Year | None = None
    threshold: float | None = Field(None, ge=-1e6, le=1e6, description="In degC, mm a day, m s-1 or hPa.")
    comparison: Literal[">", ">=", "<", "<="] = ">"
    percentile: float | None = Field(None, ge=0, le=100)
    return_period: float | None = Field(None, gt=1, le=10**5)
    target_year: Year | None = Field(None, description="The year to extrapolate to, or to find analogues of.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needs = {"quantile": "percentile", "threshold_count": "threshold", "extrapolation": "target_year"}
        need = "threshold" if self.statistic == "count" else needs.get(self.operator)
        if need and getattr(self, need) is None:
            raise ValueError(f"{self.operator} needs {need}")
        if self.operator == "return_level" and self.return_period is None and self.threshold is None:
            raise ValueError("return_level needs return_period or threshold")
        for start, end in ((self.start_year, self.end_year), (self.base_start_year, self.base_end_year)):
            if start and end and start > end:
                raise ValueError(f"{start} is after {end}")
        order = [(month - self.months[0]) % 12 for month in self.months]
        if order != sorted(set(order)):
            raise ValueError("months must follow each other, each once")
        return self

    def statistic_of(self, variable: str) -> Statistic:
        if self.operator == "threshold_count":
            return "count"
        if self.operator == "return_level" and self.statistic not in ("max", "min", "total", "mean"):
            return "min" if "<" in self.comparison else "max"
        if self.statistic in (None, "mean", "total"):
            return "total" if variable in RAIN else "mean"
        return self.statistic


@dataclass(frozen=True)
class Member:
    series: Series
    model: str = ""
    scenario: str = ""


def _by_model(members: Sequence[Member], args: Arguments) -> dict[str, dict[str, list[Yearly]]]:
    runs: dict[str, dict[str, list[Yearly]]] = {}
    for member in members:
        reduced = yearly(
            member.series,
            months=args.months,
            statistic=args.statistic_of(member.series.variable),
            threshold=args.threshold or 0.0,
            comparison=args.comparison,
        )
        runs.setdefault(member.scenario, {}).setdefault(member.model, []).append(reduced)
    return runs


def yearly_of(members: Sequence[Member], args: Arguments) -> Yearly:
    """The mean of the models, each the mean of its longest runs."""
    models = [runs for models in _by_model(members, args).values() for runs in models.values()]
    longest = [[r for r in runs if len(r.years) >= 0.9 * max(len(o.years) for o in runs)] for runs in models]
    return mean_of([mean_of(runs) for runs in longest])


def _base(whole: Yearly, args: Arguments) -> tuple[int, int]:
    whole.require(2, "base_period")
    first, last = int(whole.years[0]), int(whole.years[-1])
    if args.base_start_year or args.base_end_year:
        return (args.base_start_year or first, args.base_end_year or last)
    held = (span for span in STANDARD_BASES if len(whole.between(*span).years) >= 24 and span[1] <= last)
    return next(held, (first, min(last, first + 29)))


def run(args: Arguments, members: Sequence[Member], other: Sequence[Member] = ()) -> Result:
    """`other` is the second series of a correlation, or a second feature for analogues."""
    whole = yearly_of(members, args)
    data = whole.between(args.start_year, args.end_year)
    match args.operator:
        case "trend":
            return trends.trend(data)
        case "extrapolation":
            return trends.extrapolation(data, target_year=args.target_year or 0)
        case "return_level":
            lowest = args.statistic == "min" or "<" in args.comparison
            return extremes.return_level(data, period=args.return_period, level=args.threshold, lowest=lowest)
        case "anomaly":
            return summaries.anomaly(data, whole.between(*_base(whole, args)), whole)
        case "multi_model":
            base = _base(whole, args)
            period = (args.start_year or int(whole.years[0]), args.end_year or int(whole.years[-1]))
            return ensembles.multi_model(_by_model(members, args), period=period, base=base)
        case "correlation":
            if not other:
                raise CannotCompute("A correlation needs a second series.", "no_second")
            return summaries.correlation(data, yearly_of(other, args).between(args.start_year, args.end_year))
        case "analogues":
            data.require(4, "search_for_analogues")
            features = [data, yearly_of(other, args)] if other else [data]
            return summaries.analogues(features, year=args.target_year or int(data.years[-1]))
    return _of_samples(args, members, data)


def _of_samples(args: Arguments, members: Sequence[Member], data: Yearly) -> Result:
    """These operators also work on less than a year."""
    daily = args.operator == "threshold_count" or members[0].series.variable.endswith(("_max", "_min"))
    parts = [m.series.daily() if daily or len(data.years) else m.series for m in members]
    parts = [part.within(args.months, args.start_year, args.end_year) for part in parts]
    stamps, values = np.concatenate([p.stamps for p in parts]), np.concatenate([p.values for p in parts])
    order = np.argsort(stamps, kind="stable")
    samples = replace(parts[0], stamps=stamps, values=values).where(order[np.isfinite(values[order])])
    if not len(samples.values):
        raise CannotCompute("The data has no values in that period.", "no_values")
    years = samples.season_year(args.months)
    about: dict[str, Any] = {"units": data.units, "years": 0, "years_left_out": len(data.left_out)}
    about |= basis(data) if len(data.years) else {}
    span = {"start_year": int(years[0]), "end_year": int(years[-1])}
    if args.operator == "describe":
        about |= {"first_year": span["start_year"], "last_year": span["end_year"]}
        return summaries.describe(data, samples, **span | about)
    about |= span
    if args.operator == "quantile":
        pool = data.values if args.statistic and len(data.years) else samples.amounts()
        return extremes.quantile(pool, percentile=args.percentile or 0.0, **about)
    passed = passes(samples.values, args.threshold or 0.0, args.comparison)
    about |= {"threshold": args.threshold, "threshold_units": UNITS[samples.variable]}
    return extremes.threshold_count(passed, data, **about)
