"""The series that a good answer to a task would rest on, and those of them that a fault hits."""

import random
from dataclasses import dataclass

from benchmark.conditions.kinds import FaultKind, Victims
from benchmark.contracts.objects import FORECAST_KINDS
from benchmark.contracts.snapshot import Series, Snapshot
from benchmark.contracts.task import Task
from benchmark.tracks.nowcast.radar import rate_series
from benchmark.tracks.short_term.targets import targets_in

_RAIN_VICTIMS = {(0, 1): 44, (0, 2): 30, (1, 2): 20, (0,): 4, (1,): 2}
"""The weights of the mosaic (0), the second radar (1) and the rapid model (2), which starts from radar data."""


@dataclass(frozen=True)
class Bearing:
    """By the part that they play, the most trusted first. One series a source."""

    radars: tuple[Series, ...] = ()
    rain_models: tuple[Series, ...] = ()
    models: tuple[Series, ...] = ()
    observations: tuple[Series, ...] = ()
    has_gauges: bool = False

    def parts(self) -> dict[Victims, tuple[Series, ...]]:
        return {
            "radars": self.radars,
            "rain model": self.rain_models,
            "models": self.models,
            "observations": self.observations,
        }


def bearing_on(task: Task, snapshot: Snapshot) -> Bearing:
    held = snapshot.series()
    kinds = {source: snapshot.card(source).kind for source in {source for source, _ in held}}

    def forecasts_of(variable: str) -> tuple[Series, ...]:
        return tuple(
            series for series in held if kinds[series[0]] in FORECAST_KINDS and series[1] == variable
        )

    if task.track == "T1":
        radars: dict[str, Series] = {}
        for series in rate_series(snapshot):
            radars.setdefault(series[0], series)
        gauged = any(
            kinds[source] == "station" and variable == "precipitation_amount" for source, variable in held
        )
        return Bearing(tuple(radars.values()), forecasts_of("precipitation_rate"), has_gauges=gauged)
    if task.track == "T2":
        targets = targets_in(task.params)
        observed = (targets.observed_by, targets.variable)
        # A plain blend, and a field on a grid, take nothing from past observations.
        verified = targets.stations and observed in held and task.contract != "model-weights"
        return Bearing(models=forecasts_of(targets.variable), observations=(observed,) if verified else ())
    return Bearing()


def draw_victims(kind: FaultKind, bearing: Bearing, draw: random.Random) -> tuple[Series, ...]:
    """The series that one fault hits. Sources share data and code, so it is often several; never all of several."""
    if kind.victims == "radars":
        if len(bearing.radars) < 2 or not bearing.rain_models:
            return bearing.radars[:1] if bearing.has_gauges or kind.shows_alone else ()
        sources = (*bearing.radars[:2], bearing.rain_models[0])
        [ranks] = draw.choices(list(_RAIN_VICTIMS), list(_RAIN_VICTIMS.values()))
        return tuple(sources[rank] for rank in ranks)
    if kind.victims == "rain model":
        return bearing.rain_models[:1]
    if kind.victims == "observations":
        return bearing.observations
    if kind.name == "spoilt-record" and not bearing.observations:
        return ()
    if (count := len(bearing.models)) < 2 and kind.name != "spoilt-record":  # No other model could stand in.
        return ()
    return tuple(sorted(draw.sample(bearing.models, max(count * 2 // 3, min(count, 1)))))
