"""What an analysis yields. These are stored, and a report is drawn from them."""

import math
from typing import Annotated, Literal, TypeVar

from pydantic import Field

from benchmark.contracts.base import Record
from wrb_web.experiments.plan import Data
from wrb_web.formatting import MISSING, number

B = TypeVar("B")
Style = Literal["score", "share", "amount", "count"]
Place = Literal["claim review", "memory governance", "rubric calibration", "policy approval"]


class Estimate(Record):
    value: float | None = None
    interval: tuple[float, float] | None = None
    style: Style = "score"
    signed: bool = False

    @classmethod
    def of(cls, value: float | None, style: Style = "score") -> "Estimate":
        return cls(value=value if value is not None and math.isfinite(value) else None, style=style)

    def written(self, amount: float) -> str:
        places = {"score": 3, "share": 1, "amount": 2, "count": 0}[self.style]
        if self.style == "score" and 0 < max(map(abs, (self.value or 0, *(self.interval or ())))) < 0.01:
            places = 4  # A memory's effect size is 0.002.
        text = number(100 * amount if self.style == "share" else amount, places).replace("-", "−")
        return "+" + text if self.signed and amount > 0 and text.strip("0.") else text

    @property
    def text(self) -> str:
        unit = "" if self.style != "share" else " pp" if self.signed else "%"
        return MISSING if self.value is None else self.written(self.value) + unit

    @property
    def bounds(self) -> str:
        """Nothing if the resamples never varied, which would pass for certainty."""
        if not self.interval or math.isclose(*self.interval, abs_tol=1e-9):
            return ""
        return " to ".join(map(self.written, self.interval))

    def __str__(self) -> str:
        return f"{self.text} ({self.bounds})" if self.bounds else self.text


class Heading(Record):
    kind: Literal["heading"] = "heading"
    title: str
    text: str = ""


class Summary(Record):
    """A sentence for the top of the report."""

    kind: Literal["summary"] = "summary"
    text: str


class Table(Record):
    kind: Literal["table"] = "table"
    title: str
    columns: list[str]
    rows: list[list[Estimate | str]]
    note: str = ""


class Contrast(Record):
    group: str
    system: str
    own: Estimate
    families: int
    against: str = ""
    """The reference system; empty in the reference's own row."""
    lead: Estimate = Estimate()
    """The reference's value less this system's."""
    relative: Estimate = Estimate()
    effect_size: float | None = None
    p_value: float | None = None
    p_holm: float | None = None

    def clear(self, alpha: float) -> bool:
        return self.p_holm is not None and self.p_holm < alpha

    def __str__(self) -> str:
        p = "< 0.001" if self.clear(0.001) else number(self.p_holm, 3)
        return f"{self.lead}, Holm's p {p}, {self.families} families"


class Comparison(Record):
    kind: Literal["comparison"] = "comparison"
    title: str
    measure: str
    reference: str
    lower_is_better: bool
    rows: list[Contrast]
    note: str = ""

    @property
    def rivals(self) -> list[Contrast]:
        return [row for row in self.rows if row.against]


class Series(Record):
    name: str
    points: list[tuple[float, float]]


class Plot(Record):
    kind: Literal["plot"] = "plot"
    title: str
    x: str
    y: str
    series: list[Series]
    joined: bool = False
    guide: list[tuple[float, float]] = []
    """A dashed line, such as a Pareto front."""
    note: str = ""


class Check(Record):
    """One of a gate's conditions. If it cannot be tested, `holds` is None and `evidence` names what is missing."""

    kind: Literal["check"] = "check"
    gate: Literal[1, 2, 3, 4]
    claim: str
    holds: bool | None
    evidence: str


class Minute(Record):
    """What a minute of an expert's time bought."""

    kind: Literal["minute"] = "minute"
    place: Place
    simulated_expert: bool
    minutes: float
    value: Estimate
    unit: str
    method: str
    missing: str = ""
    """What it would take to have a value, if there is none."""

    def __str__(self) -> str:
        if self.value.value is None:
            return f"not measured. Missing: {self.missing or 'minutes with a scored outcome'}"
        return f"{self.value} {self.unit}, over {number(self.minutes)} minutes"


class NotRun(Record):
    kind: Literal["not_run"] = "not_run"
    what: str
    missing: str


Block = Annotated[
    Heading | Summary | Table | Comparison | Plot | Check | Minute | NotRun, Field(discriminator="kind")
]


class Panel(Record):
    """All that was found on one kind of data."""

    data: Data
    families: int = 0
    decision_times: int = 0
    tasks: int = 0
    episodes: int = 0
    blocks: list[Block] = []

    def only(self, kind: type[B]) -> list[B]:
        return [block for block in self.blocks if isinstance(block, kind)]


class Findings(Record):
    format: Literal[1] = 1
    panels: list[Panel]
    not_run: list[NotRun] = []
    """Whatever the data."""
