"""Threats: one hazardous event at one place in one period. They are what a chain hands down.

T1 and T2 each have a contract that asks for the probabilities of a snapshot's threats. T3 decides on the same
threats and T4 tells of them, so a claim that matches a threat is all that passes from track to track.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from benchmark.contracts.base import Record, UtcTime, iso, with_units
from benchmark.contracts.claims import RISK_LEVELS, Claim, Name, RiskLevel
from benchmark.contracts.products import Arrays, StorableProduct
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Snapshot, Truth
from benchmark.contracts.task import Hazard, MetricSums, Score, Task
from benchmark.metrics.brier import brier_sums
from benchmark.metrics.contingency import contingency_sums
from benchmark.tracks.contract import Contract, InvalidAnswer, Setting, Submission


class Threat(Record):
    hazard: Hazard
    place: str
    """Unique among a task's threats: a station, a county or a part of the grid."""
    latitude: float | None = None
    longitude: float | None = None
    population: int | None = None
    variable: str
    threshold: float
    direction: Literal["above", "below"] = "above"
    """The threshold itself counts either way."""
    units: str
    valid_from: UtcTime
    valid_to: UtcTime
    climatology: float
    """The floor's probability."""

    def describe(self) -> str:
        sign = "≥" if self.direction == "above" else "≤"
        period = (
            iso(self.valid_to)
            if self.valid_from == self.valid_to
            else f"{iso(self.valid_from)} to {iso(self.valid_to)}"
        )
        return f"{self.variable} {sign} {with_units(self.threshold, self.units)} at {self.place}, {period}"

    def matches(self, claim: Claim) -> bool:
        fields = ("place", "variable", "threshold", "valid_from", "valid_to")
        return all(getattr(self, name) == getattr(claim, name) for name in fields)

    def claim(self, probability: float, protocol: Protocol) -> Claim:
        shared = self.model_dump(
            include={"hazard", "place", "variable", "threshold", "units", "valid_from", "valid_to"}
        )
        statement = f"{probability:.0%} chance of {self.describe()}"
        return Claim(
            statement=statement,
            probability=probability,
            risk_level=risk_level(probability, protocol),
            **shared,
        )


def risk_level(probability: float, protocol: Protocol) -> RiskLevel:
    return RISK_LEVELS[sum(probability >= bound for bound in protocol.risk_bounds)]


class ThreatQuestion(Record):
    threats: tuple[Threat, ...]
    basis: dict[str, Any] = {}
    """What the track's tools and scorer need besides, in the contract's own form."""


class ThreatAnswer(Record):
    forecast: Name = Field(description="The id of a threat_probabilities artifact.")


@dataclass(frozen=True)
class ThreatProbabilities(StorableProduct):
    kind = "threat_probabilities"

    threats: tuple[Threat, ...]
    probabilities: tuple[float, ...]

    @classmethod
    def rounded(cls, threats: Sequence[Threat], probabilities: Sequence[float]) -> Self:
        return cls(tuple(threats), tuple(round(float(p) * 200) / 200 for p in probabilities))

    def summary(self) -> dict[str, Any]:
        return {"probabilities": {t.place: p for t, p in zip(self.threats, self.probabilities, strict=True)}}

    def parts(self) -> tuple[dict[str, Any], Arrays]:
        threats = [threat.model_dump(mode="json") for threat in self.threats]
        return {"threats": threats, "probabilities": list(self.probabilities)}, {}

    @classmethod
    def from_parts(cls, header: dict[str, Any], arrays: Arrays) -> Self:
        return cls(tuple(map(Threat.model_validate, header["threats"])), tuple(header["probabilities"]))


class ThreatContract(Contract[ThreatAnswer], ABC):
    """Asks for the probabilities of threats. Later tracks find its questions, claims and outcomes here."""

    question_type = ThreatQuestion
    answer_type = ThreatAnswer

    @abstractmethod
    def questions(self, setting: Setting) -> Sequence[ThreatQuestion]:
        """At most one a hazard. Threats are chosen on visible evidence, among those that have truth."""

    @abstractmethod
    def reference(self, question: ThreatQuestion, snapshot: Snapshot, protocol: Protocol) -> Sequence[float]:
        """The frozen reference method's probabilities, from visible evidence alone."""

    @abstractmethod
    def happened(self, question: ThreatQuestion, truth: Truth) -> Sequence[bool]: ...

    def pose(self, setting: Setting) -> Iterator[Task]:
        for question in self.questions(setting):
            text = f"{self.title}: give the probability of each threat."
            yield self.task(setting, question.threats[0].hazard, text, question)

    def artifacts(self, answer: ThreatAnswer) -> tuple[str, ...]:
        return (answer.forecast,)

    def validate(self, task: Task, submission: Submission[ThreatAnswer]) -> None:
        forecast = submission.product(submission.answer.forecast, ThreatProbabilities)
        if forecast.threats != task.asked(ThreatQuestion).threats:
            raise InvalidAnswer("the probabilities were made for another task")

    def score(self, task: Task, submission: Submission[ThreatAnswer] | None, setting: Setting) -> Score:
        question = task.asked(ThreatQuestion)
        outcomes = np.array(self.happened(question, setting.truth), float)
        given = floor = np.array([threat.climatology for threat in question.threats])
        if submission:
            given = np.array(
                submission.product(submission.answer.forecast, ThreatProbabilities).probabilities
            )
        event = f"{task.hazard} threat"
        metrics = (
            MetricSums.of("brier", brier_sums(given, outcomes).as_dict(), event=event),
            MetricSums.of(
                "contingency", contingency_sums(given, outcomes, threshold=0.5).as_dict(), event=event
            ),
        )
        utility, floor_utility = (-float(np.mean((p - outcomes) ** 2)) for p in (given, floor))
        return Score(utility=utility, floor=floor_utility, oracle=0.0, metrics=metrics)

    def worst(self, task: Task, floor: Score, setting: Setting) -> float:
        return -1.0
