"""The Meta-Controller: it alone holds the beliefs and the budget, and stops, abstains or escalates."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Literal

from agentrun.agents.hand import Hand
from agentrun.controller import recollection, specialists
from agentrun.controller.features import TARGETS, State, health_features, task_features
from agentrun.controller.fit import Fit
from agentrun.controller.proposers import Proposer, by_rules, due_steps
from agentrun.controller.selector import Candidate, Offer, Selector, Tuning, told
from agentrun.controller.specialists import Desk, Dossier
from agentrun.episode.interface import EpisodeInterface, Json
from benchmark.contracts.protocol import Protocol

SourcePrior = Callable[[Hand, str], float | None]
"""The chance that a source is faulty before it is inspected, such as a memory has it; None if it has no view."""
NOTE_FORMAT = 1
_OFF_WORKFLOW = 0.25
_WITH_A_SOURCE = {("T1", True): 0.75, ("T1", False): 0.55, ("T2", True): 0.75, ("T2", False): 0.3}
"""Credits for the tools that come with buying a source, by track and by whether it is checked."""
_SECONDS_WITH_A_SOURCE = 10
_TO_FINISH = Offer(cost=0.6, latency=15)


@dataclass(frozen=True)
class Design:
    """The reference agent by default; a baseline or an ablation changes one part."""

    health: bool = True
    acquisition: Literal["value", "routine"] = "value"
    tuning: Tuning = field(default_factory=Tuning)
    proposer: Proposer = by_rules
    source_prior: SourcePrior | None = None
    known_faulty: frozenset[str] | None = None
    """An oracle's knowledge."""
    protocol: Protocol = field(default_factory=Protocol)


class MetaController:
    """For one task."""

    def __init__(self, episode: EpisodeInterface, fit: Fit, design: Design) -> None:
        self.desk, self.fit, self.design = Desk(episode, screened=design.health), fit, design
        self.held: list[str] = []
        self.consulted: set[str] = set()
        self.stations: Dossier | None = None
        self.beliefs: dict[str, Mapping[str, float]] = {}

    def run(self) -> None:
        desk = self.desk
        if desk.task["track"] not in self.fit.valuations:
            # Impact and decision, and communication, work from claims and have no sources to choose among.
            desk.play.answer(desk, desk.play.routine(desk))
            return
        self.task, self.dossiers = task_features(desk), desk.dossiers()
        self.workflow = desk.attempt("retrieve_workflow")
        for source in self.dossiers:
            if (chance := self._foreknown(source)) is not None:
                self.beliefs[source] = {"any": chance}
        while True:
            selector, candidates, hypothesis = self.decide()
            if not candidates or candidates[0].score <= 0:
                break
            chosen = candidates[0]
            verb = "Buy" if chosen.action == "acquire" else "Ask an expert about"
            self._note(f"{verb} {chosen.source}. {hypothesis}".strip(), selector, candidates, chosen=True)
            (self._acquire if chosen.action == "acquire" else self._consult)(chosen.source)
        self._finish(selector, candidates)

    def _foreknown(self, source: str) -> float | None:
        if self.design.known_faulty is not None:
            return float(source in self.design.known_faulty)
        if self.design.source_prior:
            return self.design.source_prior(self.desk, source)
        return (
            recollection.fault_prior(self.desk, source, self.fit.fault_rate) if self.design.health else None
        )

    def _due(self) -> dict[str, str]:
        return due_steps(self.workflow, self.dossiers) if self.workflow else {}

    def _spare(self) -> tuple[float, float]:
        """Credits and seconds, less what this task's answer and a chain's later tasks need."""
        brief = self.desk.episode.brief()
        tasks, left = len(brief["outline"]) - brief["position"], brief["left"]
        stations = self.desk.sources.get(self.desk.verifier or "")
        owed = stations["price"] if stations and not stations["bought"] else 0
        return left["cost"] - owed - tasks * _TO_FINISH.cost, left[
            "latency_seconds"
        ] - tasks * _TO_FINISH.latency

    def _offer(self, source: str, due: Mapping[str, str]) -> Offer:
        listed, prior = self.desk.sources[source], 1.0 if source in due else _OFF_WORKFLOW
        if listed["bought"]:
            return Offer(0, 0, prior)
        tools = _WITH_A_SOURCE[self.desk.task["track"], self.design.health]
        return Offer(listed["price"] + tools, listed["latency_seconds"] + _SECONDS_WITH_A_SOURCE, prior)

    def decide(self) -> tuple[Selector, list[Candidate], str]:
        """The candidates come best first."""
        desk, design, due = self.desk, self.design, self._due()
        stations = self.beliefs.get(desk.verifier or "", {}).get("any")
        if stations is None and desk.errors and desk.recalls_errors:
            stations = (
                0.0  # The errors came from memory, so no fault of today's stations bears on the answer.
            )
        state = State(self.task, self.dossiers, design.health, self.beliefs, stations)
        usable = [source for source in self.held if self.dossiers[source].usable]
        selector = Selector(self.fit, design.tuning, state, usable, must_answer=desk.chained)
        offered = [source for source in self.dossiers if source not in self.held]
        credits, seconds = (max(spare, 0) for spare in self._spare())
        self.by_value = design.acquisition == "value" and selector.valuation.knows(
            d.kind for d in self.dossiers.values()
        )
        if not self.by_value:
            offers = {s: self._offer(s, due) for s in desk.play.routine(desk) if s in offered}
            listed = [
                Candidate("acquire", s, 0, 0, 0, o.cost, 1) for s, o in offers.items() if o.cost <= credits
            ]
            unknown = "Training had no such set of sources. " * (design.acquisition == "value")
            return selector, listed, f"{unknown}The routine calls for it."
        proposal = design.proposer(desk, self.dossiers, offered) if offered else None
        suggested = [s for s in offered if proposal and (s in proposal.sources or s in due)]
        candidates = selector.purchases({s: self._offer(s, due) for s in suggested}, credits, seconds)
        price = design.protocol.tool_prices["ask_expert"]
        if design.health and price.cost <= credits and price.latency_seconds <= seconds:
            doubtful = [s for s in usable if s not in self.consulted and 0.2 < self.beliefs[s]["any"] < 0.8]
            candidates += [
                selector.consultation(s, Offer(price.cost, price.latency_seconds)) for s in doubtful
            ]
        return selector, sorted(candidates, key=lambda c: -c.score), proposal.hypothesis if proposal else ""

    def _acquire(self, source: str) -> None:
        desk, dossier = self.desk, self.dossiers[source]
        self.held.append(source)
        specialists.inspect(desk, source, dossier)
        if desk.brief["mode"] != "chain":
            specialists.preview(desk, source, dossier)
        # A chain's allowance for each task does not stretch to more than the quality check.
        unverified = dossier.usable and not (
            desk.verifier and recollection.recall_errors(desk, source, dossier)
        )
        if desk.verifier and unverified and desk.brief["mode"] != "chain":
            specialists.verify(desk, source, dossier)
            desk.sources[desk.verifier]["bought"] = True
            if self.design.health:
                specialists.compare_with_stations(desk, source, desk.verifier, dossier)
                if self.stations is None:
                    self.stations = specialists.inspect_stations(desk, desk.verifier)
                    self._believe(desk.verifier, self.stations)
        if self.design.health:
            self._believe(source, dossier)

    def _believe(self, source: str, dossier: Dossier) -> None:
        row = [health_features(self.task, dossier)]
        belief = {target: float(self.fit.health[target].members(row).mean()) for target in TARGETS}
        if (prior := self._foreknown(source)) is not None:
            # Bayes' rule, with the training set's prior taken out.
            rate = self.fit.fault_rate
            faulty, sound = belief["any"] * prior / rate, (1 - belief["any"]) * (1 - prior) / (1 - rate)
            belief = told(belief, faulty / (faulty + sound))
        self.beliefs[source] = belief

    def _consult(self, source: str) -> None:
        self.consulted.add(source)
        reply = self.desk.attempt("ask_expert", topic="source_health", subject=source)
        if reply and reply["answer"] != "cannot_judge":
            sure, chance = min(reply["confidence"] or 0.8, 0.99), self.beliefs[source]["any"]
            likely = sure if reply["answer"] == "faulty" else 1 - sure
            after = chance * likely / max(chance * likely + (1 - chance) * (1 - likely), 1e-9)
            self.beliefs[source] = told(self.beliefs[source], after)

    def _finish(self, selector: Selector, candidates: list[Candidate]) -> None:
        desk, best = self.desk, selector.best
        why = (
            "No action has a positive conservative value"
            if candidates
            else "No further source is both proposed and affordable"
        )
        for source, belief in self.beliefs.items():
            if source in self.held or (source == desk.verifier and self.stations):
                chance = round(belief["any"], 4)
                status = "suspect" if chance > 0.5 else "healthy"
                desk.attempt("report_health", source=source, status=status, probability_faulty=chance)
        self._record_deviations(best)
        risk, limit = (
            float(selector.risks[best].mean()),
            self.design.protocol.violation_limits[desk.task["track"]],
        )
        if not best:
            self._note(f"{why}, and no answer is expected to beat the floor. Abstain.", selector, candidates)
            desk.abstain("No answer is expected to beat the floor by more than its evidence costs.")
        elif self.design.health and self.fit.risk.clearly_over(risk, limit):
            reason = f"The risk of a critical error is {risk:.1%}, and the limit {limit:.1%}."
            self._note(f"{why}. {reason} Escalate.", selector, candidates)
            desk.call("escalate", reason=reason)
        else:
            sources = [source for source in self.dossiers if source in best]
            self._note(f"{why}. Answer from {', '.join(sources)}.", selector, candidates)
            desk.confidence = round(float(self.fit.gains.members([selector.state.features(best)]).mean()), 3)
            desk.play.answer(desk, sources)

    def _record_deviations(self, best: frozenset[str]) -> None:
        """Buying nothing is the workflow's own stop rule."""
        evidence = [found["artifact"] for found in self.desk.evidence.values() if found][:20]
        due = self._due()
        for source in self.dossiers if evidence and self.workflow else ():
            if source in best and source not in due:
                step, reason = "answer", f"Used {source} too: its expected gain is above its price."
            elif source in due and source not in best and self.dossiers[source].usable:
                cause = (
                    "the answer is expected to be better without it"
                    if source in self.held
                    else "not worth its price"
                )
                step, reason = due[source], f"Left out {source}: {cause}."
            else:
                continue
            assert self.workflow
            name = f"{self.workflow['name']} v{self.workflow['version']}"
            self.desk.attempt("note_deviation", workflow=name, step=step, reason=reason, evidence=evidence)

    def _note(self, text: str, selector: Selector, candidates: list[Candidate], chosen: bool = False) -> None:
        health: Json = {
            source: {target: self.fit.health[target].estimate(p).model_dump() for target, p in belief.items()}
            for source, belief in self.beliefs.items()
        }
        details = {
            "controller": NOTE_FORMAT,
            "health": health,
            "candidates": [asdict(c) for c in candidates] if self.by_value else [],
            "chosen": chosen,
            "answer_from": sorted(selector.best),
            "value": round(float(selector.values[selector.best].mean()), 4),
            "value_margin": selector.valuation.margin,
            "risk": round(float(selector.risks[selector.best].mean()), 4),
        }
        self.desk.attempt("note_belief", text=text[:2000], details=details)
