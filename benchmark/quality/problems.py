"""What a check finds, and the correction that would mend it."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field

from benchmark.contracts.base import Record
from benchmark.contracts.claims import Name
from benchmark.contracts.objects import SourceObject

Grade = Literal["invalid", "corrupt", "expired", "suspect"]
"""invalid and expired: rules decide it, and the verifier does so unasked. corrupt: proved, once somebody checks.
suspect: an indicator is high, which sound data can also be."""
Action = Literal[
    "convert_units",
    "shift_time",
    "swap_times",
    "shift_coordinates",
    "relabel_window",
    "drop_objects",
    "mask_sector",
    "mask_cells",
    "mask_stations",
    "remove_instructions",
]
Index = Annotated[int, Field(ge=0, le=10**6)]
Azimuth = Annotated[float, Field(ge=0, le=360)]


class Correction(Record):
    action: Action
    objects: tuple[Index, ...] = Field(
        (), max_length=2000, description="Positions in the evidence, oldest first from 0; all if left out."
    )
    units: str | None = Field(
        None,
        max_length=24,
        pattern=r"^[A-Za-z°_/ ]+(-?[1-3][A-Za-z ]*){0,3}$",
        description="convert_units: the true unit, where the label cannot be right.",
    )
    hours: float | None = Field(None, ge=-48, le=48, description="shift_time: added to every time.")
    shift: (
        tuple[Annotated[float, Field(ge=-1e7, le=1e7)], Annotated[float, Field(ge=-1e7, le=1e7)]] | None
    ) = Field(None, description="shift_coordinates: east and north, in the grid's coordinates or in degrees.")
    window_hours: float | None = Field(None, ge=0, le=1e4, description="relabel_window: the true window.")
    azimuths: tuple[Azimuth, Azimuth] | None = Field(
        None, description="mask_sector: clockwise from and to, seen from the grid's centre."
    )
    boxes: tuple[tuple[Index, Index, Index, Index], ...] = Field(
        (), max_length=200, description="mask_cells: first row, first column, last row, last column."
    )
    stations: tuple[Name, ...] = Field((), max_length=2000, description="mask_stations.")


@dataclass(frozen=True)
class Problem:
    check: str
    grade: Grade
    message: str
    correction: Correction | None = None

    def describe(self) -> dict[str, Any]:
        mend = self.correction and self.correction.model_dump(mode="json", exclude_defaults=True)
        return {"check": self.check, "grade": self.grade, "message": self.message, "correction": mend}


@dataclass
class Report:
    problems: list[Problem] = field(default_factory=list)
    indicators: dict[str, float] = field(default_factory=dict)

    def suspect(self, check: str, message: str, correction: Correction | None = None) -> None:
        self.problems.append(Problem(check, "suspect", message, correction))


def dropping(positions: Sequence[int]) -> Correction:
    return Correction(action="drop_objects", objects=tuple(positions))


def arrived_before(series: Sequence[SourceObject], item: SourceObject, most: int) -> Sequence[SourceObject]:
    """By arrival, which no correction changes."""
    arrival: Any = item.available_time
    stop = bisect_left(series, arrival, key=lambda other: other.available_time or arrival)
    return series[max(stop - most, 0) : stop]
