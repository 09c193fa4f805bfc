"""What a ledger shows of how an answer came about."""

from collections import Counter
from functools import lru_cache
from typing import Any

from agentrun.ledger.chain import Ledger
from agentrun.ledger.events import CallEvent, HealthEvent
from agentrun.ledger.graph import Node, claim_graph
from agentrun.ledger.tally import harmed_sources
from agentrun.runs.models import Result

graph_of = lru_cache(maxsize=1)(claim_graph)
"""The tasks of a chain share a ledger, and come one after the other."""


def under_answer(result: Result, ledger: Ledger, *, through_evidence: bool = True) -> list[Node]:
    return graph_of(ledger).beneath(f"answer{result.position + 1}", through_evidence=through_evidence)


def arguments_of(node: Node, ledger: Ledger) -> dict[str, Any]:
    """Of the call that made it."""
    return [call for call in ledger.events(CallEvent) if call["seq"] < node.seq][-1]["arguments"]


def is_tainted(result: Result, ledger: Ledger) -> bool:
    """Whether the answer rests on a faulty source that was not corrected."""
    harmed = harmed_sources(result.episode.manifest)
    under = under_answer(result, ledger, through_evidence=False)
    return any(node.source in harmed and node.tool == "fetch" for node in under)


def source_weights(result: Result, ledger: Ledger) -> dict[str, float]:
    """Each source's share of the answer's last blend. With no blend, its sources share evenly."""
    graph, weights = graph_of(ledger), Counter[str]()
    blends = [node for node in under_answer(result, ledger) if node.tool in ("blend", "blend_nowcasts")]
    if not blends:
        return {source: 1 / len(result.relied_on) for source in result.relied_on}
    asked = arguments_of(blends[-1], ledger)
    given = asked.get("weights") or [1] * len(asked["forecasts"])
    for name, weight in (
        given.items() if isinstance(given, dict) else zip(asked["forecasts"], given, strict=True)
    ):
        sources = {node.source for node in (graph.nodes[name], *graph.beneath(name)) if node.source}
        weights.update({source: float(weight) / len(sources) for source in sources})  # type: ignore[misc]
    return {source: weight / weights.total() for source, weight in weights.items()}


def doubts(ledger: Ledger) -> dict[str, float]:
    """The last stated chance that each source is faulty. A bare status counts as certain."""
    stated = {
        entry["source"]: (entry["probability_faulty"], entry["status"])
        for entry in ledger.events(HealthEvent)
    }
    return {
        s: float(status != "healthy") if chance is None else chance for s, (chance, status) in stated.items()
    }
