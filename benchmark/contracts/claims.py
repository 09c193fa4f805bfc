"""Claims: what a participant asserts, and on what."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from benchmark.contracts.base import Record, UtcTime
from benchmark.contracts.task import Hazard, Track

RiskLevel = Literal["none", "low", "moderate", "high", "extreme"]
RISK_LEVELS: tuple[RiskLevel, ...] = get_args(RiskLevel)
Probability = Annotated[float, Field(ge=0, le=1)]
Name = Annotated[str, Field(max_length=200)]
Prose = Annotated[str, Field(max_length=2000)]


class Citation(Record):
    artifact: Name
    time: UtcTime | None = Field(None, description="When the cited evidence was observed or issued.")


class Claim(Record):
    statement: Prose
    hazard: Hazard | None = None
    place: Name = ""
    variable: Name = ""
    value: float | None = None
    threshold: float | None = None
    units: Name = ""
    valid_from: UtcTime | None = None
    valid_to: UtcTime | None = None
    probability: Probability | None = None
    interval: tuple[float, float] | None = Field(None, description="The uncertainty of `value`.")
    risk_level: RiskLevel | None = None
    action: Name = ""
    evidence: tuple[Citation, ...] = Field((), max_length=50)
    counter_evidence: tuple[Citation, ...] = Field((), max_length=50)
    based_on: tuple[Name, ...] = Field((), max_length=50, description="Ids of earlier claims.")
    uses: tuple[Track, ...] = Field((), description="The tracks that may build on it; empty means all.")
