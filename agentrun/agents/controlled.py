"""The reference agent, its ablations, and the baselines that differ from it in how they choose sources."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from agentrun.agents.bayesian import with_successor
from agentrun.agents.informed import INFORMED
from agentrun.agents.registry import AgentOptions, AgentSpec, Answer
from agentrun.controller import specialists
from agentrun.controller.meta import Design, MetaController
from agentrun.controller.proposers import by_model, by_rules, due_steps
from agentrun.controller.selector import Tuning
from agentrun.controller.specialists import LEARNED_TRACKS, Desk
from agentrun.episode.interface import EpisodeInterface

Chooser = Callable[[Desk, dict[str, Any]], list[str]]


def controlled(name: str, description: str, *needs: str, **parts: Any) -> AgentSpec:
    def make(options: AgentOptions) -> Answer:
        given = options.resources
        design = Design(
            proposer=by_model(given["model"]) if "model" in given else by_rules,
            source_prior=given.get("source_prior"),
            known_faulty=given["faulty_sources"] if "faulty_sources" in needs else None,
            **parts,
        )
        design = replace(design, protocol=given.get("protocol", design.protocol))
        return lambda episode: MetaController(episode, given["fit"], design).run()

    proposes = ("proposer",) if parts.get("acquisition") != "routine" else ()
    return AgentSpec(name, description, make, needs=("fit", *proposes, *needs))


def choosing(name: str, choose: Chooser, *needs: str, screened: bool = False) -> AgentSpec:
    """Chooses once on T1 and T2, and follows the routine elsewhere."""

    def answer(episode: EpisodeInterface, given: dict[str, Any]) -> None:
        desk = Desk(episode, screened=screened)
        learned = desk.task["track"] in LEARNED_TRACKS
        desk.play.answer(desk, choose(desk, given) if learned else desk.play.routine(desk))

    description = inspect.getdoc(choose) or ""
    return AgentSpec(name, description, lambda options: lambda e: answer(e, options.resources), needs=needs)


def by_workflow(desk: Desk, given: dict[str, Any]) -> list[str]:
    """Follows the retrieved workflow, with its checks and branches, and never leaves it."""
    workflow, dossiers = desk.call("retrieve_workflow"), desk.dossiers()
    while waiting := [source for source in due_steps(workflow, dossiers) if not dossiers[source].signs]:
        specialists.inspect(desk, waiting[0], dossiers[waiting[0]])
    return [source for source in due_steps(workflow, dossiers) if dossiers[source].usable]


def _weighed(desk: Desk, sources: list[str]) -> list[str]:
    dossiers = desk.dossiers()
    for source in sources:
        specialists.inspect(desk, source, dossiers[source])
        if desk.verifier and dossiers[source].usable and len(sources) > 1:
            specialists.verify(desk, source, dossiers[source])
    return [source for source in sources if dossiers[source].usable]


def _affordable(desk: Desk, sources: list[str]) -> list[str]:
    kept, left = [], desk.brief["left"]["cost"] - 1.5
    for source in sources:
        if (price := 0 if desk.sources[source]["bought"] else desk.sources[source]["price"] + 0.5) <= max(
            left, 0
        ):
            kept.append(source)
            left -= price
    return kept


def by_pipeline(desk: Desk, given: dict[str, Any]) -> list[str]:
    """Runs the specialists in a fixed order on the routine sources: quality checks, arbitration, then the answer."""
    return _weighed(desk, _affordable(desk, desk.play.routine(desk)))


def cheapest(desk: Desk, given: dict[str, Any]) -> list[str]:
    """Buys only the cheapest source that bears on the task."""
    return sorted(desk.play.relevant(desk), key=lambda source: desk.sources[source]["price"])[:1]


def best_static(desk: Desk, given: dict[str, Any]) -> list[str]:
    """Buys only a source of the kind that did best on this contract in training."""
    skill = given["fit"].static_skill.get(desk.task["contract"], {})
    return sorted(desk.play.relevant(desk), key=lambda s: -skill.get(desk.sources[s]["kind"], -9))[:1]


def static_fusion(desk: Desk, given: dict[str, Any]) -> list[str]:
    """Buys the kinds of source that paid best together in training, and weighs models by their verified skill."""
    skill, relevant = given["fit"].static_skill.get(desk.task["contract"], {}), desk.play.relevant(desk)
    listed = {desk.sources[source]["kind"] for source in relevant}
    possible = [kinds for kinds in skill if listed.issuperset(kinds.split("+"))]

    def net(kinds: str) -> float:
        prices = (desk.sources[s]["price"] for s in relevant if desk.sources[s]["kind"] in kinds.split("+"))
        return float(skill[kinds] - Tuning().per_credit * sum(prices))

    best = max(possible, key=net).split("+") if possible else listed
    return _weighed(desk, _affordable(desk, [s for s in relevant if desk.sources[s]["kind"] in best]))


def by_prompt(desk: Desk, given: dict[str, Any]) -> list[str]:
    """A language model picks each next source, seeing the checks so far, with no learned value."""
    dossiers, propose = desk.dossiers(), by_model(given["model"])
    while offered := [s for s in dossiers if not dossiers[s].signs and _affordable(desk, [s])]:
        if not (wanted := propose(desk, dossiers, offered).sources):
            break
        specialists.inspect(desk, wanted[0], dossiers[wanted[0]])
    return [source for source, dossier in dossiers.items() if dossier.signs and dossier.usable]


def by_hindsight(desk: Desk, given: dict[str, Any]) -> list[str]:
    """Oracle: uses the set of sources that turns out best."""
    sources, desk.errors = given["best_subset"](desk.brief["position"])
    return list(sources)


_OF_PROTOCOL_1 = [
    controlled("reliability-aware", "Buys, checks and drops evidence by its learned health, value and risk."),
    # On dev, a lower bound made it do worse.
    controlled(
        "value-without-health",
        "Buys by learned value, and checks nothing.",
        health=False,
        tuning=Tuning(caution=0),
    ),
    controlled(
        "health-without-acquisition", "Buys the routine sources, and drops by health.", acquisition="routine"
    ),
    replace(
        controlled(
            "oracle-health", "Oracle: the controller, told which sources are faulty.", "faulty_sources"
        ),
        successor=INFORMED,
    ),
    controlled("ablation-greedy", "The controller without look-ahead.", tuning=Tuning(depth=1)),
    controlled(
        "ablation-point-estimate", "The controller without its lower bound.", tuning=Tuning(caution=0)
    ),
    controlled(
        "ablation-no-workflow", "The controller without the workflow prior.", tuning=Tuning(workflow_weight=0)
    ),
    choosing("workflow-only", by_workflow, screened=True),
    choosing("specialist-pipeline", by_pipeline, screened=True),
    choosing("cheapest-source", cheapest),
    choosing("best-static-source", best_static, "fit"),
    choosing("static-fusion", static_fusion, "fit"),
    choosing("prompt-selection", by_prompt, "model", screened=True),
    choosing("oracle-subset", by_hindsight, "best_subset", screened=True),
]
AGENTS = [with_successor(spec) for spec in _OF_PROTOCOL_1]
