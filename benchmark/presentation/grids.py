"""T1: the probability of events at every cell."""

from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, cast

import numpy as np

from benchmark.contracts.grid import Grid
from benchmark.contracts.task import Score
from benchmark.presentation.base import Column, Presentation
from benchmark.presentation.words import amount, event, percent, sentence
from benchmark.tracks.contract import Setting, Submission
from benchmark.tracks.nowcast.gridded import WARNED, Field, GridContract
from benchmark.tracks.nowcast.probabilities import AskedEvent, GridQuestion, ProbabilityGrid


class GridPresentation(Presentation):
    form, row_heading = "drawing", "Event"

    @cached_property
    def asked(self) -> GridQuestion:
        return self.task.asked(GridQuestion)

    def question(self) -> str:
        count = len(self.asked.events)
        what = f"each of {count} events" if count > 1 else self._event(self.asked.events[0])
        return f"Give the chance of {what}, everywhere on the map."

    def _event(self, asked: AskedEvent) -> str:
        start, end = (
            self.asked.origin + timedelta(minutes=m) for m in (asked.start_minutes, asked.end_minutes)
        )
        what = event(self.asked.variable, asked.threshold, self.asked.units)
        if asked.kind == "track":
            what, start = "a storm's centre", end
        elif self.asked.variable == "precipitation_amount":
            what += " in the hour"
        near = f" within {asked.radius_km:g} km" if asked.radius_km else ""
        return f"{what}{near}, {self.clock.period(start, end)}"

    def rows(self) -> Column:
        return [sentence(self._event(asked)) for asked in self.asked.events]

    def grid(self) -> Grid:
        return self.asked.grid

    def variables(self) -> tuple[str, ...]:
        """An hour's total is forecast from rates, not from the totals of day-old runs."""
        own = () if self.asked.variable == "precipitation_amount" else (self.asked.variable,)
        return (self.asked.source_variable, "precipitation_rate", *own)

    def ends_at(self) -> datetime:
        return self.asked.origin + timedelta(minutes=max(asked.end_minutes for asked in self.asked.events))

    def _area(self, cells: Any) -> str:
        return amount(float(np.count_nonzero(cells) * np.prod(self.asked.grid.cell_km)), "km2")

    def _outcomes(self, setting: Setting) -> list[Field]:
        contract = cast(GridContract, self.contract)
        return setting.remember(
            f"outcomes of {self.asked}", lambda: list(contract.observed(self.asked, setting.truth))
        )

    def answer(self, submission: Submission[Any]) -> Column:
        forecast = submission.product(submission.answer.forecast, ProbabilityGrid)
        return [self._summary(forecast.probability(index)) for index in range(len(self.asked.events))]

    def _summary(self, chances: Field) -> str:
        if not (peak := float(chances.max())):
            return "0% everywhere"
        likely = f"; 50% or more over {self._area(chances >= WARNED)}" if peak >= WARNED else ""
        return f"Up to {percent(peak)}{likely}"

    def truth(self, setting: Setting) -> Column:
        return [
            f"Happened over {self._area(outcome == 1)}" if (outcome == 1).any() else "Happened nowhere"
            for outcome in self._outcomes(setting)
        ]

    def shortfalls(self, submission: Submission[Any], score: Score, setting: Setting) -> list[str]:
        forecast, outcomes = (
            submission.product(submission.answer.forecast, ProbabilityGrid),
            self._outcomes(setting),
        )
        errors = [np.nansum((forecast.probability(n) - outcome) ** 2) for n, outcome in enumerate(outcomes)]
        worst = int(np.argmax(errors))
        warned, outcome = forecast.probability(worst) >= WARNED, outcomes[worst]
        return [
            f"Most was lost on {self._event(self.asked.events[worst])}. It happened over "
            f"{self._area(~warned & (outcome == 1))} that got under 50%, and stayed away from "
            f"{self._area(warned & (outcome == 0))} that got 50% or more."
        ]
