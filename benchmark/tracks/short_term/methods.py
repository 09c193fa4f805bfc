"""The frozen T2 methods: blend, bias correction, calibration, smoothing and scenarios."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np
from scipy.special import ndtri

from benchmark.contracts.errors import Refusal
from benchmark.contracts.evidence import Piece
from benchmark.contracts.rules.short_term import ShortTermRules
from benchmark.contracts.snapshot import Snapshot
from benchmark.tracks.short_term.distribution import Distribution
from benchmark.tracks.short_term.sampling import sample
from benchmark.tracks.short_term.targets import Sites, Targets, Values
from benchmark.tracks.short_term.verification import (
    Contribution,
    Horizon,
    Moments,
    past_moments,
    to_working_scale,
)

VERSION = "1"
CALIBRATED_MEMBERS = 50
_NORMAL = ndtri((np.arange(CALIBRATED_MEMBERS) + 0.5) / CALIBRATED_MEMBERS)
# How many verified days the wider estimate is worth: all stations' beside one station's, the prior beside all.
_DAYS_FOR_BIAS, _DAYS_FOR_SPREAD = 1.5, 5.0
_SQUARES_FOR_SLOPE = 100.0
"""The forecasts' summed squared departures at which their regression counts as much as a slope of 1."""
_DRIZZLE = 0.2
"""Keeps some spread in a dry forecast, in square roots of mm."""


def newest_run_at(pieces: Sequence[Piece], targets: Targets, sites: Sites) -> tuple[Values, datetime] | None:
    """(time, site, member) from the newest run that reaches any target, and its issue time."""
    runs: dict[datetime, list[Piece]] = defaultdict(list)
    for piece in pieces:
        runs[piece.header.issue_time or piece.header.valid_time].append(piece)
    for issued in sorted(runs, reverse=True):
        found = [sample(runs[issued], sites, time, targets.window_hours) for time in targets.times]
        if widths := [block.shape[1] for block in found if block is not None]:
            members = np.full((*targets.shape, max(widths)), np.nan)
            for row, block in enumerate(found):
                if block is not None:
                    members[row, :, : block.shape[1]] = block
            return members, issued
    return None


def blend(forecasts: Sequence[Sequence[Piece]], weights: Sequence[float], targets: Targets) -> Distribution:
    """Pools the sources' members, which share their source's weight. Climatology fills what none covers."""
    sites, blocks, shares, parts = targets.sites(), [], [], []
    for pieces, weight in zip(forecasts, weights, strict=True):
        if weight > 0 and (run := newest_run_at(pieces, targets, sites)):
            blocks.append(run[0])
            shares.append(np.full(run[0].shape[-1], weight / run[0].shape[-1]))
            age = (targets.origin - run[1]) / timedelta(hours=1)
            parts.append(Contribution(pieces[-1].header.source, round(weight / sum(weights), 6), age))
    empty = np.isnan(np.concatenate([np.full((*targets.shape, 1), np.nan), *blocks], axis=-1)).all(axis=-1)
    if empty.any():
        blocks.append(np.where(empty[..., None], np.array(targets.climatology), np.nan))
        shares.append(np.ones(len(targets.climatology)))
    pooled = Distribution(targets, np.concatenate(blocks, axis=-1), np.concatenate(shares), tuple(parts))
    return pooled.changed("blend", pooled.members)


def history(
    forecast: Distribution, snapshot: Snapshot, horizon: Horizon, rules: ShortTermRules
) -> list[Moments]:
    if not forecast.blend:
        raise Refusal("this distribution comes from no model run, so it has no past verification")
    targets = forecast.targets
    return [
        past_moments(snapshot, targets, time, forecast.blend, rules.forgetting)[horizon]
        for time in targets.times
    ]


def _correction(past: Moments, quantity: str) -> tuple[Values | float, Values | float]:
    """The slope and bias for each site, drawn toward those of all sites.

    Rain is scaled. The rest is shifted, and its departures from the usual are damped if they have been too large.
    """
    if quantity == "precipitation":
        overall = (past.o.sum() + _DAYS_FOR_SPREAD) / (past.f.sum() + _DAYS_FOR_SPREAD)
        return (past.o + 4 * _DAYS_FOR_SPREAD * overall) / (past.f + 4 * _DAYS_FOR_SPREAD), 0.0
    days = np.maximum(past.pairs, 1e-9)
    covariance, variance = (past.fo - past.f * past.o / days).sum(), (past.ff - past.f**2 / days).sum()
    damping = 1 - (covariance + _SQUARES_FOR_SLOPE) / (variance + _SQUARES_FOR_SLOPE)
    slope = 1 - np.clip(damping, 0, 1) * past.pairs / (past.pairs + _DAYS_FOR_SPREAD)
    overall = past.error.sum() / (past.pairs.sum() + 0.5)
    bias = (past.error + _DAYS_FOR_BIAS * overall) / (past.pairs + _DAYS_FOR_BIAS)
    return slope, bias + (slope - 1) * past.f / days


def correct_bias(forecast: Distribution, record: Sequence[Moments]) -> Distribution:
    if "correct_bias" in forecast.steps:
        raise Refusal("this distribution's bias is already corrected")
    members = forecast.members.copy()
    for row, past in enumerate(record):
        slope, bias = (np.reshape(term, (-1, 1)) for term in _correction(past, forecast.targets.quantity))
        members[row] = (
            members[row] * slope ** (2 if forecast.targets.quantity == "precipitation" else 1) - bias
        )
    return forecast.changed("correct_bias", members)


def calibrate(forecast: Distribution, record: Sequence[Moments], rules: ShortTermRules) -> Distribution:
    """A normal distribution about the mean, as wide as past errors say. Rain's is in square roots, cut at zero."""
    quantity, rain = forecast.targets.quantity, forecast.targets.quantity == "precipitation"
    working = to_working_scale(forecast.members, quantity)
    centre = forecast.expectation(working)
    disagreement = forecast.expectation((working - centre[..., None]) ** 2)
    variance = np.empty_like(centre)
    for row, past in enumerate(record):
        corrected = "correct_bias" in forecast.steps
        squares = past.squared_residual(*(_correction(past, quantity) if corrected else (1.0, 0.0)))
        exposure = past.f + _DRIZZLE * past.pairs if rain else past.pairs
        # Residuals about a fitted bias are too small by what was fitted, and the bias is itself uncertain.
        squares = squares * (1 + corrected * 2 / (past.pairs + _DAYS_FOR_BIAS))
        overall = (squares.sum() + _DAYS_FOR_SPREAD * rules.prior_errors[quantity] ** 2) / (
            exposure.sum() + _DAYS_FOR_SPREAD
        )
        variance[row] = (squares + _DAYS_FOR_SPREAD * overall) / (exposure + _DAYS_FOR_SPREAD)
    variance = np.maximum(variance * (centre + _DRIZZLE if rain else 1), disagreement)
    members = centre[..., None] + np.sqrt(variance)[..., None] * _NORMAL
    return forecast.changed(
        "calibrate", np.maximum(members, 0) ** 2 if rain else members, np.ones(len(_NORMAL))
    )


def adjust(forecast: Distribution, shift: float, widen: float, add_spread: float = 0.0) -> Distribution:
    """Moves the members, and scales their distance from the mean. `add_spread` gives a lone member some."""
    mean = forecast.mean()[..., None]
    if not add_spread:
        return forecast.changed("adjust", mean + shift + widen * (forecast.members - mean))
    variance = widen**2 * forecast.expectation((forecast.members - mean) ** 2)[..., None] + add_spread**2
    return forecast.changed("adjust", mean + shift + np.sqrt(variance) * _NORMAL, np.ones(len(_NORMAL)))


def smooth(forecast: Distribution, radius_km: float) -> Distribution:
    """Lets the eight cells at that distance stand as further members, since rain falls near where it is forecast."""
    if (grid := forecast.targets.grid) is None:
        raise Refusal("only a distribution on a grid can be smoothed")
    count = min(len(forecast.weights), 7)
    fields = forecast.quantiles((np.arange(count) + 0.5) / count).reshape(-1, *grid.shape, count)
    steps = [max(round(radius_km / size), 1) for size in grid.cell_km]
    rows, columns = (
        [np.clip(np.arange(n) + way * step, 0, n - 1) for way in (-1, 0, 1)]
        for n, step in zip(grid.shape, steps, strict=True)
    )
    members = np.concatenate([fields[:, row][:, :, column] for row in rows for column in columns], axis=-1)
    return forecast.changed("smooth", members.reshape(*forecast.targets.shape, -1), np.ones(9 * count))


def scenarios(forecast: Distribution, count: int, coherence: float) -> Distribution:
    """Equally likely outcomes for all sites together, from low to high.

    With `coherence` 1 every site is low or high at once; lower values draw each scenario toward the median.
    """
    levels = (np.arange(count) + 0.5) / count
    median = forecast.quantiles(np.array([0.5]))
    return forecast.changed(
        "scenarios", median + coherence * (forecast.quantiles(levels) - median), np.ones(count)
    )


def exceedance(forecast: Distribution, threshold: float, direction: str) -> Values:
    reached = forecast.members >= threshold if direction == "above" else forecast.members <= threshold
    return forecast.expectation(reached.astype(float))
