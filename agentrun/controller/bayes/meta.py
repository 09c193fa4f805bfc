"""The Meta-Controller on T1 and T2: it alone holds the beliefs and the budget, and stops or abstains."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cache
from math import log

import numpy as np

from agentrun.controller.bayes import answering
from agentrun.controller.bayes.accounts import SOUND, STATES
from agentrun.controller.bayes.beliefs import Beliefs
from agentrun.controller.bayes.planner import Action, Market, Planner, Position
from agentrun.controller.proposers import Proposer, by_rules, due_steps
from agentrun.controller.selector import Candidate, Tuning
from benchmark.contracts.protocol import PROTOCOL_2

NOTE_FORMAT = 2
TUNING = Tuning(per_credit=0.004, caution=0.5, depth=3, beam=2)
_THRIFT = {"T1": 4.0, "T2": 0.5}
"""Times the price of a credit, set on dev. T1's checks are overvalued, since a second source is seldom affordable."""
_OFF_WORKFLOW = 0.25
_WITH_A_SOURCE = {("T1", True): 0.25, ("T1", False): 0.05, ("T2", True): 0.3, ("T2", False): 0.05}
"""Credits for the tools that come with buying a source, by track and by whether it is checked."""
_TO_VERIFY = {"T1": 0.25, "T2": 0.5}
_FOR_A_LATER_TASK = 1.5
_LIKELY_WRONG = 0.8
"""It declines only an answer that is expected to lose, and rests this surely on wrong evidence."""
_VERBS = {
    "acquire": "Buy",
    "observe": "Buy the record in",
    "verify": "Verify",
    "ask_expert": "Ask an expert about",
}
Ranked = list[tuple[Action, Candidate]]


@dataclass(frozen=True)
class Design:
    """The reference agent by default; a baseline or an ablation changes one part."""

    health: bool = True
    tuning: Tuning = TUNING
    proposer: Proposer = by_rules
    purchases: Callable[["MetaController"], list[str]] | None = None
    """A rule that names the sources to buy, in place of their value."""
    always_verifies: bool = False


class MetaController:
    """For one task."""

    def __init__(self, beliefs: Beliefs, design: Design) -> None:
        self.beliefs, self.desk, self.names = beliefs, beliefs.desk, beliefs.names
        per_credit = design.tuning.per_credit * _THRIFT[self.desk.track]
        self.design = replace(design, tuning=replace(design.tuning, per_credit=per_credit))
        self.dossiers, brief = beliefs.dossiers, beliefs.desk.brief
        self.workflow = self.desk.attempt("retrieve_workflow")
        self._taken: set[tuple[str, int]] = set()
        later = len(brief["outline"]) - brief["position"] - 1
        spare = brief["left"]["cost"] - PROTOCOL_2.budgets["low"].cost
        self._reserve = float(np.clip(spare, 0, later * _FOR_A_LATER_TASK))

    def run(self) -> None:
        if self.design.health:
            self.beliefs.recall()
            self.beliefs.read_bulletins()
        while True:
            planner, ranked, hypothesis = self.decide()
            if not ranked or (ranked[0][1].score <= 0 and self.position().held):
                break
            action, chosen = ranked[0]
            self._note(
                f"{_VERBS[action.kind]} {chosen.source}. {hypothesis}".strip(), planner, ranked, chosen=True
            )
            self._take(action)
        self._finish(planner, ranked)

    def price(self, name: str) -> float:
        listed = self.desk.sources[name]
        return 0.0 if listed["bought"] else float(listed["price"])

    def position(self) -> Position:
        return Position(
            held=tuple(
                n for n, dossier in enumerate(self.dossiers.values()) if dossier.signs and dossier.usable
            ),
            credits=self.desk.episode.brief()["left"]["cost"] - self._reserve,
            observed=any(kind in ("observe", "verify") for kind, _ in self._taken),
            verified=frozenset(source for kind, source in self._taken if kind == "verify"),
        )

    def market(self, offered: list[str]) -> Market:
        desk, health = self.desk, self.design.health
        # A memory of the models' errors corrects them without the observations.
        remembers = desk.recalls_errors and any(desk.remembered(name).get("errors") for name in self.names)
        tools = _WITH_A_SOURCE[desk.track, health]
        return Market(
            track=desk.track,
            prices={self.names.index(name): self.price(name) + tools for name in offered},
            remedies=answering.remedies(desk),
            expected=self.beliefs.worths,
            alarms=cache(lambda source, verified: self.beliefs.alarm_rates(source, verified) * health),
            observations=self.price(desk.observer) if desk.observer and not remembers else None,
            verification=_TO_VERIFY[desk.track] * health,
            expert=PROTOCOL_2.tool_prices["ask_expert"].cost if health else None,
        )

    def due(self) -> dict[str, str]:
        """The sources that the workflow calls for, each with its step."""
        return due_steps(self.workflow, self.dossiers) if self.workflow else {}

    def _offered(self) -> tuple[list[str], str]:
        """The sources to consider, and the proposer's hypothesis."""
        unbought = [name for name, dossier in self.dossiers.items() if not dossier.signs]
        if self.design.purchases:
            return [name for name in self.design.purchases(self) if name in unbought], ""
        if not unbought:
            return [], ""
        proposal = self.design.proposer(self.desk, self.dossiers, unbought)
        return [name for name in unbought if name in (*proposal.sources, *self.due())], proposal.hypothesis

    def decide(self) -> tuple[Planner, Ranked, str]:
        """The actions come best first."""
        design, at, (offered, hypothesis) = self.design, self.position(), self._offered()
        planner = Planner(self.market(offered), self.beliefs.accounts, design.tuning)
        possible = planner.actions(at, planner.accounts.chances, every=True)
        actions = [action for action in possible if action[:2] not in self._taken]
        ruled = [one for one in actions if one.kind == "verify" and design.always_verifies]
        ruled += [one for one in actions if one.kind == "acquire" and design.purchases]
        if ruled:
            first = Candidate(ruled[0].kind, self.names[ruled[0].source], 0, 0, 0, ruled[0].cost, 1)
            return planner, [(ruled[0], first)], "Its rule calls for it."
        ranked = [(action, self._candidate(planner, action, at)) for action in actions]
        return planner, sorted(ranked, key=lambda pair: -pair[1].score), hypothesis

    def _candidate(self, planner: Planner, action: Action, at: Position) -> Candidate:
        tuning, chances = self.design.tuning, planner.accounts.chances
        net = planner.worth_of(action, at, chances, tuning.depth)
        net = net - planner.worth_of_stopping(at, chances) if at.held else net
        score = low = float(net.mean() - tuning.caution * net.std())
        name, risk = self.desk.observer or "", 0.0
        if action.kind != "observe":
            name, risk = self.names[action.source], 1 - planner.accounts.of_source(action.source)[SOUND]
        if action.kind == "acquire":
            score += tuning.workflow_weight * log(_OFF_WORKFLOW) * (name not in self.due())
        price = tuning.per_credit * action.cost
        figures = (float(net.mean()) + price, low + price, risk, action.cost, score)
        value, low, risk, cost, score = (round(float(figure), 6) for figure in figures)
        return Candidate(action.kind, name, value, low, risk, cost, score)

    def _take(self, action: Action) -> None:
        desk, name = self.desk, self.names[action.source]
        self._taken.add(action[:2])
        if action.kind == "observe":
            desk.observations()
        elif action.kind == "ask_expert":
            reply = desk.attempt("ask_expert", topic="source_health", subject=name)
            if reply and reply["answer"] != "cannot_judge":
                sure = min(max(reply["confidence"] or 0.8, 0.5), 0.99)
                odds = sure / (1 - sure)
                self.beliefs.suspect(action.source, odds if reply["answer"] == "faulty" else 1 / odds)
        else:
            (desk.inspect if action.kind == "acquire" else desk.verify)(name, self.dossiers[name])
            if self.design.health:
                self.beliefs.weigh_signs(action.source)

    def _finish(self, planner: Planner, ranked: Ranked) -> None:
        desk = self.desk
        why = "No action is worth its price" if ranked else "Nothing more is both proposed and affordable"
        for name, belief in self.beliefs.faulty().items():
            if self.design.health and self.dossiers[name].signs:
                chance = self.beliefs.fit.calibration.estimate(belief).mean
                status = "suspect" if chance > 0.5 else "healthy"
                desk.attempt("report_health", source=name, status=status, probability_faulty=chance)
        best = planner.best_answer(self.position(), planner.accounts.chances)
        hopeless = best and best.worth.mean() < 0 and planner.accounts.any_wrong(best.sources) > _LIKELY_WRONG
        if not best or (hopeless and not desk.chained):
            self._note(f"{why}, and no answer is expected to beat the floor. Abstain.", planner, ranked)
            desk.abstain("No source that it could buy is expected to beat the floor.")
            return
        sources = [self.names[source] for source in best.sources]
        self._record_deviations(sources)
        remedy = "" if best.remedy == answering.Remedy() else f", {best.remedy}"
        self._note(f"{why}. Answer from {', '.join(sources)}{remedy}.", planner, ranked)
        desk.confidence = round(self.beliefs.chance_of_gain(best.sources, best.remedy), 3)
        answering.answer(desk, sources, best.remedy)

    def _record_deviations(self, used: list[str]) -> None:
        if not self.workflow:
            return
        evidence, due = [found["artifact"] for found in self.desk.evidence.values() if found][:20], self.due()
        workflow = f"{self.workflow['name']} v{self.workflow['version']}"
        for name, dossier in self.dossiers.items():
            if name in used and name not in due:
                step, reason = "answer", f"Used {name}: its expected gain is above its price."
            elif name in due and name not in used and dossier.signs and dossier.usable:
                step, reason = due[name], f"Left out {name}: the answer is expected to be better without it."
            else:
                continue
            self.desk.attempt(
                "note_deviation", workflow=workflow, step=step, reason=reason, evidence=evidence
            )

    def _note(self, text: str, planner: Planner, ranked: Ranked, chosen: bool = False) -> None:
        beliefs, accounts = self.beliefs, planner.accounts
        best = planner.best_answer(self.position(), accounts.chances)
        used = list(best.sources) if best else []
        health = {
            name: {
                "any": beliefs.fit.calibration.estimate(belief).model_dump(),
                "likeliest": STATES[1 + int(np.argmax(accounts.of_source(n)[1:]))],
                "inspected": bool(self.dossiers[name].signs),
            }
            for n, (name, belief) in enumerate(beliefs.faulty().items())
        }
        details = {
            "controller": NOTE_FORMAT,
            "health": health if self.design.health else {},
            "candidates": [] if self.design.purchases else [asdict(one) for _, one in ranked],
            "chosen": chosen,
            "answer_from": [self.names[source] for source in used],
            "value": round(float(best.worth.mean()), 4) if best else 0.0,
            "value_margin": round(beliefs.known.margin * beliefs.stake, 4),
            "risk": round(accounts.any_wrong(used), 4),
        }
        self.desk.attempt("note_belief", text=text[:2000], details=details)
