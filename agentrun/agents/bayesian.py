"""What plays in the names of the controller and its baselines under protocol 2."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from agentrun.agents.hand import Hand
from agentrun.agents.plays import play_for
from agentrun.agents.plays.decision import AmendedExpense
from agentrun.agents.plays.gauges import MedianOfGauges
from agentrun.agents.plays.wording import FollowSteps
from agentrun.agents.registry import SHIPPED_FIT, AgentOptions, AgentSpec, Answer
from agentrun.controller.bayes import rules
from agentrun.controller.bayes.beliefs import Beliefs, sources_of
from agentrun.controller.bayes.checks import Inspector
from agentrun.controller.bayes.deciding import HedgedExpense
from agentrun.controller.bayes.fit import BayesFit, shipped_fit
from agentrun.controller.bayes.meta import TUNING, Design, MetaController
from agentrun.controller.proposers import by_model
from agentrun.controller.reading.questions import read_question
from agentrun.episode.interface import EpisodeInterface

_DESIGNS: dict[str, dict[str, Any]] = {
    "reliability-aware": {},
    "value-without-health": {"health": False},
    "health-without-acquisition": {"purchases": rules.routine},
    "ablation-greedy": {"tuning": replace(TUNING, depth=1)},
    "ablation-point-estimate": {"tuning": replace(TUNING, caution=0)},
    "ablation-no-workflow": {"tuning": replace(TUNING, workflow_weight=0)},
    "workflow-only": {"purchases": rules.by_workflow},
    "specialist-pipeline": {"purchases": rules.routine, "always_verifies": True},
    "cheapest-source": {"purchases": rules.cheapest},
    "best-static-source": {"purchases": rules.best_static},
    "static-fusion": {"purchases": rules.static_fusion},
    "prompt-selection": {"purchases": rules.by_prompt},
}


def answer_task(episode: EpisodeInterface, fit: BayesFit, design: Design) -> None:
    """The Meta-Controller answers where sources stand in for each other. Elsewhere only `design.health` matters."""
    play = play_for(hand := Hand(episode))
    if play.sifts and hand.task["track"] in fit.tracks:
        if sources_of(desk := Inspector(episode, checks=design.health)):
            MetaController(Beliefs(desk, fit), design).run()
            return
    elif isinstance(play, FollowSteps):
        now = datetime.fromisoformat(hand.task["decision_time"])
        play = replace(play, steps=read_question(hand.task["question"], now))
    elif isinstance(play, AmendedExpense) and design.health:
        play = HedgedExpense()
    with_record = isinstance(play, MedianOfGauges) and design.health
    play.answer(hand, play.relevant(hand) if with_record else play.routine(hand))


def bayesian(name: str, description: str, **parts: Any) -> AgentSpec:
    """A variant of the controller, from the fields of its `Design`."""

    def make(options: AgentOptions) -> Answer:
        given, design = options.resources, Design(**parts)
        design = replace(design, proposer=by_model(given["model"])) if "model" in given else design
        return lambda episode: answer_task(episode, given.get("fit") or shipped_fit(), design)

    rule = parts.get("purchases")
    model = ("model",) if rule is rules.by_prompt else () if rule else ("proposer",)
    return AgentSpec(name, description, make, needs=(SHIPPED_FIT, *model))


def with_successor(spec: AgentSpec) -> AgentSpec:
    if spec.name not in _DESIGNS:
        return spec
    return replace(spec, successor=bayesian(spec.name, spec.description, **_DESIGNS[spec.name]))
