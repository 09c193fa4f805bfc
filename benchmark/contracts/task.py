"""Tasks and their scores."""

from collections.abc import Mapping
from typing import Any, Literal, Self, TypeVar, get_args

from pydantic import Field

from benchmark.contracts.base import Record, UtcTime, canonical_json, derive_seed

Track = Literal["T0", "T1", "T2", "T3", "T4"]
TRACKS: tuple[Track, ...] = get_args(Track)
TRACK_TITLES = {"T0": "Grounding", "T1": "Nowcast", "T2": "Short term", "T3": "Decision", "T4": "Service"}
Hazard = Literal["heavy_rain", "severe_convection", "high_wind", "heat", "cold"]
Mode = Literal["oracle", "chain"]
Outcome = Literal["answered", "abstained", "escalated", "invalid", "crashed", "timed_out"]
FEEDS: dict[Track, tuple[Track, ...]] = {
    "T0": ("T0", "T1", "T2", "T3", "T4"),
    "T1": ("T1", "T3", "T4"),
    "T2": ("T2", "T3", "T4"),
    "T3": ("T3", "T4"),
    "T4": ("T4",),
}
"""The tracks that may read each track's claims."""
FAILED: frozenset[Outcome] = frozenset({"invalid", "crashed", "timed_out"})
QuestionT = TypeVar("QuestionT", bound=Record)
UNREAD = "unread"
"""The metric of a message that no reader read. Its utility is then a lower bound, and this is the gap to the upper."""


class Conditions(Record):
    """What protocol 2 hides in a task. It is truth: only staging, scorers and the informed agent read it."""

    seed: int
    """Fixes the prices, the prose and the details of the fault."""
    split: str = "train"
    """Some wordings occur in one split only."""
    state: Literal["clean", "look-alike", "faulty"] = "clean"
    """In a look-alike, sound evidence looks faulty."""
    fault: str = ""
    series: tuple[tuple[str, str], ...] = ()
    """The sources and variables that the fault hits."""
    severity: float = 0.0
    terms: dict[str, Any] = {}
    """The JSON of the contract's hidden terms: the steps of a T0 question, or a T3 decision-maker's amendments."""


class Task(Record):
    """One contract at one snapshot. A participant sees all that it dumps."""

    track: Track
    contract: str
    hazard: Hazard
    decision_time: UtcTime
    question: str
    params: dict[str, Any]
    """The JSON of its contract's `question_type`."""
    hidden: Conditions | None = Field(None, exclude=True, repr=False)
    """Left out of every dump, so that no brief, ledger or page can show it by accident."""

    def stored_form(self) -> dict[str, Any]:
        """Its JSON with the hidden conditions, for the database and for suites."""
        hidden = {"hidden": self.hidden.model_dump(mode="json")} if self.hidden else {}
        return self.model_dump(mode="json") | hidden

    def asked(self, kind: type[QuestionT]) -> QuestionT:
        """Its `params` as a typed question."""
        return kind.model_validate(self.params)

    @property
    def seed(self) -> int:
        return derive_seed(canonical_json(self.model_dump(mode="json")))


class MetricSums(Record):
    """Sums that pool by addition. `family` says which metrics follow from them; see `ranking.pooling`."""

    family: str
    labels: dict[str, str | float | int] = {}
    sums: dict[str, float]
    """An absent key is zero."""

    @classmethod
    def of(cls, family: str, sums: Mapping[str, float], **labels: str | float) -> Self:
        return cls(family=family, labels=labels, sums={key: value for key, value in sums.items() if value})


class Score(Record):
    utility: float
    floor: float
    oracle: float
    metrics: tuple[MetricSums, ...] = ()
