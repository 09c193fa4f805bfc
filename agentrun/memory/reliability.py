"""A reliability item's content: running sums by station, and how one more verified day joins them."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import numpy as np

from agentrun.memory.policy import MemoryPolicy
from benchmark.tracks.short_term.targets import Values
from benchmark.tracks.short_term.verification import Moments

Json = dict[str, Any]
_SMALLEST_SPREAD = 0.5


def scope_of(blend: Sequence[Sequence[Any]], variable: str, window_hours: float, lead: timedelta) -> Json:
    """Each part of `blend` is a source, its weight and its run's age."""
    sources = sorted([source, weight, age] for source, weight, age in blend)
    return {
        "sources": sources,
        "variable": variable,
        "window_hours": window_hours,
        "lead_hours": lead / timedelta(hours=1),
    }


def moments_at(content: Json, stations: Sequence[str]) -> Moments:
    sums = [content["stations"].get(name, [0.0] * 6) for name in stations]
    return Moments(*np.array(sums, float).reshape(-1, 6).T)


def surprises(
    content: Json, stations: Sequence[str], forecast: Values, observed: Values, policy: MemoryPolicy
) -> Values:
    """1 or -1 where the error conflicts with what is remembered, by the side that it falls on; otherwise 0."""
    past = moments_at(content, stations)
    days = np.maximum(past.pairs, 1e-9)
    bias = past.error / days
    spread = np.maximum(np.sqrt(past.squared_residual(bias=bias) / days), _SMALLEST_SPREAD)
    departure = (forecast - observed - bias) / spread
    return np.where(
        (past.pairs >= policy.days_before_use) & (np.abs(departure) > policy.conflict_sigmas),
        np.sign(departure),
        0,
    )


def consolidated(
    content: Json, stations: Sequence[str], forecast: Values, observed: Values, keep: float
) -> Json:
    """The stations' sums, faded to `keep`, with this day added."""
    day = np.array(
        [np.ones_like(forecast), forecast, observed, forecast**2, forecast * observed, observed**2]
    )
    sums = (keep * np.array(moments_at(content, stations)) + day).T.round(5).tolist()
    return described({**content["stations"], **dict(zip(stations, sums, strict=True))})


def faded(content: Json, keep: float) -> Json:
    return described(
        {name: [round(keep * value, 5) for value in sums] for name, sums in content["stations"].items()}
    )


def described(stations: dict[str, list[float]]) -> Json:
    total = Moments(*np.array(list(stations.values()), float).reshape(-1, 6).sum(axis=0))
    pairs = max(float(total.pairs), 1e-9)
    figures = {
        "bias": float(total.error) / pairs,
        "rmse": float(np.sqrt(total.squared_residual() / pairs)),
        "days": pairs / max(len(stations), 1),
    }
    return {"stations": stations, **{name: round(value, 3) for name, value in figures.items()}}
