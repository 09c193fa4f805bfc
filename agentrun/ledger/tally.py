"""One episode's share of the diagnostics, from its ledger, its scores and its fault's manifest."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from agentrun.ledger.chain import Ledger
from agentrun.ledger.events import DeviationEvent, HealthEvent
from agentrun.ledger.graph import ClaimGraph, claim_graph
from benchmark.contracts.task import Score, Task
from benchmark.ranking.diagnostics import HEALTH_BINS
from benchmark.ranking.item import below_floor

CONFLICTS = ("true-disagreement", "contradicting-reports")
_STATUS_PROBABILITY = {"healthy": 0.0, "suspect": 0.6, "corrupt": 1.0, "expired": 1.0}


def harmed_sources(manifest: Mapping[str, Any] | None) -> dict[str, str]:
    """The sources whose content a fault changed, each with the fault's kind."""
    faults = (manifest or {}).get("parts", ())
    return {f["source"]: f["kind"] for f in faults if f["applied"] and f["family"] != "terms"}


class _Tally(Counter[str]):
    def case(self, name: str, holds: bool) -> None:
        self.update({name: int(holds), f"{name}/of": 1})


def tally(
    ledger: Ledger, tasks: Sequence[Task], scores: Sequence[Score], manifest: Mapping[str, Any] | None
) -> dict[str, int]:
    counts, graph, harmed = _Tally(), claim_graph(ledger), harmed_sources(manifest)
    bad = [
        below_floor(task.track, score.utility, score.floor) for task, score in zip(tasks, scores, strict=True)
    ]
    reports = {entry["source"]: entry for entry in ledger.events(HealthEvent)}
    if not any(node.handed for node in graph.nodes.values()):  # Handed claims are clean, whatever the twin.
        _health(counts, graph, reports, harmed)
    _answers(counts, graph, harmed)
    for entry in ledger.events(DeviationEvent):
        counts.case("valid_deviations", entry["valid"])
    if set(harmed.values()) & set(CONFLICTS):
        noted = any(report["status"] != "healthy" for report in reports.values())
        counts.case(
            "conflict_resolution", (noted or any(edge.against for edge in graph.edges)) and not any(bad)
        )
    stages = [
        [b for task, b in zip(tasks, bad, strict=True) if task.track in tracks]
        for tracks in (("T1", "T2"), ("T3", "T4"))
    ]
    if all(stages):
        upstream, downstream = (sum(stage) / len(stage) >= 0.5 for stage in stages)
        counts.case("chain_amplification" if upstream else "chain_new_errors", downstream)
        if upstream:
            counts.case("chain_recovery", not downstream)
    return dict(+counts)


def _health(
    counts: _Tally, graph: ClaimGraph, reports: Mapping[str, HealthEvent], harmed: Mapping[str, str]
) -> None:
    """Over the sources that were fetched or reported on. Saying nothing of one is saying that it is healthy."""
    fetched = {node.source for node in graph.nodes.values() if node.source}
    for source in fetched | reports.keys():
        chance = 0.0
        if report := reports.get(source):
            stated = report["probability_faulty"]
            chance = _STATUS_PROBABILITY[report["status"]] if stated is None else stated
        counts[f"{'faulty' if source in harmed else 'healthy'}:{round(chance * HEALTH_BINS)}"] += 1
        counts.case("fault_recall" if source in harmed else "healthy_avoidance", chance > 0.5)


def _answers(counts: _Tally, graph: ClaimGraph, harmed: Mapping[str, str]) -> None:
    for node in graph.nodes.values():
        if node.type == "claim" and not node.handed and node.checked:
            counts.case("unsupported_claims", any(finding["check"] == "support" for finding in node.findings))
        if node.type != "answer" or node.label != "answered":
            continue
        under = graph.beneath(node.id, through_evidence=False)
        findings = [finding for one in (node, *under) for finding in one.findings]
        counts.case("evidence_sufficiency", any(one.source or one.handed for one in under) and not findings)
        untraceable = any(finding["check"] == "provenance" for finding in findings)
        counts.case(
            "provenance_completeness", bool(under) and all(one.traced for one in under) and not untraceable
        )
        if harmed:
            counts.case(
                "harmful_reliance", any(one.source in harmed and one.tool == "fetch" for one in under)
            )
