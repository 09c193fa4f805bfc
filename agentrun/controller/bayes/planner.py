"""Which purchase is worth its price, given what its check may show and what could still be bought after it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Literal, NamedTuple

import numpy as np

from agentrun.controller.bayes.accounts import SOUND, Accounts
from agentrun.controller.bayes.answering import Remedy, finishing_cost
from agentrun.controller.fit import Values
from agentrun.controller.selector import Tuning

_MOST_LEFT_OUT = 2
_EXPERT_ACCURACY = 0.8
_UNANSWERED = -1.0
"""So that even a quiet task gets an answer, from the cheapest source that will do."""
_LEAST_CHANCE = 0.01
"""A less likely result of a check is not planned for."""


@dataclass(frozen=True)
class Market:
    """Sources go by their number. Prices are in credits, and include the tools that come with a purchase."""

    track: str
    prices: Mapping[int, float]
    """Of the sources that may be bought."""
    remedies: Sequence[Remedy]
    expected: Callable[[tuple[int, ...], Remedy], Values]
    """What an answer from these sources is worth, by account and member."""
    alarms: Callable[[int, bool], Values]
    """The chance in each state that a source's check raises an alarm, without or with the observations."""
    observations: float | None = None
    verification: float = 0.0
    """Of checking one source against the observations."""
    expert: float | None = None


class Position(NamedTuple):
    held: tuple[int, ...]
    """Bought and usable."""
    credits: float
    observed: bool = False
    verified: frozenset[int] = frozenset()


class Action(NamedTuple):
    kind: Literal["acquire", "observe", "verify", "ask_expert"]
    source: int
    cost: float


class Answer(NamedTuple):
    sources: tuple[int, ...]
    remedy: Remedy
    worth: Values
    """By member, less the price of its tools."""


class Planner:
    """For one decision. The fit's members share every choice, and their spread tells how sure its gain is."""

    def __init__(self, market: Market, accounts: Accounts, tuning: Tuning) -> None:
        self.market, self.accounts, self.tuning = market, accounts, tuning
        self._tables: dict[tuple[tuple[int, ...], bool], tuple[list[Answer], Values, Values]] = {}

    def _table(self, at: Position) -> tuple[list[Answer], Values, Values]:
        """Every answer from the sources in hand, with its tools' price, and its worth by account and member."""
        if (key := (at.held, at.observed)) not in self._tables:
            sizes = [n for n in range(len(at.held), 0, -1) if n == 1 or len(at.held) - n <= _MOST_LEFT_OUT]
            sets = [chosen for size in sizes for chosen in combinations(at.held, size)]
            usable = [one for one in self.market.remedies if at.observed or one.uses == "nothing"]
            answers = [Answer(*pair, np.zeros(0)) for pair in product(sets, usable)]
            costs = np.array([finishing_cost(self.market.track, len(a.sources), a.remedy) for a in answers])
            worths = np.array([self.market.expected(a.sources, a.remedy) for a in answers])
            self._tables[key] = answers, costs, worths - self.tuning.per_credit * costs[:, None, None]
        return self._tables[key]

    def best_answer(self, at: Position, chances: Values) -> Answer | None:
        """None if no answer is in hand, or affordable."""
        if not at.held:
            return None
        answers, costs, table = self._table(at)
        worths = chances @ table
        best = int(np.argmax(np.where(costs <= at.credits + 1e-6, worths.mean(axis=1), -np.inf)))
        return answers[best]._replace(worth=worths[best]) if costs[best] <= at.credits + 1e-6 else None

    def worth_of_stopping(self, at: Position, chances: Values) -> Values:
        answer = self.best_answer(at, chances)
        return answer.worth if answer else np.array([_UNANSWERED])

    def actions(self, at: Position, chances: Values, *, every: bool) -> list[Action]:
        """Those that leave enough for an answer. Unless `every`, only the likeliest sound sources for their price."""
        market, spare = self.market, at.credits - finishing_cost(self.market.track, 1, Remedy())
        found = [
            Action("acquire", source, price)
            for source, price in market.prices.items()
            if source not in at.held and price <= spare
        ]
        if not every:
            sound = chances @ (self.accounts.states == SOUND)
            found = sorted(found, key=lambda one: -sound[one.source] / (one.cost + 1))[: self.tuning.beam]
        if market.observations is not None and at.held:
            price = 0 if at.observed else market.observations
            if not at.observed and market.track == "T2":
                found.append(Action("observe", -1, price))
            if market.verification:
                found += [
                    Action("verify", s, price + market.verification) for s in at.held if s not in at.verified
                ]
        if every and market.expert is not None:
            found += [Action("ask_expert", source, market.expert) for source in at.held]
        return [action for action in found if action.cost <= spare]

    def _results(self, at: Position, action: Action) -> tuple[Position, list[Values]]:
        """Where it leads, and each result's likelihood by account."""
        after, states = at._replace(credits=at.credits - action.cost), self.accounts.states[:, action.source]
        if action.kind == "observe":
            return after._replace(observed=True), [np.ones(len(states))]
        if action.kind == "acquire":
            after = after._replace(held=tuple(sorted([*at.held, action.source])))
            alarm = self.market.alarms(action.source, False)[states]
        elif action.kind == "verify":
            after = after._replace(observed=True, verified=at.verified | {action.source})
            alarm = self.market.alarms(action.source, True)[states]
        else:
            alarm = np.where(states == SOUND, 1 - _EXPERT_ACCURACY, _EXPERT_ACCURACY)
        return after, [alarm, 1 - alarm]

    def worth_of(self, action: Action, at: Position, chances: Values, depth: int) -> Values:
        """Of taking it, and then the best of up to `depth` - 1 further actions."""
        after, results = self._results(at, action)
        total = np.array([-self.tuning.per_credit * action.cost])
        for likelihoods in results:
            joint = chances * likelihoods
            if (chance := joint.sum()) > 0:
                left = depth - 1 if chance >= _LEAST_CHANCE else 0
                total = total + chance * self._worth_at(after, joint / chance, left)
        return total

    def _worth_at(self, at: Position, chances: Values, depth: int) -> Values:
        further = self.actions(at, chances, every=False) if depth else ()
        plans = (self.worth_of(action, at, chances, depth) for action in further)
        return max([self.worth_of_stopping(at, chances), *plans], key=_mean)


def _mean(values: Values) -> float:
    return float(values.sum()) / len(values)
