"""T1 and T2: the probability of a hazard at named places. T3 and T4 inherit those places."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, cast

from benchmark.contracts.grid import Grid
from benchmark.contracts.task import Score
from benchmark.displays.places import Place
from benchmark.presentation.base import Column, Presentation
from benchmark.presentation.words import event, percent
from benchmark.tracks.contract import Setting, Submission
from benchmark.tracks.nowcast.warnings import WarningBasis
from benchmark.tracks.threats import Threat, ThreatContract, ThreatProbabilities, ThreatQuestion


def happened_or_not(happened: object) -> str:
    return "Happened" if happened else "Did not happen"


class AboutThreats(Presentation):
    @cached_property
    def threats(self) -> Sequence[Threat]:
        return [Threat.model_validate(threat) for threat in self.task.params["threats"]]

    @cached_property
    def nowcast(self) -> WarningBasis | None:
        """None where the threats are at stations."""
        basis = self.task.params["basis"]
        return WarningBasis.model_validate(basis) if "cells" in basis else None

    def hazard(self, where: str = "each place") -> str:
        """Such as "rain of 16 mm/h or more within 20 km of each place, from 20:20 to 21:20 UTC"."""
        first = self.threats[0]
        near = f"within {self.nowcast.events[0].radius_km:g} km of" if self.nowcast else "at"
        what = event(first.variable, first.threshold, first.units, first.direction)
        return f"{what} {near} {where}, {self.clock.period(first.valid_from, first.valid_to)}"

    def rows(self) -> Column:
        return [threat.place for threat in self.threats]

    def places(self) -> list[Place]:
        cells = self.nowcast.cells if self.nowcast else [None] * len(self.threats)
        radius = self.nowcast.events[0].radius_km if self.nowcast else 0
        return [
            Place(name=t.place, longitude=t.longitude, latitude=t.latitude, cell=cell, radius_km=radius)
            for t, cell in zip(self.threats, cells, strict=True)
        ]

    def grid(self) -> Grid | None:
        return self.nowcast.grid if self.nowcast else None

    def variables(self) -> tuple[str, ...]:
        own = self.threats[0].variable
        return (self.nowcast.source_variable, "precipitation_rate", own) if self.nowcast else (own,)

    def ends_at(self) -> datetime:
        return self.threats[0].valid_to


class ThreatPresentation(AboutThreats):
    form = "threats"

    def question(self) -> str:
        return f"Give the chance of {self.hazard()}."

    def givens(self) -> dict[str, Column]:
        return {"Usual chance": [percent(threat.climatology) for threat in self.threats]}

    def _chances(self, submission: Submission[Any]) -> Sequence[float]:
        return submission.product(submission.answer.forecast, ThreatProbabilities).probabilities

    def _outcomes(self, setting: Setting) -> Sequence[bool]:
        return cast(ThreatContract, self.contract).happened(self.task.asked(ThreatQuestion), setting.truth)

    def answer(self, submission: Submission[Any]) -> Column:
        return list(map(percent, self._chances(submission)))

    def truth(self, setting: Setting) -> Column:
        return list(map(happened_or_not, self._outcomes(setting)))

    def shortfalls(self, submission: Submission[Any], score: Score, setting: Setting) -> list[str]:
        rows = zip(self._chances(submission), self._outcomes(setting), self.rows(), strict=True)
        chance, happened, place = max(rows, key=lambda row: abs(row[0] - row[1]))
        return [
            f"Most was lost at {place}: it got {percent(chance)}, and {happened_or_not(happened).lower()}."
        ]
