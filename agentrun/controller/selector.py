"""The constrained selector: which action is worth its price, looking a few purchases ahead."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import log

import numpy as np

from agentrun.controller.features import TARGETS, Features, State
from agentrun.controller.fit import Fit, Values, valuation_key

Sources = frozenset[str]
_ALL_SUBSETS_UP_TO = 4
_EXPERT_ACCURACY = _LIKELY_FAULTY = 0.8


@dataclass(frozen=True)
class Tuning:
    """Utility is on the scale of a score: 0 at the floor, about 1 at the oracle."""

    risk_weight: float = 1.0
    per_credit: float = 0.004
    per_second: float = 0.00002
    workflow_weight: float = 0.002
    caution: float = 1.0
    """Standard deviations between folds that are taken off an expected gain."""
    depth: int = 3
    beam: int = 3


@dataclass(frozen=True)
class Offer:
    cost: float
    latency: float
    prior: float = 1.0


@dataclass(frozen=True)
class Candidate:
    action: str
    source: str
    value: float
    value_low: float
    risk: float
    cost: float
    score: float
    then: tuple[str, ...] = ()


class Selector:
    """For one decision."""

    def __init__(
        self, fit: Fit, tuning: Tuning, state: State, held: Sequence[str], *, must_answer: bool
    ) -> None:
        self.fit, self.tuning, self.state = fit, tuning, state
        self.valuation = valuation = fit.valuations[valuation_key(state.track, state.screened)]
        self.held = sorted(held, key=lambda source: state.faulty.get(source, {}).get("any", 0))
        nothing = np.zeros(len(valuation.value.bases))
        self.values: dict[Sources, Values] = {frozenset(): nothing - must_answer}
        self.risks: dict[Sources, Values] = {frozenset(): nothing}
        self.stake = float(np.exp(valuation.stake.members([state.situation()])).mean())
        self.subsets = self._subsets()
        reference = self.subsets or [frozenset([source]) for source in state.dossiers]
        rows = [state.features(chosen) for chosen in reference]
        self.anchor = (
            (valuation.value.members(rows) - valuation.ranking.members(rows)).mean(axis=0)
            if rows
            else nothing
        )
        self._assess(self.subsets)
        if valuation.knows(dossier.kind for dossier in state.dossiers.values()):
            self.best = max([*self.subsets, frozenset[str]()], key=lambda chosen: self.worth(chosen).mean())
        else:
            sound = [source for source in held if state.faulty.get(source, {}).get("any", 0) < _LIKELY_FAULTY]
            self.best = frozenset(sound or self.held[:1])
            self._assess([self.best])

    def _subsets(self) -> list[Sources]:
        held = self.held
        if len(held) <= _ALL_SUBSETS_UP_TO:
            return [frozenset(c) for size in range(len(held), 0, -1) for c in combinations(held, size)]
        soundest = [frozenset(held[:size]) for size in range(len(held), 0, -1)]
        return [*soundest, *(frozenset(held) - {source} for source in held)]

    def _values(self, rows: Sequence[Features]) -> Values:
        return self.stake * (self.valuation.ranking.members(rows) + self.anchor)

    def _assess(self, sets: Iterable[Sources]) -> None:
        if new := [chosen for chosen in dict.fromkeys(sets) if chosen not in self.values]:
            rows = [self.state.features(chosen) for chosen in new]
            self.values |= zip(new, self._values(rows), strict=True)
            self.risks |= zip(new, self.fit.risk.members(rows), strict=True)

    def worth(self, chosen: Sources) -> Values:
        return self.values[chosen] - self.tuning.risk_weight * self.risks[chosen]

    def _candidate(
        self, action: str, plan: Sequence[str], gain: Values, risk: float, offer: Offer
    ) -> Candidate:
        tuning = self.tuning
        low = float(gain.mean() - tuning.caution * gain.std())
        score = low - tuning.per_credit * offer.cost - tuning.per_second * offer.latency
        score += tuning.workflow_weight * log(offer.prior)
        value, low, risk, cost, score = (
            round(x, 4) for x in (float(gain.mean()), low, risk, offer.cost, score)
        )
        return Candidate(action, plan[0], value, low, risk, cost, score, tuple(plan[1:]))

    def purchases(self, offers: Mapping[str, Offer], credits: float, seconds: float) -> list[Candidate]:
        """For each source that the budget allows, the best plan that the beam finds with it."""
        bases = list(dict.fromkeys([self.best, frozenset(self.held), frozenset[str]()]))
        found: dict[str, Candidate] = {}
        beam: list[Sources] = [frozenset()]
        for _ in range(self.tuning.depth):
            grown = dict.fromkeys(plan | {source} for plan in beam for source in offers if source not in plan)
            priced = {plan: _together([offers[source] for source in sorted(plan)]) for plan in grown}
            priced = {plan: o for plan, o in priced.items() if o.cost <= credits and o.latency <= seconds}
            self._assess(base | plan for plan in priced for base in bases)
            scores = {}
            for plan, offer in priced.items():
                end = max((base | plan for base in bases), key=lambda chosen: self.worth(chosen).mean())
                # The cheapest first: what it shows may spare the rest.
                order = sorted(plan, key=lambda source: (offers[source].cost, source))
                gain, risk = self.worth(end) - self.worth(self.best), float(self.risks[end].mean())
                candidate = self._candidate("acquire", order, gain, risk, offer)
                scores[plan] = candidate.score
                if order[0] not in found or candidate.score > found[order[0]].score:
                    found[order[0]] = candidate
            beam = sorted(scores, key=scores.__getitem__, reverse=True)[: self.tuning.beam]
        return list(found.values())

    def consultation(self, source: str, offer: Offer) -> Candidate:
        """The expected gain from choosing the sources after an expert's word on this one."""
        belief, gain = self.state.faulty[source], np.zeros_like(self.anchor)
        for verdict, chance in ((1.0, belief["any"]), (0.0, 1 - belief["any"])):
            faulty = {**self.state.faulty, source: told(belief, verdict)}
            rows = [replace(self.state, faulty=faulty).features(chosen) for chosen in self.subsets]
            values = dict(zip(self.subsets, self._values(rows), strict=True))
            values[frozenset()] = self.values[frozenset()]
            gain += chance * (max(values.values(), key=np.mean) - values[self.best])
        risk = float(self.risks[self.best].mean())
        return self._candidate("ask_expert", [source], _EXPERT_ACCURACY * gain, risk, offer)


def told(belief: Mapping[str, float], chance: float) -> dict[str, float]:
    """The belief with another chance of any fault, and its aspects in proportion."""
    return {target: min(belief[target] * chance / max(belief["any"], 1e-6), 1.0) for target in TARGETS}


def _together(offers: Sequence[Offer]) -> Offer:
    prior = float(np.prod([offer.prior for offer in offers]))
    return Offer(sum(offer.cost for offer in offers), sum(offer.latency for offer in offers), prior)
