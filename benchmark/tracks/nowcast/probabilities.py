"""Exceedance probabilities on a grid: the question's events and the answer's values."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.base import Record, UtcTime
from benchmark.contracts.grid import Grid
from benchmark.contracts.products import Arrays, StorableProduct
from benchmark.forecasting.events import Event

STEPS = 200
"""Probabilities are kept in steps of 0.005, in one byte."""
GAP = 255


class AskedEvent(Record):
    kind: Literal["point", "neighbourhood", "track"]
    threshold: float
    start_minutes: int
    end_minutes: int
    radius_km: float = 0.0
    floor: float = 0.0
    """The event's recent frequency over the domain."""

    @property
    def event(self) -> Event:
        assert self.kind != "track"
        return Event(self.kind, self.threshold, self.start_minutes, self.end_minutes, self.radius_km)

    def describe(self, units: str) -> str:
        if self.kind == "point":
            return f"≥ {self.threshold:g} {units} at +{self.end_minutes} min"
        if self.kind == "track":
            return f"a storm's centre within {self.radius_km:g} km at +{self.end_minutes} min"
        window = f"{self.start_minutes}–{self.end_minutes} min"
        what = "one or more" if units == "1" else f"≥ {self.threshold:g} {units}"
        return f"{what} within {self.radius_km:g} km, {window}"


class GridQuestion(Record):
    source: str
    source_variable: str
    """The radar series whose grid and clock the task has."""
    observed_in: tuple[str, str] | None = None
    """The source and variable that verify the event, if they are not that series."""
    variable: str
    units: str
    origin: UtcTime
    """Leads count from here: the newest clean frame."""
    grid: Grid
    events: tuple[AskedEvent, ...]


class GridAnswer(Record):
    forecast: str
    """The id of a probability-grid artifact."""


@dataclass(frozen=True)
class ProbabilityGrid(StorableProduct):
    kind = "probability_grid"

    question: GridQuestion
    steps: NDArray[np.uint8]
    """Shaped (event, y, x)."""

    @classmethod
    def rounded(cls, question: GridQuestion, probabilities: NDArray[np.floating]) -> Self:
        scaled = np.clip(probabilities, 0, 1, dtype=np.float32)
        scaled *= STEPS
        np.rint(scaled, out=scaled)
        return cls(question, np.fmin(scaled, GAP, out=scaled).astype(np.uint8))

    def probability(self, index: int) -> NDArray[np.float32]:
        return _PROBABILITY_OF_STEP[self.steps[index]]

    def probabilities(self) -> NDArray[np.float32]:
        return _PROBABILITY_OF_STEP[self.steps]

    @property
    def gaps(self) -> int:
        return int(np.count_nonzero(self.steps > STEPS))

    def summary(self) -> dict[str, Any]:
        peaks = self.steps.max(axis=(1, 2))
        return {
            "gaps": self.gaps,
            "highest_probability": [int(peak) / STEPS if peak <= STEPS else None for peak in peaks],
        }

    def parts(self) -> tuple[dict[str, Any], Arrays]:
        return {"question": self.question.model_dump(mode="json")}, {"steps": self.steps}

    @classmethod
    def from_parts(cls, header: dict[str, Any], arrays: Arrays) -> Self:
        return cls(GridQuestion.model_validate(header["question"]), arrays["steps"])


_PROBABILITY_OF_STEP = np.where(np.arange(256) <= STEPS, np.arange(256) / STEPS, np.nan).astype(np.float32)
