"""An evidence certificate: all that one claim rests on, in a file that can be checked on its own."""

from typing import Any

from agentrun.ledger.chain import BrokenChain, Ledger
from agentrun.ledger.events import ArtifactEvent, CallEvent, HealthEvent
from agentrun.ledger.graph import claim_graph
from agentrun.ledger.record import CaseRecord, artifact_id
from benchmark.contracts.errors import Refusal
from benchmark.contracts.evidence import Evidence, content_of
from benchmark.contracts.grid import Grid

FORMAT = "wrb-certificate-1"
Json = dict[str, Any]


def _from_ledger(ledger: Ledger, claim: str) -> Json:
    """The part of a certificate that anybody can work out again from its ledger."""
    graph = claim_graph(ledger)
    if claim not in graph.nodes or graph.nodes[claim].type not in ("claim", "answer"):
        raise Refusal(f"the ledger has no claim or answer {claim!r}")
    node, under = graph.nodes[claim], graph.beneath(claim)
    sources, names = {one.source for one in under if one.source}, {claim, *(one.id for one in under)}
    reports = {entry["source"]: entry for entry in ledger.events(HealthEvent) if entry["source"] in sources}
    calls = list(ledger.events(CallEvent))
    return {
        "claim": {"id": claim, "state": node.state, "content": node.details},
        "earlier_claims": {one.id: one.details for one in under if one.type == "claim"},
        "transforms": [
            {
                "artifact": one.id,
                "tool": one.tool,
                "traced": one.traced,
                "arguments": [c for c in calls if c["seq"] < one.seq][-1]["arguments"],
            }
            for one in under
            if one.tool
        ],
        "counter_evidence": {
            e.origin: graph.nodes[e.origin].details for e in graph.edges if e.against and e.target in names
        },
        "open_conflicts": [
            *(finding for one in (*under, node) for finding in one.findings),
            *(
                {"source": report["source"], "status": report["status"], "reason": report["reason"]}
                for report in reports.values()
                if report["status"] != "healthy"
            ),
        ],
    }


def _scale(evidence: Evidence) -> Json:
    header = evidence.newest.header
    scale: Json = {"window_hours": header.window_hours}
    if header.kind == "grid":
        scale["cell_km"] = [round(size, 3) for size in Grid.of(evidence.newest.grid).cell_km]
    elif header.kind == "table":
        scale["stations"] = int(evidence.newest.table["station"].nunique())
    return scale


def issue_certificate(ledger: Ledger, record: CaseRecord, seed: int, claim: str, *, simulated: bool) -> Json:
    """`record` is that of the episode or of its replay, which alone knows the checksums."""
    derived = _from_ledger(ledger, claim)
    products = {
        step["artifact"]: record.artifacts[step["artifact"]].product for step in derived["transforms"]
    }
    sources = {
        name: {"objects": product.inventory(), "scale": _scale(product)}
        for name, product in products.items()
        if isinstance(product, Evidence)
    }
    texts = [entry.text for entry in ledger.entries]
    return {
        "format": FORMAT,
        "simulated": simulated,
        **derived,
        "sources": sources,
        "seed": str(seed),
        "head": ledger.head,
        "ledger": texts,
    }


def check_certificate(certificate: Any) -> list[str]:
    """What does not hold. Checksums are tied to the ledger by the artifact ids, which are made from them."""
    if not isinstance(certificate, dict) or certificate.get("format") != FORMAT:
        raise Refusal(f"this is not a certificate in the format {FORMAT}")
    try:
        ledger = Ledger.read(certificate["ledger"], certificate["head"])
        derived = _from_ledger(ledger, certificate["claim"]["id"])
        faults = [
            f"{part} is not what the ledger gives"
            for part, value in derived.items()
            if certificate[part] != value
        ]
        used = {step["artifact"] for step in derived["transforms"]}
        for entry in ledger.events(ArtifactEvent):
            if entry["kind"] == "evidence" and entry["id"] in used:
                content = content_of(certificate["sources"][entry["id"]]["objects"])
                if (
                    artifact_id(
                        int(certificate["seed"]), "evidence", content, entry["inputs"], entry["traced"]
                    )
                    != entry["id"]
                ):
                    faults.append(
                        f"the objects and checksums of {entry['id']} are not those that the episode used"
                    )
    except BrokenChain as broken:
        return [f"its ledger is broken: {broken}"]
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        return [f"a part is missing or malformed: {error}"]
    return faults
