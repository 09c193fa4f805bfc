"""T3: the plan that costs least on average, over every reading of the notices and of the claims' record."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np

from agentrun.agents.hand import Hand
from agentrun.agents.plays.decision import AmendedExpense, claims_of
from agentrun.controller.bayes import documents
from agentrun.episode.interface import Json
from benchmark.contracts.errors import Refusal
from benchmark.contracts.rules.decision import WAIT
from benchmark.tracks.decision.amendments import Amendments, amended_stakes
from benchmark.tracks.decision.calibration import shifted
from benchmark.tracks.decision.cards import DecisionQuestion
from benchmark.tracks.decision.costloss import Stakes
from benchmark.tracks.decision.deciding import within_resources
from benchmark.tracks.exposure import Exposure, PlaceExposure, exposure_at

_AMENDED, _MISCALIBRATED, _SHIFT = 0.4, 0.06, 2.5
"""Of training's tasks, the share with a true notice and with miscalibrated claims, and by how many log-odds."""
Actions = tuple[str, ...]


class Reading(NamedTuple):
    """One account of the true terms."""

    weight: float
    amendments: Amendments
    shift: float
    stakes: Stakes
    chances: list[float]

    def expense(self, actions: Actions) -> float:
        plan = [self.stakes.maker.option(action) or WAIT for action in actions]
        return self.stakes.expense(within_resources(plan, self.stakes.maker.resources), self.chances)


def least_expected_expense(readings: Sequence[Reading]) -> Actions:
    """Starts from the best of the readings' own plans, and changes one place at a time while that helps."""
    maker = readings[0].stakes.maker

    def expected(actions: Actions) -> float:
        if sum((maker.option(action) or WAIT).resources for action in actions) > maker.resources:
            return np.inf
        return sum(reading.weight * reading.expense(actions) for reading in readings)

    best = min((tuple(o.action for o in one.stakes.best(one.chances)) for one in readings), key=expected)
    for place in range(len(best)):
        changed = [(*best[:place], option.action, *best[place + 1 :]) for option in maker.permitted()]
        best = min([best, *changed], key=expected)
    return best


@dataclass(frozen=True)
class HedgedExpense(AmendedExpense):
    def overrides(self, hand: Hand, sources: Sequence[str], exposure: Json | None) -> Json:
        question = DecisionQuestion.model_validate(hand.params)
        now, said = datetime.fromisoformat(hand.task["decision_time"]), question.chances(claims_of(hand))
        exposed = (
            Exposure(
                {
                    place: PlaceExposure(**exposure["places"][place])
                    for place in (t.place for t in question.threats)
                }
            )
            if exposure
            else exposure_at(question.threats, ())
        )
        notices, fetched = documents.notices(hand), self.fetch_record(hand, self.record_keepers(hand))
        record = documents.claim_record(fetched) if fetched else None
        accounts = [(1 - _AMENDED - _MISCALIBRATED, Amendments(), 0.0)]
        accounts += [(_AMENDED / len(notices) * ratio, Amendments(**terms), 0.0) for terms, ratio in notices]
        if record:
            accounts += [
                (_MISCALIBRATED / 2 * record.ratio(by), Amendments(), by) for by in (-_SHIFT, _SHIFT)
            ]
        readings = []
        for weight, terms, shift in accounts:
            try:
                stakes = amended_stakes(question, exposed, terms, now)
            except Refusal:  # A misread notice may name an action that this decision-maker lacks.
                continue
            readings.append(
                Reading(weight, terms, shift, stakes, [shifted(chance, shift) for chance in said])
            )
        likeliest, total = max(readings, key=lambda one: one.weight), sum(one.weight for one in readings)
        hand.attempt("note_belief", text=_in_words(likeliest, likeliest.weight / total))
        places = [threat.place for threat in question.threats]
        return {
            "actions": dict(zip(places, least_expected_expense(readings), strict=True)),
            "amendments": likeliest.amendments.model_dump(),
            "record": record.artifact if record and likeliest.shift else None,
        }


def _in_words(reading: Reading, chance: float) -> str:
    if reading.shift:
        account = f"the claims are too {'low' if reading.shift > 0 else 'high'}"
    else:
        account = (
            "the standing terms hold" if reading.amendments == Amendments() else "a notice amends the terms"
        )
    return f"Most likely ({chance:.0%}), {account}. The plan allows for the other readings too."
