"""The nowcast tools. Each gives a probability for every event at every cell, as (event, y, x) float32."""

from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.forecasting.advection import Trajectories, sample, window_times
from benchmark.forecasting.events import Event, within_radius
from benchmark.forecasting.grids import Grid, rain_or_zero
from benchmark.forecasting.history import HISTORY_MINUTES, Field, RadarHistory
from benchmark.forecasting.motion import estimate_motion
from benchmark.forecasting.network import frozen_network
from benchmark.forecasting.predictors import Outlook

__all__ = [
    "HISTORY_MINUTES",
    "VERSIONS",
    "RadarHistory",
    "extrapolation",
    "learned",
    "persistence",
    "probabilistic",
]

VERSIONS = {"persistence": "1", "extrapolation": "1", "probabilistic": "1", "learned": "1"}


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
        for minutes in window_times(start, end, step_minutes=5):
            sources = paths.sources(minutes + history.age_minutes, grid)
            np.maximum(peak, sample(rain, sources, outside=0, nearest=True), out=peak)
        return peak

    return _deterministic(history, events, heaviest)


def probabilistic(history: RadarHistory, events: Sequence[Event], *, floor: Sequence[float]) -> Field:
    """A logistic regression on the extrapolated rain, smoothed at scales that grow with the lead.

    A cell gets `floor[i]` where the air that reaches it at the start of event i was not seen by the radar.
    """
    return _statistical("probabilistic", history, events, floor)


def learned(history: RadarHistory, events: Sequence[Event], *, floor: Sequence[float]) -> Field:
    """A small neural network on the same predictors as `probabilistic`, with the same use of `floor`."""
    return _statistical("learned", history, events, floor)


def _windows(events: Sequence[Event]) -> list[list[int]]:
    """The events' positions, grouped where only the threshold differs, and by rising threshold."""
    groups: dict[tuple[float, float, float], list[int]] = {}
    for index, event in sorted(enumerate(events), key=lambda entry: entry[1].threshold):
        groups.setdefault((event.start_minutes, event.end_minutes, event.radius_km), []).append(index)
    return list(groups.values())


def _deterministic(
    history: RadarHistory, events: Sequence[Event], heaviest: Callable[[float, float], Field]
) -> Field:
    """Read the events off `heaviest(start, end)`, the forecast's peak rate during a window."""
    answer = np.empty((len(events), *history.shape), np.float32)
    for group in _windows(events):
        window = events[group[0]]
        peak = heaviest(window.start_minutes, window.end_minutes)
        for index in group:
            reached = peak >= np.float32(events[index].threshold)
            answer[index] = within_radius(reached, window.radius_km, history.cell_km)
    return answer


def _statistical(tool: str, history: RadarHistory, events: Sequence[Event], floor: Sequence[float]) -> Field:
    if len(floor) != len(events) or not all(0 <= probability <= 1 for probability in floor):
        raise Refusal(f"The floor must be {len(events)} probabilities, one an event, not {list(floor)}.")
    outlook = Outlook(history)
    answer = np.empty((len(events), *history.shape), np.float32)
    for group in _windows(events):
        window = events[group[0]]
        network = frozen_network(tool, window.kind)
        own = (network.probability(outlook.predictors(events[index])) for index in group)
        # Heavier rain is never likelier than lighter rain. The fine grids come last, when the predictors are gone.
        coarse = list(accumulate(own, np.minimum))
        unseen = outlook.seen(window.start_minutes, outlook.grid) == 0
        for index, probability in zip(group, coarse, strict=True):
            np.clip(outlook.grid.interpolate(probability), 0, 1, out=answer[index])
            answer[index][unseen] = floor[index]
    return answer
