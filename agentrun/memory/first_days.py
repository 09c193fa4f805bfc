"""A station's first days have no past to be checked against. Once there are enough, they check each other."""

from math import ceil

import numpy as np

from agentrun.memory.policy import MemoryPolicy
from agentrun.memory.tallies import SMALLEST_SPREAD, Tally

Unchecked = dict[str, list[list[float]]]
"""By station: the part of its sums that each such day now makes up."""
_SIGMAS_A_MEDIAN_DEPARTURE = 1.4826


def review(
    tally: Tally, known: Tally, earlier: Unchecked, day: Tally, policy: MemoryPolicy
) -> tuple[Tally, Unchecked]:
    """The tally less the days that prove wild, and the days that still await their check.

    `tally` holds the new `day`, which was checked against `known` where that had enough days.
    """
    young = known.at(day.stations)[0] < policy.days_before_use
    if not earlier and not young.any():
        return tally, {}
    unchecked, enough = dict(earlier), ceil(policy.days_before_use)
    weights, removed = tally.at(day.stations)[0], np.zeros_like(day.sums)
    for n, station in enumerate(day.stations):
        if not young[n] and station not in earlier:
            continue
        before = np.reshape(unchecked.pop(station, [])[-2 * enough :], (-1, 6))
        days = np.vstack([(1 - policy.forgetting) * before, day.sums[:, n]])
        # The review comes when the station could first be read.
        if due := len(days) >= enough and weights[n] >= policy.days_before_use:
            wild = _wild((days[:, 1] - days[:, 2]) / days[:, 0], policy.conflict_sigmas)
            removed[:, n], days = days[wild].sum(axis=0), days[~wild]
        if not due or weights[n] - removed[0, n] < policy.days_before_use:
            unchecked[station] = days.round(5).tolist()
    return tally.plus(day.stations, -removed), unchecked


def _wild(errors: np.ndarray, sigmas: float) -> np.ndarray:
    """By the median and the median departure, which a false day cannot widen as it does a standard deviation."""
    departures = np.abs(errors - np.median(errors))
    spread = max(_SIGMAS_A_MEDIAN_DEPARTURE * float(np.median(departures)), SMALLEST_SPREAD)
    return np.asarray(departures > sigmas * spread)
