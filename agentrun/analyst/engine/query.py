"""A question in the analyst's own terms, and what a turn hands back."""

from typing import Any, Literal

from pydantic import Field

from agentrun.analyst.language.wording import Json, Piece
from benchmark.contracts.base import Record
from benchmark.operators.calls import Operator
from benchmark.operators.series import ALL_MONTHS, Statistic


class Query(Record):
    operator: Operator | None = None
    variable: str | None = Field(None, description="One of the data's variables.")
    other_variable: str | None = Field(None, description="For a correlation.")
    place: str | None = Field(None, description="As the user named it. Null for the whole data set.")
    other_place: str | None = None
    model: str | None = None
    scenario: str | None = None
    start_year: int | None = None
    end_year: int | None = None
    last_years: int | None = Field(None, ge=1, description="For 'the last N years'.")
    target_year: int | None = Field(None, description="A single year that the user named.")
    months: tuple[int, ...] = Field(ALL_MONTHS, description="Winter is 12, 1, 2.")
    season: bool = Field(False, description="The months stand for a season's name.")
    statistic: Statistic | None = None
    focus: Literal["highest", "lowest", "maximum", "minimum"] | None = Field(
        None, description="For describe: the highest or lowest year, or the maximum or minimum single value."
    )
    base_start_year: int | None = None
    base_end_year: int | None = None
    threshold: float | None = None
    threshold_units: str = ""
    comparison: Literal[">", ">=", "<", "<="] = ">"
    percentile: float | None = None
    return_period: float | None = None
    answer_units: str = ""
    vague_change: bool = Field(False, description="The user asked about change without saying 'trend'.")
    future: bool = False


class Context(Record):
    """What a conversation remembers between turns. It is stored as JSON."""

    version: Literal[1] = 1
    query: Query | None = None
    pending: str = ""
    """The kind of the clarifying question that waits for its answer."""
    units: dict[str, str] = {}
    """What the user said of variables whose files state none."""
    call: Json | None = None
    chinese: bool = False


class Reply(Record):
    status: Literal["answered", "clarify", "refused"]
    answer: str
    pieces: list[Piece] = []
    calls: list[Json] = []
    options: list[str] = []
    layers: dict[str, list[Piece]] = {}
    worded_by: Literal["template", "model"] = "template"
    objections: list[str] = []
    """Why a language model's wording was not shown."""
    context: Context


class Unclear(Exception):
    def __init__(self, kind: str, options: Any = (), words: str = "") -> None:
        """`options` are replies that settle it, or a key of `phrases.OPTIONS`."""
        self.kind, self.options, self.words = kind, options, words
