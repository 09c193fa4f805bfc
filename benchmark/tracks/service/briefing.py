"""T4's question and answer, and the facts that a message is held to."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import Field

from benchmark.contracts.base import Record
from benchmark.contracts.claims import Claim, Name, RiskLevel
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.rules.service import Audience, Language
from benchmark.tracks.downstream import Inherited, level_of, standing_claims
from benchmark.tracks.threats import Threat


class ServiceQuestion(Inherited):
    audience: Audience
    language: Language
    only: str | None = None
    """Set when the message is about one place alone."""

    @property
    def subjects(self) -> list[Threat]:
        return [threat for threat in self.threats if self.only in (None, threat.place)]


class Message(Record):
    text: str = Field(max_length=6000)
    claims: tuple[Name, ...] = Field((), max_length=50, description="The claims that it passes on.")


@dataclass(frozen=True)
class Fact:
    threat: Threat
    probability: float
    level: RiskLevel
    action: str | None
    """What the audience's decision-maker chose, if a claim says."""
    claims: tuple[str, ...]


def facts_of(question: ServiceQuestion, claims: Mapping[str, Claim], protocol: Protocol) -> list[Fact]:
    """One for each subject that has a claim, the likeliest first."""
    standing, facts = standing_claims(question.subjects, claims), []
    for threat in question.subjects:
        if threat.place not in standing:
            continue
        claim, about = (
            claims[standing[threat.place]],
            (threat.place, threat.valid_to, question.audience.decided_by),
        )
        decided = [
            name for name, c in claims.items() if c.action and (c.place, c.valid_to, c.variable) == about
        ][:1]
        action = claims[decided[0]].action if decided else None
        names = (standing[threat.place], *decided)
        facts.append(Fact(threat, claim.probability or 0, level_of(claim, protocol), action, names))
    return sorted(facts, key=lambda fact: -fact.probability)


def worth_telling(facts: list[Fact], audience: Audience) -> list[Fact]:
    """Empty when there is nothing to report."""
    pressing = [fact for fact in facts if fact.level != "none" or fact.action not in (None, "wait")]
    return pressing[: audience.most_places]
