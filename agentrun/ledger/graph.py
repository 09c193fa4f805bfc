"""The claim graph, read from a ledger and nothing else."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from agentrun.ledger.chain import Ledger
from agentrun.ledger.events import ClaimEvent, ListedFinding, VerdictEvent


@dataclass
class Node:
    id: str
    type: Literal["evidence", "product", "claim", "answer"]
    label: str
    seq: int
    """Of the entry that made it."""
    task: int
    details: dict[str, Any] = field(default_factory=dict)
    """An artifact's summary, a claim's fields, or an answer."""
    tool: str = ""
    source: str = ""
    traced: bool = True
    handed: bool = False
    checked: bool = False
    findings: list[ListedFinding] = field(default_factory=list)

    @property
    def state(self) -> str:
        if self.findings:
            return "violation" if any(finding["violation"] for finding in self.findings) else "doubted"
        return "verified" if self.checked or self.handed else "unchecked"


class Edge(NamedTuple):
    origin: str
    target: str
    against: bool = False


@dataclass
class ClaimGraph:
    nodes: dict[str, Node] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)

    def link(self, origins: Any, target: str, *, against: bool = False) -> None:
        self.edges += [
            Edge(origin, target, against) for origin in dict.fromkeys(origins) if origin in self.nodes
        ]

    def beneath(self, name: str, *, through_evidence: bool = True) -> list[Node]:
        """All that a node rests on. Without `through_evidence`, corrected evidence hides what it corrects."""
        found: dict[str, Node] = {}
        waiting = [name]
        while waiting:
            target = waiting.pop()
            for edge in self.edges:
                if edge.target == target and not edge.against and edge.origin not in found:
                    found[edge.origin] = node = self.nodes[edge.origin]
                    if through_evidence or node.type != "evidence":
                        waiting.append(edge.origin)
        return sorted(found.values(), key=lambda node: node.seq)


def claim_graph(ledger: Ledger) -> ClaimGraph:
    graph, task, arguments = ClaimGraph(), 0, {}
    for entry in (stored.event for stored in ledger.entries):
        match entry["type"]:
            case "task":
                task = entry["position"]
            case "call":
                arguments = entry["arguments"]
            case "artifact":
                kind: Any = "evidence" if entry["kind"] == "evidence" else "product"
                node = Node(
                    entry["id"],
                    kind,
                    entry["tool"],
                    entry["seq"],
                    task,
                    tool=entry["tool"],
                    traced=entry["traced"],
                )
                graph.nodes[node.id] = node
                graph.link(entry["inputs"], node.id)
            case "result":
                _describe(graph, entry.get("value", {}))
            case "claim":
                _add_claim(graph, entry, task)
            case "verdict":
                _add_verdict(graph, entry, arguments)
            case "stop":
                name = f"answer{task + 1}"
                graph.nodes.setdefault(name, Node(name, "answer", "", entry["seq"], task)).label = entry[
                    "outcome"
                ]
    return graph


def _describe(graph: ClaimGraph, value: dict[str, Any]) -> None:
    node = graph.nodes.get(str(value.get("artifact")))
    if node and not node.details:
        node.details = value
        if node.type == "evidence":
            node.source = value["source"]
            node.label = _evidence_name(value["source"], value["variable"])
            node.label += " (corrected)" * bool(value["corrections"])


def _evidence_name(source: str, variable: str) -> str:
    """The source "notices" has the variable "notice", which is not said twice."""
    return source if variable.replace("_", "-") in source else f"{source} {variable}"


def _add_claim(graph: ClaimGraph, entry: ClaimEvent, task: int) -> None:
    claim, name = entry["claim"], entry["id"]
    graph.nodes[name] = Node(
        name, "claim", claim["statement"], entry["seq"], task, claim, handed=entry["handed"]
    )
    graph.link(
        [*(citation["artifact"] for citation in claim.get("evidence", ())), *claim.get("based_on", ())], name
    )
    graph.link((citation["artifact"] for citation in claim.get("counter_evidence", ())), name, against=True)


def _add_verdict(graph: ClaimGraph, entry: VerdictEvent, arguments: dict[str, Any]) -> None:
    subjects = [name for name in (*entry["artifacts"], *entry["claims"]) if name in graph.nodes]
    answer = None
    if not entry["asked"]:
        name = f"answer{entry['task'] + 1}"
        graph.nodes[name] = answer = Node(
            name, "answer", "", entry["seq"], entry["task"], arguments["answer"], checked=True
        )
        graph.link([*entry["artifacts"], *entry["cited"]], name)
    for name in subjects:
        for node in (graph.nodes[name], *graph.beneath(name, through_evidence=False)):
            node.checked = True
    for finding in entry["findings"]:
        node_at_fault = graph.nodes.get(finding["subject"], answer)
        if node_at_fault and finding not in node_at_fault.findings:
            node_at_fault.findings.append(finding)
