"""What every contract says of itself. An answer and the truth are each one column, over the same rows."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, ClassVar, NamedTuple

from benchmark.contracts.claims import Claim
from benchmark.contracts.grid import Grid
from benchmark.contracts.task import Score, Task
from benchmark.displays.places import Place
from benchmark.presentation.words import Clock
from benchmark.tracks.contract import Setting, Submission
from benchmark.tracks.registry import contracts

Column = list[str]


class Table(NamedTuple):
    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


class Presentation(ABC):
    """Only `truth` and `shortfalls` may read the task's hidden conditions or the setting."""

    form: ClassVar[str]
    """The desk's editor."""
    row_heading: ClassVar[str] = "Place"
    truth_heading: ClassVar[str] = "What happened"

    def __init__(self, task: Task, claims: Mapping[str, Claim] = {}, *, hide_dates: bool = False) -> None:
        """`claims` are those that the task may read."""
        self.task, self.claims = task, claims
        self.contract = contracts()[task.contract]
        self.clock = Clock(task.decision_time, hide_dates)

    @abstractmethod
    def question(self) -> str: ...

    @abstractmethod
    def rows(self) -> Column:
        """What is asked about: places, events or times."""

    @abstractmethod
    def answer(self, submission: Submission[Any]) -> Column: ...

    @abstractmethod
    def truth(self, setting: Setting) -> Column: ...

    @abstractmethod
    def shortfalls(self, submission: Submission[Any], score: Score, setting: Setting) -> list[str]:
        """Why the answer earned less than a perfect one, in sentences."""

    def givens(self) -> dict[str, Column]:
        """What the task says of each row, by heading."""
        return {}

    def terms(self) -> Table | None:
        """Whatever else an answer must keep to."""
        return None

    def places(self) -> list[Place]:
        return []

    def grid(self) -> Grid | None:
        return None

    def variables(self) -> tuple[str, ...]:
        """Those of the weather that it is about, the most telling first."""
        return ()

    def ends_at(self) -> datetime:
        """When the outcome is settled."""
        return self.task.decision_time


def measures(score: Score) -> dict[str, float]:
    """The checks of a T0 or T4 answer, each from 0 to 1."""
    return {metric.family: metric.sums.get("total", 0.0) for metric in score.metrics}
