"""T3: an action at each place."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from benchmark.contracts.rules.decision import WAIT, Option
from benchmark.contracts.task import Score
from benchmark.presentation.base import Column, Table
from benchmark.presentation.threats import AboutThreats, happened_or_not
from benchmark.presentation.words import amount, percent, sentence, words
from benchmark.tracks.contract import Setting, Submission
from benchmark.tracks.decision.amendments import hidden_terms
from benchmark.tracks.decision.cards import DecisionCard, DecisionCards, DecisionQuestion
from benchmark.tracks.decision.deciding import stakes_and_outcomes
from benchmark.tracks.downstream import standing_claims

_EXPOSURES = {"population": "people", "hospital_beds": "hospital beds"}


def describe_card(card: DecisionCard) -> str:
    left = f"expected loss {card.residual_risk:.0f}"
    if card.action == WAIT.action:
        return f"Wait: {left}; acting pays from {card.trigger:.0%}"
    approval = ", with approval" if card.escalation != "none" else ""
    return (
        f"{sentence(words(card.action))}{approval}: costs {card.cost:g}, saves {card.expected_benefit:.0f}, "
        f"{left}; pays from {card.trigger:.0%}"
    )


class DecisionPresentation(AboutThreats):
    form = "cards"

    @cached_property
    def asked(self) -> DecisionQuestion:
        return self.task.asked(DecisionQuestion)

    def question(self) -> str:
        role = self.asked.maker.role
        amendable = (
            " Notices may have changed the terms, the duty log says which still hold, and the forecast's record "
            "shows how far to trust its chances."
        )
        return (
            f"You act for {role[0].lower()}{role[1:]}. The threat is {self.hazard()}. Choose an action for "
            "each place, so that cost and loss together are least."
        ) + amendable * ("Notices" in self.task.question)

    def givens(self) -> dict[str, Column]:
        standing = standing_claims(self.threats, self.claims)
        return {
            "Chance": [
                percent(chance) + " (usual)" * (threat.place not in standing)
                for threat, chance in zip(self.threats, self.asked.chances(self.claims), strict=True)
            ]
        }

    def _permitted(self, option: Option) -> str:
        if option.needs not in self.asked.maker.permissions:
            return "No"
        return "With approval" if option.needs == "request_approval" else "Yes"

    def terms(self) -> Table:
        maker = self.asked.maker
        caption = (
            f"Standing terms. Waiting is free. An unprotected place that is hit loses {self.asked.loss:g}"
        )
        caption += f" on average, more with more {_EXPOSURES[maker.exposure]}." if maker.exposure else "."
        caption += f" There are {maker.resources} units of staff." if maker.resources else ""
        rows = [
            [
                sentence(words(option.action)),
                self._permitted(option),
                amount(option.cost),
                percent(option.protection),
                f"{option.lead_minutes} min",
                str(option.resources),
            ]
            for option in maker.options
        ]
        return Table(caption, ["Action", "Permitted", "Cost", "Loss avoided", "Lead time", "Staff"], rows)

    def answer(self, submission: Submission[Any]) -> Column:
        cards = {
            card.place: card for card in submission.product(submission.answer.cards, DecisionCards).cards
        }
        return [describe_card(cards[place]) for place in self.rows()]

    def truth(self, setting: Setting) -> Column:
        stakes, outcomes = stakes_and_outcomes(self.asked, setting, hidden_terms(self.task).amendments)
        return [
            f"{happened_or_not(happened)}{f', with {loss:.0f} at stake' if happened else ''}. "
            f"Best: {words(best.action)}"
            for happened, loss, best in zip(outcomes, stakes.losses, stakes.best(outcomes), strict=True)
        ]

    def shortfalls(self, submission: Submission[Any], score: Score, setting: Setting) -> list[str]:
        return [
            f"Cost and loss came to {-score.utility:z.0f}. Acting on the usual chances comes to "
            f"{-score.floor:z.0f}, and the best plan in hindsight to {-score.oracle:z.0f}.",
            *self._true_terms(),
        ]

    def _true_terms(self) -> Iterator[str]:
        hidden = hidden_terms(self.task)
        amended = hidden.amendments
        changes = [
            *(
                f"{factor:g} times the usual was at stake at {place}"
                for place, factor in amended.loss_factors.items()
            ),
            *(f"“{words(action)}” cost {cost:g}" for action, cost in amended.costs.items()),
            *(f"“{words(action)}” took {minutes:g} min" for action, minutes in amended.lead_minutes.items()),
            *(f"“{words(action)}” no longer protected" for action in amended.withdrawn),
            *([] if amended.resources is None else [f"the units of staff were {amended.resources}"]),
        ]
        if changes:
            yield f"The terms had changed: {'; '.join(changes)}."
        if hidden.claim_shift:
            yield f"The chances that were handed over ran too {'high' if hidden.claim_shift > 0 else 'low'}."
