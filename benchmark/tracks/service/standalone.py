"""Scores a message with no cube or episode, as protocol 2's T4 would."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, Self, TypeVar

from pydantic import ConfigDict, Field, ValidationError, model_validator

from benchmark.contracts.base import Record, UtcTime
from benchmark.contracts.claims import Claim, Name, Probability
from benchmark.contracts.errors import Refusal
from benchmark.contracts.findings import Violation
from benchmark.contracts.protocol import PROTOCOL_2
from benchmark.contracts.rules.service import Language, Readings
from benchmark.contracts.task import Hazard
from benchmark.tracks.service.briefing import ServiceQuestion
from benchmark.tracks.service.meaning.account import Account, Verdict
from benchmark.tracks.service.telling import message_utility
from benchmark.tracks.threats import Threat

Read = Callable[[Hazard, Sequence[str]], Readings]
_UNITS = {"heavy_rain": "mm", "high_wind": "m s-1", "heat": "degC", "cold": "degC"}


class PlaceAtRisk(Record):
    place: Name = Field(min_length=1)
    probability: Probability
    action: Literal["wait", "suspend_work", "prepare_shelters", "open_shelters"] | None = None


class MessageCase(Record):
    """A message, and the claims that it should tell. It is taken to be written at `start`."""

    model_config = ConfigDict(extra="ignore")

    id: str | int | None = None
    contract: str
    language: Language
    hazard: Hazard
    start: UtcTime
    end: UtcTime
    threats: tuple[PlaceAtRisk, ...] = Field(min_length=1, max_length=50)
    text: str = Field(max_length=6000)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.contract not in (audiences := PROTOCOL_2.service.audiences):
            raise ValueError(f"there is no contract {self.contract!r}; there are: {', '.join(audiences)}")
        if self.end < self.start:
            raise ValueError("`end` is before `start`")
        if len({threat.place for threat in self.threats}) < len(self.threats):
            raise ValueError("`threats` names a place twice")
        return self

    def account(self) -> Account:
        audience, rule = (
            PROTOCOL_2.service.audiences[self.contract],
            PROTOCOL_2.short_term.hazards.get(self.hazard),
        )
        threats, claims = [], {}
        for given in self.threats:
            threat = Threat(
                hazard=self.hazard,
                place=given.place,
                variable=self.hazard,
                threshold=rule.threshold if rule else 0,
                units=_UNITS.get(self.hazard, ""),
                valid_from=self.start,
                valid_to=self.end,
                climatology=0,
            )
            threats.append(threat)
            claims[f"risk {given.place}"] = threat.claim(given.probability, PROTOCOL_2)
            if given.action and (maker := audience.decided_by):
                claims[f"action {given.place}"] = Claim(
                    statement="", place=given.place, variable=maker, valid_to=self.end, action=given.action
                )
        only = self.threats[0].place if self.contract == "nothing-to-report" and len(threats) == 1 else None
        question = ServiceQuestion(
            threats=tuple(threats),
            basis={},
            asked_by="",
            audience=audience,
            language=self.language,
            only=only,
        )
        return Account(self.text, question, claims, self.start, PROTOCOL_2)


class ScoredMessage(Record):
    id: str | int | None
    utility: float | None
    """None while a sentence that matters is unread."""
    bounds: tuple[float, float]
    violations: tuple[Violation, ...]
    sentences: tuple[Verdict, ...]
    measures: dict[str, float]
    """The checks and factors, with unread sentences taken as sound."""


def score_message(case: MessageCase, read: Read | None) -> ScoredMessage:
    """`read` is `reader.read`, or None to go by the rules alone."""
    account = case.account()
    passages = account.passages()
    verdicts = account.verdicts(read(case.hazard, passages) if read and passages else {})
    measures = {**account.checks(verdicts), **account.factors(verdicts)}
    violations = sorted({said.violation for said in verdicts if said.violation})
    most = message_utility(measures, {}, PROTOCOL_2.service)
    least = 0.0 if any(said.verdict == "unread" for said in verdicts) else most
    return ScoredMessage(
        id=case.id,
        utility=most if least == most else None,
        bounds=(least, most),
        violations=tuple(violations),
        sentences=tuple(verdicts),
        measures=measures,
    )


CaseT = TypeVar("CaseT", bound=MessageCase)


def read_cases(path: str, kind: type[CaseT]) -> list[CaseT]:
    """The messages of a JSON Lines file in UTF-8. Refuses the file at its first bad line."""
    try:
        lines = Path(path).read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise Refusal(f"{path}: it is not in UTF-8; save it in that encoding") from None
    cases = []
    for number, line in enumerate(lines, 1):
        try:
            cases += [kind.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
            if first["type"] in ("json_invalid", "model_type") and not first["loc"]:
                cause += (
                    ". Give each message as one JSON object on a line of its own, with no list around them"
                )
            raise Refusal(f"{path}, line {number}: {cause}") from None
    if not cases:
        raise Refusal(f"{path}: it holds no message")
    return cases
