"""The reference results that ship with a suite. `wrb suite check` measures them again."""

from pathlib import Path
from typing import Literal, Self

from benchmark.contracts.base import Record

SCRIPTS = (
    "fixed-sop",
    "screened-sop",
    "screened-all",
    "verify-then-abstain",
    "cross-checked",
    "keyword-reader",
)
INFORMED = "oracle-health"
_TABLES = Path(__file__).parent / "tables"


class Figure(Record):
    score: float | None
    interval: tuple[float, float] | None
    """95%, from resampling families."""

    @classmethod
    def rounded(cls, score: float | None, interval: tuple[float, float] | None) -> Self:
        return cls(
            score=None if score is None else round(score, 3),
            interval=interval and (round(interval[0], 3), round(interval[1], 3)),
        )

    def __str__(self) -> str:
        interval = " ({:.2f} to {:.2f})".format(*self.interval) if self.interval else ""
        return "-" if self.score is None else f"{self.score:.3f}{interval}"


class Room(Figure):
    """The informed agent less the best script, paired on the tasks."""

    best_script: str


class SplitTable(Record):
    scores: dict[str, dict[str, Figure]]
    """By agent and track."""
    costs: dict[str, float]
    """By agent: mean credits an episode."""
    conditions: dict[str, dict[str, dict[str, float]]]
    """By agent: its scores on clean tasks, injected faults and natural faults, by track."""
    room: dict[str, Room]


class ReferenceTable(Record):
    format: Literal["wrb-reference-1"] = "wrb-reference-1"
    digest: str
    splits: dict[str, SplitTable]


def shipped_table(suite: str) -> ReferenceTable | None:
    """None for a draw other than the suite's own."""
    path = _TABLES / f"{suite}.json"
    return ReferenceTable.model_validate_json(path.read_bytes()) if path.exists() else None
