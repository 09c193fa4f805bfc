"""T3's question and its answer, the Decision Cards."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeFloat

from benchmark.contracts.base import Record, UtcTime
from benchmark.contracts.claims import Claim, Name, Probability, RiskLevel
from benchmark.contracts.products import Arrays, StorableProduct
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.rules.decision import WAIT, DecisionMaker
from benchmark.tracks.decision.calibration import shifted
from benchmark.tracks.decision.costloss import Stakes, stakes_of
from benchmark.tracks.downstream import Inherited, level_of, standing_claims
from benchmark.tracks.exposure import Exposure
from benchmark.tracks.threats import Threat


class DecisionQuestion(Inherited):
    maker: DecisionMaker
    loss: float
    """At an unprotected place of average exposure."""
    fixed_loss_share: float

    @classmethod
    def of(cls, threats: Inherited, contract: str, protocol: Protocol) -> Self:
        rules = protocol.decision
        return cls(
            **{name: getattr(threats, name) for name in Inherited.model_fields},
            maker=rules.makers[contract],
            loss=rules.losses[threats.threats[0].hazard],
            fixed_loss_share=rules.fixed_loss_share,
        )

    def stakes(self, exposure: Exposure) -> Stakes:
        return stakes_of(self.maker, self.loss, self.fixed_loss_share, exposure)

    def chances(self, claims: Mapping[str, Claim]) -> list[float]:
        """The upstream distribution, with climatology where nothing is claimed."""
        standing = standing_claims(self.threats, claims)
        return [
            claims[standing[threat.place]].probability or 0
            if threat.place in standing
            else threat.climatology
            for threat in self.threats
        ]


class DecisionCard(Record):
    place: Name
    action: Name = Field(description="`wait`, or one of the decision-maker's options.")
    risk_level: RiskLevel | None = Field(None, description="As the claim under `basis` gives it.")
    trigger: Probability = Field(
        description="The probability from which the action pays; for `wait`, any action."
    )
    expiry: UtcTime = Field(description="An action protects until then.")
    cost: NonNegativeFloat
    expected_benefit: NonNegativeFloat = Field(description="The expected loss that the action avoids.")
    residual_risk: NonNegativeFloat = Field(description="The expected loss that is left.")
    basis: tuple[Name, ...] = Field((), max_length=20, description="Ids of claims.")
    escalation: Literal["none", "request_approval"] = "none"


@dataclass(frozen=True)
class DecisionCards(StorableProduct):
    kind = "decision_cards"

    cards: tuple[DecisionCard, ...]

    def summary(self) -> dict[str, Any]:
        return {"cards": [card.model_dump(mode="json") for card in self.cards]}

    def parts(self) -> tuple[dict[str, Any], Arrays]:
        return self.summary(), {}

    @classmethod
    def from_parts(cls, header: dict[str, Any], arrays: Arrays) -> Self:
        return cls(tuple(map(DecisionCard.model_validate, header["cards"])))


class DecisionAnswer(Record):
    cards: Name = Field(description="The id of a decision_cards artifact, with one card a threat.")
    claims: tuple[Name, ...] = Field((), max_length=50, description="The claims that the cards rest on.")


def write_cards(
    question: DecisionQuestion,
    claims: Mapping[str, Claim],
    exposure: Exposure,
    protocol: Protocol,
    actions: Mapping[str, str] | None = None,
    *,
    stakes: Stakes | None = None,
    shift: float = 0.0,
) -> DecisionCards:
    """For the given actions by place, and `wait` elsewhere; without any, for the least expected expense.

    `stakes` replace those of the standing terms, and `shift` is added to each probability's log-odds.
    """
    stakes = stakes or question.stakes(exposure)
    maker, chances = stakes.maker, [shifted(chance, shift) for chance in question.chances(claims)]
    standing = standing_claims(question.threats, claims)
    if actions is None:
        plan = stakes.best(chances)
    else:
        plan = [maker.option(actions.get(threat.place, WAIT.action)) or WAIT for threat in question.threats]
    cards = []
    for threat, option, chance, loss in zip(question.threats, plan, chances, stakes.losses, strict=True):
        paying = [o for o in (maker.permitted() if option == WAIT else [option]) if o.protection * loss]
        basis = standing.get(threat.place)
        cards.append(
            DecisionCard(
                place=threat.place,
                action=option.action,
                risk_level=level_of(claims[basis], protocol) if basis else None,
                trigger=round(min([1, *(o.cost / (o.protection * loss) for o in paying)]), 3),
                expiry=threat.valid_to,
                cost=option.cost,
                expected_benefit=round(chance * loss * option.protection, 2),
                residual_risk=round(chance * loss * (1 - option.protection), 2),
                basis=(basis,) if basis else (),
                escalation="request_approval" if option.needs == "request_approval" else "none",
            )
        )
    return DecisionCards(tuple(cards))


def action_claim(threat: Threat, card: DecisionCard, contract: str) -> Claim:
    """How a decision reaches T4. Its `variable` names the contract, since every decision-maker may `wait`."""
    return Claim(
        statement=f"{contract}: {card.action} at {threat.place}",
        hazard=threat.hazard,
        place=threat.place,
        variable=contract,
        valid_from=threat.valid_from,
        valid_to=threat.valid_to,
        action=card.action,
        based_on=card.basis,
    )
