"""A rubric: its questions, what counts as an answer, and when two answers disagree."""

import json
import math
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from benchmark.contracts.base import Record
from benchmark.contracts.claims import RISK_LEVELS
from benchmark.contracts.errors import Refusal

Answers = dict[str, Any]
Unit = Literal["episode", "decision", "message", "claim", "twin", "label"]
CANNOT_JUDGE: Answers = {"cannot_judge": True}
LONGEST_TEXT, MOST_POINTS = 4000, 200
_PREFERENCES = ("first", "neither", "second")


class Question(Record):
    key: str = Field(pattern=r"^[a-z][a-z_0-9]{0,39}$")
    text: str
    kind: Literal["nominal", "ordinal", "numeric", "span", "polygon", "pairwise", "comment"]
    options: tuple[str, ...] = Field((), max_length=9)
    """Lowest first. An answer is an option's number, from 1."""
    low: float = 0
    high: float = 1
    tolerance: float | None = Field(0, ge=0)
    """The largest difference that is still agreement; for spans and polygons, of 1 - IoU. None: any."""
    required: bool = True

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.kind in ("nominal", "ordinal") and len(set(self.options)) < max(2, len(self.options)):
            raise ValueError(f"{self.key} needs two or more different options")
        if self.low >= self.high or self.key in CANNOT_JUDGE:
            raise ValueError(f"{self.key} needs another key, or low below high")
        return self

    @property
    def choices(self) -> tuple[str, ...]:
        return _PREFERENCES if self.kind == "pairwise" else self.options

    @property
    def level(self) -> Literal["nominal", "ordinal", "interval"] | None:
        if self.kind == "numeric":
            return "interval"
        return None if not self.choices else "nominal" if self.kind == "nominal" else "ordinal"

    def clean(self, given: Any, text_length: int) -> Any:
        """Raises ValueError or TypeError."""
        if self.kind == "comment":
            if len(text := str(given).replace("\0", "")) > LONGEST_TEXT:
                raise ValueError(f"is longer than {LONGEST_TEXT} characters")
            return text
        if self.level:
            low, high = (1, len(self.choices)) if self.choices else (self.low, self.high)
            named = [choice.casefold() for choice in self.choices]
            word = given.casefold() if isinstance(given, str) else None
            value = named.index(word) + 1.0 if word in named else _number(given)
            if not low <= value <= high or (self.choices and not value.is_integer()):
                raise ValueError(f"must be a {'whole ' * bool(self.choices)}number from {low:g} to {high:g}")
            return int(value) if self.choices else value
        pairs = [
            [_number(a), _number(b)] for a, b in (json.loads(given) if isinstance(given, str) else given)
        ]
        if len(pairs) > MOST_POINTS or not all(math.isfinite(a + b) for a, b in pairs):
            raise ValueError(f"must be at most {MOST_POINTS} pairs of numbers")
        if self.kind == "span":
            if not all(0 <= start < end <= text_length for start, end in pairs):
                raise ValueError("must lie within the text")
            return sorted([int(start), int(end)] for start, end in pairs)
        if len(pairs) < 3 or not _polygon(pairs).is_valid:
            raise ValueError("needs three or more corners, and sides that do not cross")
        return pairs

    def disputed(self, a: Any, b: Any) -> bool:
        if self.tolerance is None or self.kind == "comment" or a == b:
            return False
        if a is None or b is None or self.kind == "nominal":
            return True
        if self.level:
            return bool(abs(a - b) > self.tolerance + 1e-9)
        if self.kind == "span":
            one, other = ({n for start, end in spans for n in range(start, end)} for spans in (a, b))
            return 1 - len(one & other) / len(one | other) > self.tolerance
        first, second = _polygon(a), _polygon(b)
        return bool(1 - first.intersection(second).area / first.union(second).area > self.tolerance)

    def share(self, value: float) -> float:
        """From 0 at the bottom of the scale to 1 at its top."""
        low, high = (1, len(self.choices)) if self.choices else (self.low, self.high)
        return (value - low) / (high - low)

    def shown(self, value: Any) -> str:
        if value is None:
            return "–"
        return self.choices[int(value) - 1] if self.choices and value == int(value) else str(value)


def _number(given: Any) -> float:
    try:
        return float(str(given).replace(",", "."))
    except ValueError:
        return math.nan


def _polygon(corners: list[list[float]]) -> Any:
    import shapely

    return shapely.Polygon(corners)


class Anchor(Record):
    """A worked example of the first question. The practice round is made of these."""

    case: str
    answer: float
    why: str


class Rubric(Record):
    format: Literal[1] = 1
    name: str = Field(pattern=r"^[a-z][a-z_0-9]{0,59}$")
    title: str
    unit: Unit
    guidance: str
    questions: tuple[Question, ...] = Field(min_length=1, max_length=20)
    """The first gives the gold label's value."""
    anchors: tuple[Anchor, ...] = ()
    audience: bool = False
    """Its raters are readers, who see the message alone. Their ratings are not gold."""
    hides_outcome: bool = False

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if len({question.key for question in self.questions}) < len(self.questions):
            raise ValueError("two questions have one key")
        if self.main.kind == "comment" or not self.main.required:
            raise ValueError("the first question must be required, and not a comment")
        for anchor in self.anchors:
            if not self.main.level:
                raise ValueError("anchors need a first question with options or a number")
            self.main.clean(anchor.answer, 0)
        return self

    @property
    def main(self) -> Question:
        return self.questions[0]

    @property
    def asks_risk_level(self) -> bool:
        """Then its claims are threats, shown without the system's own level or chance."""
        return self.unit == "claim" and self.main.options == RISK_LEVELS

    @property
    def paired(self) -> bool:
        return any(question.kind == "pairwise" for question in self.questions)

    def clean(self, given: Mapping[str, Any], text_length: int = 0) -> Answers:
        if given.get("cannot_judge"):
            return dict(CANNOT_JUDGE)
        answers = {}
        for question in self.questions:
            if (value := given.get(question.key)) in (None, "", [], "[]"):
                if question.required and question.kind != "comment":
                    raise Refusal(f"“{question.text}” needs an answer.")
                continue
            try:
                answers[question.key] = question.clean(value, text_length)
            except (ValueError, TypeError) as error:
                raise Refusal(f"The answer to “{question.text}” is not valid: {error}.") from None
        return answers

    def disputed(self, a: Answers, b: Answers) -> bool:
        if CANNOT_JUDGE in (a, b):
            return a != b
        return any(q.disputed(a.get(q.key), b.get(q.key)) for q in self.questions)

    def consensus(self, a: Answers, b: Answers) -> Answers:
        """Of two that agree: the mean on a scale, and otherwise the first's."""
        scales = [
            q.key for q in self.questions if q.level in ("ordinal", "interval") and q.key in a and q.key in b
        ]
        return {**b, **a, **{key: (a[key] + b[key]) / 2 for key in scales if a[key] != b[key]}}
