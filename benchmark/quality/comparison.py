"""Two sources at the same places and times."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from benchmark.contracts.base import iso
from benchmark.contracts.errors import Refusal
from benchmark.contracts.evidence import Evidence, Piece
from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import CANONICAL_UNITS
from benchmark.quality.edits import Numbers
from benchmark.quality.networks import sites_of
from benchmark.tracks.nowcast.methods import is_model_rain
from benchmark.tracks.nowcast.radar import LONGEST_ACCUMULATION_HOURS, as_rate, gives_rate, resample
from benchmark.tracks.short_term.sampling import mean_of, sample, valid_times
from benchmark.tracks.short_term.targets import Sites

MOST_TIMES = 24
_LONGEST_GAP = timedelta(minutes=16)


def _is_radar(evidence: Evidence) -> bool:
    return all(gives_rate(piece.header) for piece in evidence.pieces)


def _radar_total(evidence: Evidence, sites: Sites, time: datetime, hours: float) -> Numbers | None:
    """The mean rate of the frames in a window, times its length, if they leave no long gap."""
    start = time - timedelta(hours=hours)
    frames = {p.header.valid_time: p for p in evidence.pieces if start < p.header.valid_time <= time}
    if not frames or max(np.diff(np.array([start, *sorted(frames), time]))) > _LONGEST_GAP:
        return None
    rates = []
    for piece in frames.values():
        if not (grid := Grid.of(piece.grid)).located:
            return None
        rows, columns, inside = grid.cell_of(*grid.from_lonlat(sites.longitude, sites.latitude))
        rates.append(np.where(inside, as_rate(piece)[rows, columns], np.nan))
    return np.asarray(np.mean(rates, axis=0) * hours)


def _values(evidence: Evidence, sites: Sites, time: datetime, hours: float) -> Numbers | None:
    """Of forecasts, the mean of the newest run that reaches the time."""
    if hours and _is_radar(evidence):
        return _radar_total(evidence, sites, time, hours)
    if hours and is_model_rain(evidence):  # A rate stands for a short window that ends with it.
        rate = _values(evidence, sites, time, 0) if hours <= LONGEST_ACCUMULATION_HOURS else None
        return None if rate is None else rate * hours
    runs: dict[datetime | None, list[Piece]] = defaultdict(list)
    for piece in evidence.pieces:
        runs[piece.header.issue_time].append(piece)
    found = (sample(run, sites, time, hours) for run in reversed(runs.values()))
    return next((mean_of(members) for members in found if members is not None), None)


def _radar_pairs(first: Evidence, second: Evidence) -> dict[datetime, Numbers]:
    ones, others = ({piece.header.valid_time: piece for piece in one.pieces} for one in (first, second))
    pairs = {}
    for time in sorted(ones.keys() & others.keys())[-4:]:
        grids = Grid.of(others[time].grid), Grid.of(ones[time].grid)
        pairs[time] = np.array([as_rate(ones[time]).ravel(), resample(as_rate(others[time]), *grids).ravel()])
    return pairs


def site_pairs(first: Evidence, second: Evidence) -> dict[datetime, Numbers]:
    # The longer window sets the times, and stations with positions the places.
    slower = max(first, second, key=lambda one: one.newest.header.window_hours)
    hours = slower.newest.header.window_hours
    places = [sites for one in (first, second) if (sites := sites_of(one.newest))]
    if not places:
        return {}
    sites = max(places, key=lambda one: (bool(one.names), np.isfinite(one.longitude).any()))
    pairs: dict[datetime, Numbers] = {}
    for time in sorted({time for piece in slower.pieces for time in valid_times(piece)}, reverse=True)[:500]:
        one = _values(first, sites, time, hours)
        if one is not None and (other := _values(second, sites, time, hours)) is not None:
            pairs[time] = np.array([one, other])
        if len(pairs) == MOST_TIMES:
            break
    return pairs


def compare(first: Evidence, second: Evidence, *, model_rain: bool = False) -> dict[str, Any]:
    """Bias is first minus second, and ratio is first over second. What is undefined is None.

    With `model_rain`, a model's rain rate can be compared with short accumulations, as radar can.
    """
    headers = [piece.header for one in (first, second) for piece in one.pieces]
    if any(header.kind not in ("grid", "table") for header in headers):
        raise Refusal("only grids and tables can be compared")
    if wrong := next((h for h in headers if h.units != CANONICAL_UNITS.get(h.variable, h.units)), None):
        raise Refusal(f"{wrong.source} is in {wrong.units}; correct it with convert_units first")
    if _is_radar(first) and _is_radar(second):
        units, pairs = "mm h-1", _radar_pairs(first, second)
    else:
        amounts = all(_is_radar(one) or one.variable == "precipitation_amount" for one in (first, second))
        if model_rain and any(map(is_model_rain, (first, second))):
            amounts = "precipitation_amount" in (first.variable, second.variable)
        if first.variable != second.variable and not amounts:
            raise Refusal(f"{first.variable} cannot be compared with {second.variable}")
        units, pairs = "mm" if amounts else headers[0].units, site_pairs(first, second)
    both = np.hstack([np.empty((2, 0)), *pairs.values()])
    one, other = both[:, np.isfinite(both).all(axis=0)]
    found: dict[str, float | None] = dict.fromkeys(("bias", "rmse", "correlation", "ratio"))
    if one.size:
        found |= {"bias": (one - other).mean(), "rmse": np.sqrt(((one - other) ** 2).mean())}
        if np.ptp(one) and np.ptp(other):
            found["correlation"] = np.corrcoef(one, other)[0, 1]
        if units != "degC" and other.sum() > 0:
            found["ratio"] = one.sum() / other.sum()
    return {
        "pairs": one.size,
        "times": len(pairs),
        "last_time": iso(max(pairs)) if pairs else None,
        "units": units,
        **{name: None if value is None else round(float(value), 4) for name, value in found.items()},
    }
