"""The nowcast tools. Each gives a probability for every event at every cell, as (event, y, x) float32."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from benchmark.forecasting.advection import Trajectories, sample
from benchmark.forecasting.events import Event, within_radius
from benchmark.forecasting.grids import Grid, rain_or_zero
from benchmark.forecasting.history import HISTORY_MINUTES, Field, RadarHistory
from benchmark.forecasting.motion import estimate_motion

__all__ = ["HISTORY_MINUTES", "VERSIONS", "RadarHistory", "extrapolation", "persistence", "probabilistic"]

VERSIONS = {"persistence": "1", "extrapolation": "1", "probabilistic": "1"}


def persistence(history: RadarHistory, events: Sequence[Event]) -> Field:
    """0 or 1: the newest frame stays as it is. No coverage counts as dry."""
    return _deterministic(history, events, lambda start, end: history.frames[-1])


def extrapolation(history: RadarHistory, events: Sequence[Event]) -> Field:
    """0 or 1: the newest frame moves with the optical flow. No coverage, and all beyond the grid, is dry."""
    paths = Trajectories(estimate_motion(history))
    grid = Grid(history.shape, history.cell_km)
    rain = rain_or_zero(history.frames[-1])

    def heaviest(start: float, end: float) -> Field:
        peak = np.zeros_like(rain)
        for minutes in np.linspace(end, start, max(1, math.ceil((end - start) / 5)), endpoint=False):
            sources = paths.sources(minutes + history.age_minutes, grid)
            np.maximum(peak, sample(rain, sources, outside=0, nearest=True), out=peak)
        return peak

    return _deterministic(history, events, heaviest)


def probabilistic(history: RadarHistory, events: Sequence[Event], *, floor: Sequence[float]) -> Field:
    """The extrapolated event, smoothed more with lead. `floor[i]` fills what the radar did not see."""
    paths = Trajectories(estimate_motion(history))
    grid = Grid(history.shape, history.cell_km)
    covered = np.isfinite(history.frames[-1]).astype(np.float32)
    answer = extrapolation(history, events)
    for index, event in enumerate(events):
        lead = (event.start_minutes + event.end_minutes) / 2 + history.age_minutes
        seen = sample(covered, paths.sources(lead, grid), outside=0, nearest=True)
        answer[index] = np.where(seen > 0, grid.blur(answer[index], 2 + lead / 4), floor[index])
    return np.clip(answer, 0, 1)


def _deterministic(
    history: RadarHistory, events: Sequence[Event], heaviest: Callable[[float, float], Field]
) -> Field:
    """Read the events off `heaviest(start, end)`, the forecast's peak rate during a window."""
    answer = np.empty((len(events), *history.shape), np.float32)
    for window in dict.fromkeys((event.start_minutes, event.end_minutes) for event in events):
        peak = heaviest(*window)
        for index, event in enumerate(events):
            if (event.start_minutes, event.end_minutes) == window:
                answer[index] = within_radius(
                    peak >= np.float32(event.threshold), event.radius_km, history.cell_km
                )
    return answer
