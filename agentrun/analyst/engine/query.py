"""A question in the analyst's own terms, and what a turn hands back."""

from typing import Any, Literal

from pydantic import Field, model_validator

from agentrun.analyst.language.wording import Json, Piece
from benchmark.contracts.base import Record
from benchmark.operators.calls import Operator
from benchmark.operators.groups import Grouping, Period
from benchmark.operators.series import Statistic

Composed = Literal["value", "breakdown", "rank", "group_count", "compare", "find_date", "spell"]
CANONICAL = "canonical"
"""As units: the operators' own for the variable."""
Comparison = Literal[">", ">=", "<", "<="]


class Condition(Record):
    """What a day must meet."""

    variable: str
    comparison: Comparison
    threshold: float = Field(ge=-1e6, le=1e6)
    units: str = ""


class Selected(Period):
    place: str | None = Field(None, description="As the user named it. Null for the whole data set.")
    last_years: int | None = Field(None, ge=1, description="For 'the last N years'.")
    target_year: int | None = Field(None, description="A single year that the user named.")
    season: bool = Field(False, description="The months stand for a season's name.")


class Query(Selected):
    """Select a variable, a place and a period; keep days; group; reduce each group; then apply the operator."""

    operator: Operator | Composed | None = None
    variable: str | None = Field(None, description="One of the data's variables.")
    other_variable: str | None = Field(None, description="For a correlation.")
    other_place: str | None = None
    model: str | None = None
    scenario: str | None = None
    threshold: float | None = Field(
        None, description="On days; for group_count, on each group's value unless the statistic is count."
    )
    threshold_units: str = ""
    comparison: Comparison = ">"
    conditions: tuple[Condition, ...] = Field((), description="Further conditions on days.")
    by: Grouping | None = None
    length: int = Field(1, ge=1, le=3660, description="Of the running window, for by=days.")
    typical: bool = Field(
        False, description="Average each month, season or day of the calendar over the years."
    )
    statistic: Statistic | None = Field(None, description="Of each group.")
    focus: (
        Literal["highest", "lowest", "maximum", "minimum", "total", "spread", "share", "first", "last"] | None
    ) = Field(
        None,
        description="highest or lowest group; maximum or minimum single value; total of all years; their spread; "
        "share of days; first or last date.",
    )
    ranks: tuple[int, int] = Field((1, 1), description="The first and last rank wanted.")
    day_count: tuple[Comparison, int] | None = Field(
        None, description="On a group's number of days, or on a spell's length."
    )
    against_mean: bool = Field(False, description="For group_count: the threshold is the mean of the groups.")
    sides: tuple[Selected, ...] = Field((), description="For compare: what differs from side to side.")
    base_start_year: int | None = None
    base_end_year: int | None = None
    percentile: float | None = None
    return_period: float | None = None
    given_maxima: bool = Field(
        False, description="The user says that a yearly series holds each year's maximum."
    )
    answer_units: str = ""
    vague_change: bool = Field(False, description="The user asked about change without saying 'trend'.")
    future: bool = False


class Context(Record):
    """What a conversation remembers between turns. It is stored as JSON."""

    version: Literal[2] = 2
    query: Query | None = None
    pending: str = ""
    """The kind of the clarifying question that waits for its answer."""
    units: dict[str, str] = {}
    """What the user said of variables whose files state none."""
    call: Json | None = None
    chinese: bool = False
    computed: str = ""
    """The last answered query in words: the heading of its answer, its watch and its part of a report."""

    @model_validator(mode="before")
    @classmethod
    def _upgraded(cls, stored: Any) -> Any:
        """In version 1, a threshold without units was in the operators' units, not in the data's."""
        if not isinstance(stored, dict) or stored.get("version") != 1:
            return stored
        query = stored.get("query")
        if isinstance(query, dict) and query.get("threshold") is not None and not query.get("answer_units"):
            query = query | {"threshold_units": query.get("threshold_units") or CANONICAL}
        return stored | {"version": 2, "query": query}


class Reply(Record):
    status: Literal["answered", "clarify", "refused"]
    answer: str
    pieces: list[Piece] = []
    calls: list[Json] = []
    options: list[str] = []
    layers: dict[str, list[Piece]] = {}
    worded_by: Literal["template", "model"] = "template"
    objections: list[str] = []
    """Why a language model's query or wording was not used."""
    context: Context


class Unclear(Exception):
    def __init__(self, kind: str, options: Any = (), words: str = "") -> None:
        """`options` are replies that settle it, or a key of `phrases.OPTIONS`."""
        self.kind, self.options, self.words = kind, options, words
