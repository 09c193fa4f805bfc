"""Theil-Sen slopes, with a Mann-Kendall test that allows for autocorrelation."""

import math
from typing import Literal

import numpy as np

from benchmark.operators.results import Z_95, Result, basis
from benchmark.operators.series import CannotCompute, Floats, Yearly

LEAST_YEARS = 10


class Trend(Result):
    slope_per_decade: float
    slope_low: float
    slope_high: float
    intercept: float
    """The line's value in the year 0."""
    p_value: float
    significant: bool
    direction: Literal["increasing", "decreasing", "flat"]
    s: int
    variance_s: float
    z_uncorrected: float
    p_value_uncorrected: float
    autocorrelation: float
    variance_factor: float


def lag_one(values: Floats) -> float:
    centred = values - values.mean()
    power = float(centred @ centred)
    return float(centred[1:] @ centred[:-1]) / power if power > 1e-18 else 0.0


def variance_factor(residuals: Floats) -> tuple[float, float]:
    """rho = (n r1 + 2) / (n - 4) within 0..0.95, and 1 + 2 sum((1 - k/n) rho^k)."""
    n, lags = len(residuals), np.arange(1, len(residuals))
    rho = min(max((n * lag_one(residuals) + 2) / (n - 4), 0.0), 0.95) if n > 4 else 0.0
    return rho, float(1 + 2 * np.sum((1 - lags / n) * rho**lags))


def trend(data: Yearly) -> Trend:
    data.require(LEAST_YEARS, "trend")
    n = len(data.years)
    if n > 3000:
        raise CannotCompute("A trend takes at most 3000 years; name a period.", "too_long", most=3000)
    early, late = np.triu_indices(n, 1)
    values = data.values.round(9)
    rises = values[late] - values[early]
    slopes = np.sort(rises / (data.years[late] - data.years[early]))
    slope = float(np.median(slopes))
    intercept = float(np.median(values) - slope * np.median(data.years))
    s, ties = int(np.sign(rises).sum()), np.unique(values, return_counts=True)[1]
    variance = float(n * (n - 1) * (2 * n + 5) - np.sum(ties * (ties - 1) * (2 * ties + 5))) / 18
    rho, factor = variance_factor(values - slope * data.years)
    z = (s - np.sign(s)) / math.sqrt(variance) if variance else 0.0
    p_value = math.erfc(abs(z) / math.sqrt(2 * factor))
    reach = Z_95 * math.sqrt(variance * factor)
    return Trend(
        **basis(data),
        slope_per_decade=10 * slope,
        slope_low=10 * slopes[max(round((len(slopes) - reach) / 2) - 1, 0)],
        slope_high=10 * slopes[min(round((len(slopes) + reach) / 2), len(slopes) - 1)],
        intercept=intercept,
        p_value=p_value,
        significant=p_value < 0.05,
        direction="increasing" if slope > 0 else "decreasing" if slope < 0 else "flat",
        s=s,
        variance_s=variance,
        z_uncorrected=z,
        p_value_uncorrected=math.erfc(abs(z) / math.sqrt(2)),
        autocorrelation=rho,
        variance_factor=factor,
    )


class Extrapolation(Trend):
    target_year: int
    value: float
    low: float
    high: float
    """For a single year: the slope's interval and the scatter about the line, together."""


def extrapolation(data: Yearly, *, target_year: int) -> Extrapolation:
    """Continues the line, by no more years than it was fitted on."""
    line = trend(data)
    data.require(target_year - line.end_year, "extrapolation")
    fitted = line.intercept + line.slope_per_decade / 10 * data.years
    scatter = float(np.std(data.values - fitted, ddof=2)) * math.sqrt(1 + line.variance_factor / line.years)
    lever = (target_year - float(np.median(data.years))) / 10
    reach = math.hypot((line.slope_high - line.slope_low) / 2 * lever, Z_95 * scatter)
    value = line.intercept + line.slope_per_decade / 10 * target_year
    floor = -math.inf if data.units == "degC" else 0.0
    low, value, high = (max(number, floor) for number in (value - reach, value, value + reach))
    return Extrapolation(**line.model_dump(), target_year=target_year, value=value, low=low, high=high)
