"""Changes to a decision-maker's standing terms: those that notices make, and those that a participant assumes."""

from datetime import datetime, timedelta
from typing import Annotated

from pydantic import Field

from benchmark.contracts.base import Record
from benchmark.contracts.claims import Name
from benchmark.contracts.errors import Refusal
from benchmark.contracts.rules.decision import Option
from benchmark.contracts.task import Task
from benchmark.tracks.decision.cards import DecisionQuestion
from benchmark.tracks.decision.costloss import Stakes
from benchmark.tracks.exposure import Exposure

Amount = Annotated[float, Field(ge=0, le=1e5)]


class Amendments(Record):
    loss_factors: dict[Name, Amount] = Field(
        {}, description="By place: how many times the usual is at stake."
    )
    costs: dict[Name, Amount] = Field({}, description="By action: its cost now.")
    lead_minutes: dict[Name, Amount] = Field({}, description="By action: its lead time now.")
    withdrawn: tuple[Name, ...] = Field(
        (), description="Actions that are still paid for, but no longer protect."
    )
    resources: int | None = Field(None, ge=0, le=1000, description="The units that are left.")


class HiddenTerms(Record):
    amendments: Amendments = Amendments()
    claim_shift: float = 0.0
    """What the handed claims have added to their log-odds."""


def hidden_terms(task: Task) -> HiddenTerms:
    return HiddenTerms.model_validate(task.hidden.terms if task.hidden else {})


def amended_stakes(
    question: DecisionQuestion, exposure: Exposure, amendments: Amendments, now: datetime
) -> Stakes:
    """The stakes under amended terms, with each action's protection cut to the time that its lead leaves."""
    standing, threats = question.stakes(exposure), question.threats
    places, actions = (
        [threat.place for threat in threats],
        [option.action for option in question.maker.options],
    )
    named = (*amendments.costs, *amendments.lead_minutes, *amendments.withdrawn)
    for word, given, known in (("place", amendments.loss_factors, places), ("action", named, actions)):
        if unknown := [name for name in given if name not in known]:
            raise Refusal(f"the amendments name the {word} {unknown[0]!r}; there are: {'; '.join(known)}")
    start, end = max(threats[0].valid_from, now), threats[0].valid_to

    def amended(option: Option) -> Option:
        ready = now + timedelta(minutes=amendments.lead_minutes.get(option.action, option.lead_minutes))
        covered = 1.0 if ready <= start else 0.0 if ready >= end else (end - ready) / (end - start)
        protection = 0.0 if option.action in amendments.withdrawn else option.protection * covered
        return option.model_copy(
            update={"cost": amendments.costs.get(option.action, option.cost), "protection": protection}
        )

    resources = question.maker.resources if amendments.resources is None else amendments.resources
    maker = question.maker.model_copy(
        update={"options": tuple(map(amended, question.maker.options)), "resources": resources}
    )
    factors = (amendments.loss_factors.get(place, 1) for place in places)
    return Stakes(maker, tuple(loss * factor for loss, factor in zip(standing.losses, factors, strict=True)))
