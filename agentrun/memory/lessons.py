"""What one closed episode has to teach, and from when. No lesson holds the episode's answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from benchmark.contracts.snapshot import Truth
from benchmark.contracts.task import Task
from benchmark.tracks.short_term.distribution import Distribution
from benchmark.tracks.short_term.observations import observed, observed_pieces
from benchmark.tracks.short_term.targets import Values
from benchmark.tracks.short_term.verification import to_working_scale

_OBSERVING = ("radar", "station", "lightning", "report")
_NOWCAST_REACH = timedelta(hours=2)


@dataclass(frozen=True)
class VerifiedDay:
    time: datetime
    stations: list[str]
    forecast: Values
    observed: Values
    known_at: datetime


def verified_days(raw: Distribution, truth: Truth) -> Iterator[VerifiedDay]:
    """The blend against the observations, at each of its times whose reports have a time of arrival."""
    targets = raw.targets
    forecasts = raw.expectation(to_working_scale(raw.members, targets.quantity))
    outcomes = to_working_scale(observed(targets, truth, keep_suspect=False), targets.quantity)
    for row, time in enumerate(targets.times):
        arrivals = [piece.header.available_time for piece in observed_pieces(targets, time, truth)]
        if (known := ~np.isnan(outcomes[row]) & raw.from_sources()[row]).any() and all(arrivals):
            stations = [name for name, paired in zip(targets.stations, known.tolist(), strict=True) if paired]
            yield VerifiedDay(
                time, stations, forecasts[row, known], outcomes[row, known], max(filter(None, arrivals))
            )


def _last_target(task: Task) -> datetime:
    params: dict[str, Any] = task.params
    stated = [*params.get("times", ()), *(threat["valid_to"] for threat in params.get("threats", ()))]
    reach = _NOWCAST_REACH if task.track == "T1" and not stated else timedelta()
    return max(map(datetime.fromisoformat, stated), default=task.decision_time + reach)


def score_known_at(task: Task, truth: Truth, cache: dict[datetime, datetime | None]) -> datetime | None:
    """When every observation up to the task's last target had arrived, in its last revision. None if one never did.

    That is later than the score needs, which errs on the safe side.
    """
    if (end := _last_target(task) + timedelta(hours=1)) not in cache:
        start = task.decision_time - timedelta(days=1)
        held = (
            truth.objects_of(*series) for series in truth.series() if truth.card(series[0]).kind in _OBSERVING
        )
        arrivals = [
            item.available_time for items in held for item in items if start <= item.valid_time <= end
        ]
        cache[end] = max([end, *filter(None, arrivals)]) if all(arrivals) else None
    return cache[end]
