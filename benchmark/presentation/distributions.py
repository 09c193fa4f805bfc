"""T2, and T1's rain between gauges: a distribution at places and times."""

from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np

from benchmark.contracts.grid import Grid
from benchmark.contracts.task import Score
from benchmark.displays.places import Place
from benchmark.displays.viewing import title_of
from benchmark.presentation.base import Column, Presentation
from benchmark.presentation.words import amount, sentence
from benchmark.tracks.contract import Setting, Submission
from benchmark.tracks.short_term.distribution import Distribution
from benchmark.tracks.short_term.observations import observed
from benchmark.tracks.short_term.targets import Targets, Values, targets_in

MOST_ROWS = 120
LEVELS = np.array([0.1, 0.5, 0.9])
_REQUESTS = {
    "model-weights": "Weight the models, so that their blend best forecasts",
    "scenarios": "Give at most five scenarios, each one joint outcome, for",
}


class DistributionPresentation(Presentation):
    form, row_heading, truth_heading = "distribution", "Place and time", "Observed"

    @cached_property
    def targets(self) -> Targets:
        return targets_in(self.task.params)

    @property
    def by_station(self) -> bool:
        """Otherwise there are too many places to list, and each time has a row with their mean."""
        return bool(self.targets.stations) and int(np.prod(self.targets.shape)) <= MOST_ROWS

    def question(self) -> str:
        targets = self.targets
        request = _REQUESTS.get(self.task.contract, "Forecast, with its uncertainty,")
        where = "over the whole map" if targets.grid else f"at {len(targets.stations)} stations"
        first, last = (self.clock.time(time) for time in (targets.times[0], targets.times[-1]))
        when = first if first == last else f"{len(targets.times)} times from {first} to {last}"
        return f"{request} the {title_of(targets.variable, targets.window_hours)} {where}, at {when}."

    def rows(self) -> Column:
        places = self.targets.stations if self.by_station else ["Mean of all places"]
        return [f"{place}, {self.clock.time(time)}" for time in self.targets.times for place in places]

    def places(self) -> list[Place]:
        names = self.targets.stations if self.by_station else ()
        positions = self.targets.positions if names and self.targets.positions else [None] * len(names)
        return [
            Place(name=name, longitude=at[0], latitude=at[1]) if at else Place(name=name)
            for name, at in zip(names, positions, strict=True)
        ]

    def grid(self) -> Grid | None:
        return self.targets.grid

    def variables(self) -> tuple[str, ...]:
        return (self.targets.variable,)

    def ends_at(self) -> datetime:
        return self.targets.times[-1]

    def ranges(self, forecast: Distribution) -> Values:
        """For each row, the values with a chance of 10, 50 and 90% not to be passed."""
        levels = forecast.quantiles(LEVELS)
        return levels.reshape(-1, len(LEVELS)) if self.by_station else np.asarray(levels.mean(axis=1))

    def describe(self, forecast: Distribution) -> Column:
        return [
            f"{amount(round(middle, 1), self.targets.units)} ({low:z.1f} to {high:z.1f})"
            for low, middle, high in self.ranges(forecast).tolist()
        ]

    def answer(self, submission: Submission[Any]) -> Column:
        return self.describe(submission.product(submission.answer.forecast, Distribution))

    def truth(self, setting: Setting) -> Column:
        seen = observed(self.targets, setting.truth)
        values = seen.ravel() if self.by_station else np.ma.masked_invalid(seen).mean(axis=1).filled(np.nan)
        return [sentence(amount(round(value, 1), self.targets.units)) for value in values.tolist()]

    def shortfalls(self, submission: Submission[Any], score: Score, setting: Setting) -> list[str]:
        forecast = submission.product(submission.answer.forecast, Distribution)
        seen = observed(self.targets, setting.truth)
        known = ~np.isnan(seen)
        (low, middle, high), seen = forecast.quantiles(LEVELS)[known].T, seen[known]
        bias, units = float(np.mean(middle - seen)), self.targets.units
        return [
            f"The middle value missed by {amount(float(np.abs(middle - seen).mean()), units, figures=2)} on "
            f"average, and ran {amount(abs(bias), units, figures=2)} too {'high' if bias > 0 else 'low'}.",
            f"The range in brackets, from 10 to 90%, held {np.count_nonzero((low <= seen) & (seen <= high)):,} "
            f"of {seen.size:,} outcomes. It should hold four in five.",
        ]


class GaugePresentation(DistributionPresentation):
    form, row_heading = "gauges", "Place"

    def question(self) -> str:
        return (
            f"Estimate the rain at each place in the hour to {self.clock.time(self.targets.origin)}, from the "
            "gauges around it. Some are broken; the gauges' record gives each one's past error."
        )

    def rows(self) -> Column:
        return list(self.targets.stations)
