"""Mends radar frames with another source."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.contracts.evidence import Evidence, Piece
from benchmark.contracts.grid import Grid
from benchmark.quality.comparison import site_pairs
from benchmark.quality.edits import Numbers, with_values
from benchmark.tracks.nowcast.radar import as_rate, gives_rate, resample

_PRIOR_MM = 3.0
"""Added to both totals, so that a few drops cannot call for a large factor."""
_LARGEST_FACTOR = 10.0


def _require_radar(*evidence: Evidence) -> None:
    for one in evidence:
        if not all(gives_rate(piece.header) for piece in one.pieces):
            raise Refusal(f"{one.variable} from {one.source} is not radar frames that give a rain rate")


def _as_rates(radar: Evidence, action: str, step: str, change: Callable[[Piece], Numbers]) -> Evidence:
    """Whatever the frames held, they become rain rates."""

    def changed(piece: Piece) -> Piece:
        header = {"variable": "precipitation_rate", "units": "mm h-1", "window_hours": 0.0}
        return piece.changed(step, lambda field: with_values(field, change(piece), "mm h-1"), **header)

    return replace(radar, pieces=tuple(map(changed, radar.pieces)), corrections=(*radar.corrections, action))


def adjusted_to_gauges(radar: Evidence, gauges: Evidence) -> tuple[Evidence, float]:
    """Mean-field bias adjustment: one factor for every cell and frame. Returns the frames and the factor."""
    _require_radar(radar)
    if (gauges.variable, gauges.newest.header.kind) != ("precipitation_amount", "table"):
        raise Refusal(
            f"gauges give a table of precipitation_amount, and this is {gauges.variable} from {gauges.source}"
        )
    pairs = np.hstack([np.empty((2, 0)), *site_pairs(radar, gauges).values()])
    seen, caught = pairs[:, np.isfinite(pairs).all(axis=0)]
    if not seen.size:
        raise Refusal("the frames cover no gauge's whole window; fetch more hours of radar")
    ratio = (caught.sum() + _PRIOR_MM) / (seen.sum() + _PRIOR_MM)
    factor = round(float(np.clip(ratio, 1 / _LARGEST_FACTOR, _LARGEST_FACTOR)), 3)
    return _as_rates(
        radar, "adjust_to_gauges", f"times {factor}", lambda piece: as_rate(piece) * factor
    ), factor


def filled_from(radar: Evidence, other: Evidence) -> Evidence:
    """Each frame's gaps take the values of the other radar's frame that is nearest in time."""
    _require_radar(radar, other)

    def fill(piece: Piece) -> Numbers:
        nearest = min(other.pieces, key=lambda one: abs(one.header.valid_time - piece.header.valid_time))
        own = as_rate(piece)
        return np.where(
            np.isnan(own), resample(as_rate(nearest), Grid.of(nearest.grid), Grid.of(piece.grid)), own
        )

    return _as_rates(radar, "fill_gaps", f"filled from {other.content()}", fill)
