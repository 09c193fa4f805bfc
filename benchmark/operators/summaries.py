"""Descriptions, anomalies, correlations and analogue years."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from benchmark.contracts.base import Record
from benchmark.operators.results import Z_95, Result, basis
from benchmark.operators.series import RAIN, CannotCompute, Series, Yearly
from benchmark.operators.trends import LEAST_YEARS, lag_one, variance_factor


class Description(Result):
    mean: float
    standard_deviation: float
    """Of the complete years; with none, of the samples."""
    highest_year: int | None = None
    highest: float | None = None
    lowest_year: int | None = None
    lowest: float | None = None
    samples: int
    maximum: float
    maximum_date: str
    minimum: float
    minimum_date: str
    """Of single samples, in incomplete years too."""
    first_year: int
    last_year: int
    first_date: str
    last_date: str


def describe(data: Yearly, samples: Series, **about: Any) -> Description:
    values = samples.amounts()
    spread = data.values if len(data.years) else values
    if len(data.years):
        top, bottom = data.values.argmax(), data.values.argmin()
        about |= {"highest_year": int(data.years[top]), "highest": data.values[top]}
        about |= {"lowest_year": int(data.years[bottom]), "lowest": data.values[bottom]}
    elif samples.variable in RAIN:
        about["units"] = f"mm/{samples.step}"
    return Description(
        **about,
        mean=spread.mean(),
        standard_deviation=spread.std(ddof=1) if len(spread) > 1 else 0.0,
        samples=len(values),
        maximum=values.max(),
        maximum_date=samples.date(int(values.argmax())),
        minimum=values.min(),
        minimum_date=samples.date(int(values.argmin())),
        first_date=samples.date(0),
        last_date=samples.date(-1),
    )


class Anomaly(Result):
    value: float
    base_start_year: int
    base_end_year: int
    base_years: int
    base_mean: float
    base_standard_deviation: float
    anomaly: float
    anomaly_percent: float | None
    low: float
    high: float
    direction: Literal["increasing", "decreasing", "flat"]
    rank: int | None
    """Of a single year among `ranked_years`, from the top."""
    ranked_years: int
    record: Literal["high", "low"] | None


def anomaly(period: Yearly, base: Yearly, whole: Yearly) -> Anomaly:
    """The interval takes the base's year-to-year scatter for both means."""
    period.require(1, "anomaly")
    base.require(2, "base_period")
    value, normal, scatter = period.values.mean(), base.values.mean(), base.values.std(ddof=1)
    single = len(period.years) == 1
    share = 1 / len(base.years) + (0 if single else 1 / len(period.years))
    reach = Z_95 * scatter * math.sqrt(share * variance_factor(base.values)[1])
    rank, change = int((whole.values > value).sum()) + 1 if single else None, value - normal
    return Anomaly(
        **basis(period) | {"series": basis(whole)["series"]},
        value=value,
        base_start_year=int(base.years[0]),
        base_end_year=int(base.years[-1]),
        base_years=len(base.years),
        base_mean=normal,
        base_standard_deviation=scatter,
        anomaly=change,
        anomaly_percent=100 * change / normal if period.units == "mm" and normal > 0 else None,
        low=change - reach,
        high=change + reach,
        direction="increasing" if change > 0 else "decreasing" if change < 0 else "flat",
        rank=rank,
        ranked_years=len(whole.years),
        record="high" if rank == 1 else "low" if rank == len(whole.years) else None,
    )


class Correlation(Result):
    r: float
    low: float
    high: float
    p_value: float
    significant: bool
    effective_years: float
    r_detrended: float
    pairs: list[tuple[float, float]]


def correlation(first: Yearly, second: Yearly) -> Correlation:
    """Pearson's r, tested by Fisher's z on n (1 - r1 r2) / (1 + r1 r2) effective years."""
    years, left, right = np.intersect1d(first.years, second.years, return_indices=True)
    x, y = first.values[left], second.values[right]
    shared = Yearly(years, x, first.units, tuple({*first.left_out, *second.left_out}))
    shared.require(LEAST_YEARS, "correlation")
    if min(x.std(), y.std()) < 1e-9:
        raise CannotCompute("The values do not vary.", "constant")
    r, memory = float(np.corrcoef(x, y)[0, 1]), max(lag_one(x) * lag_one(y), 0.0)
    effective = max(len(x) * (1 - memory) / (1 + memory), 4.0)
    z, error = math.atanh(np.clip(r, -0.999999, 0.999999)), 1 / math.sqrt(effective - 3)
    p_value = math.erfc(abs(z) / error / math.sqrt(2))
    a, b = (v - np.polyval(np.polyfit(years, v, 1), years) for v in (x, y))
    return Correlation(
        **basis(shared),
        r=r,
        low=math.tanh(z - Z_95 * error),
        high=math.tanh(z + Z_95 * error),
        p_value=p_value,
        significant=p_value < 0.05,
        effective_years=effective,
        r_detrended=a @ b / max(math.sqrt((a @ a) * (b @ b)), 1e-12),
        pairs=list(zip(x.round(4).tolist(), y.round(4).tolist(), strict=True)),
    )


class Analogue(Record):
    year: int
    value: float
    distance: float
    """The root mean square difference, in standard deviations."""


class Analogues(Result):
    year: int
    value: float
    analogues: list[Analogue]


def analogues(features: Sequence[Yearly], *, year: int) -> Analogues:
    """The three years nearest to one year. Values are those of the first feature."""
    years = np.array(sorted(set.intersection(*(set(f.years.tolist()) for f in features))), np.int64)
    table = np.array([f.values[np.isin(f.years, years)] for f in features])
    shared = Yearly(years, table[0], features[0].units, features[0].left_out)
    shared.require(4, "search_for_analogues")
    if year not in years:
        raise CannotCompute(f"{year} is not a complete year of the data.", "no_year", year=year)
    own = int(np.searchsorted(years, year))
    scaled = (table - table[:, [own]]) / table.std(axis=1, ddof=1, keepdims=True).clip(1e-12)
    distance = np.sqrt((scaled**2).mean(axis=0))
    nearest = [index for index in np.argsort(distance, kind="stable") if index != own][:3]
    found = [Analogue(year=int(years[i]), value=table[0, i], distance=distance[i]) for i in nearest]
    return Analogues(**basis(shared), year=year, value=table[0, own], analogues=found)
