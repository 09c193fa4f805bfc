"""Return levels, quantiles and threshold counts."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmark.operators.results import Z_95, Result, basis
from benchmark.operators.series import CannotCompute, Floats, Yearly

LEAST_YEARS = 20
_IMPOSSIBLE = 1e12


class ReturnLevel(Result):
    return_period: float
    level: float
    low: float
    high: float
    chance_percent: float
    """Of passing the level in any one year."""
    location: float
    scale: float
    shape: float
    """Positive for a heavy tail: the negative of SciPy's `c`."""
    curve: list[tuple[float, float]]


def _growth(shape: float, period: float) -> float:
    reduced = -math.log(-math.log1p(-1 / period))
    return math.expm1(shape * reduced) / shape if abs(shape) > 1e-8 else reduced


def _misfit(sample: Floats, location: float, log_scale: float, shape: float) -> float:
    """The GEV's negative log-likelihood."""
    if abs(shape) >= 1 or abs(log_scale) > 20:
        return _IMPOSSIBLE
    z = (sample - location) / math.exp(log_scale)
    if (shape * z).min() <= -1:
        return _IMPOSSIBLE
    reduced = np.log1p(shape * z) / shape if abs(shape) > 1e-8 else z
    return float(len(z) * log_scale + (1 + shape) * reduced.sum() + np.exp(-reduced.clip(-50)).sum())


def _minimum(function: Callable[[Any], float], start: Any, tolerance: float) -> Any:
    from scipy.optimize import minimize

    simplex = np.vstack([start, start + 0.1 * np.eye(len(start))])
    options = {"initial_simplex": simplex, "xatol": tolerance, "fatol": tolerance}
    return minimize(function, start, method="Nelder-Mead", options=options)


def _profile_bound(sample: Floats, best: Any, period: float, side: int) -> float:
    """Walks away from the fitted level until the profile likelihood has fallen by chi-squared / 2."""
    level = best.x[0] + math.exp(best.x[1]) * _growth(best.x[2], period)
    rest, drop, stride = best.x[1:], 0.0, 0.03
    for _ in range(80):
        trial = level + side * stride

        def misfit(p: Any, trial: float = trial) -> float:
            scale, shape = math.exp(min(p[0], 21)), min(p[1], 1)
            return _misfit(sample, trial - scale * _growth(shape, period), p[0], p[1])

        fit = _minimum(misfit, rest, 1e-3)
        if fit.fun >= _IMPOSSIBLE:
            stride /= 2
            continue
        root = math.sqrt(2 * max(fit.fun - best.fun, 0))
        if root >= Z_95:
            return float(level + side * stride * (Z_95 - drop) / (root - drop))
        level, rest, stride, drop = trial, fit.x, stride * (1.6 if root - drop < 0.25 else 1), root
    return float(level)


def return_level(
    data: Yearly, *, period: float | None = None, level: float | None = None, lowest: bool = False
) -> ReturnLevel:
    """Fits a GEV to yearly extremes by maximum likelihood. Given a level instead, it finds the period."""
    data.require(max(LEAST_YEARS, math.ceil((period or 0) / 5)), "return_level")
    sign, spread = -1 if lowest else 1, float(data.values.std())
    if spread < 1e-9:
        raise CannotCompute("The values do not vary.", "constant")
    centre = float(data.values.mean())
    sample = sign * (data.values - centre) / spread
    best = _minimum(lambda p: _misfit(sample, *p), np.array([-0.45, -0.25, 0.0]), 1e-7)
    location, scale, shape = best.x[0], math.exp(best.x[1]), best.x[2]

    def level_at(years: float) -> float:
        return float(centre + sign * spread * (location + scale * _growth(shape, years)))

    if period is None:
        from scipy.optimize import brentq

        most, wanted = 5 * len(sample), level or 0.0
        if not sign * level_at(1.01) < sign * wanted < sign * level_at(most):
            reason = "too_rare" if sign * wanted >= sign * level_at(most) else "too_common"
            raise CannotCompute(f"Its return period is not between 1 and {most} years.", reason, most=most)
        period = float(brentq(lambda years: level_at(years) - wanted, 1.01, most))
    low, high = sorted(
        centre + sign * spread * _profile_bound(sample, best, period, side) for side in (-1, 1)
    )
    periods = np.geomspace(1.05, max(2 * period, 1.5 * len(sample)), 40).round(3).tolist()
    return ReturnLevel(
        **basis(data),
        return_period=period,
        level=level_at(period),
        low=low,
        high=high,
        chance_percent=100 / period,
        location=centre + sign * spread * location,
        scale=spread * scale,
        shape=shape,
        curve=[(years, round(level_at(years), 4)) for years in periods],
    )


class Quantile(Result):
    percentile: float
    value: float
    samples: int
    low: float
    high: float
    """From order statistics, as if the samples were independent."""
    median: float


def quantile(values: Floats, *, percentile: float, **about: Any) -> Quantile:
    share = percentile / 100
    reach = Z_95 * math.sqrt(share * (1 - share) / len(values))
    low, value, high, median = np.quantile(values, np.clip([share - reach, share, share + reach, 0.5], 0, 1))
    return Quantile(
        **about, percentile=percentile, value=value, low=low, high=high, median=median, samples=len(values)
    )


class ThresholdCount(Result):
    threshold: float
    threshold_units: str
    count: int
    """Over every day with a value, in incomplete years too."""
    days_with_data: int
    share_percent: float
    per_year: float | None = None
    fewest: float | None = None
    most: float | None = None
    """These three are of complete years."""


def threshold_count(passed: Any, counts: Yearly, **about: Any) -> ThresholdCount:
    if len(counts.years):
        about |= {
            "per_year": counts.values.mean(),
            "fewest": counts.values.min(),
            "most": counts.values.max(),
        }
    return ThresholdCount(
        **about, count=int(passed.sum()), days_with_data=len(passed), share_percent=100 * passed.mean()
    )
