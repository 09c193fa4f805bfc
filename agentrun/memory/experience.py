"""What an episode teaches besides forecast errors: outcomes, failures and the participant's own proposals."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from agentrun.ledger.chain import Ledger
from agentrun.ledger.events import MemoryEvent, ResultEvent, VerdictEvent
from agentrun.memory.bank import Access, confidence, readable
from agentrun.memory.models import Awaited, Item
from agentrun.runs.models import Result, StoredEpisode

Json = dict[str, Any]
_PROPOSAL_TOLERANCE = 0.5
"""A proposed bias must lie within this share of the verified error's size."""
_PROVED = ("invalid", "corrupt", "expired")


def note_outcome(
    access: Access, row: StoredEpisode, result: Result, hazard: str, known_at: datetime
) -> Awaited:
    """Decisions are kept apart from the weather."""
    body = {
        "type": Item.Type.DECISION if result.track in ("T3", "T4") else Item.Type.PROCEDURAL,
        "scope": {"contract": result.contract, "hazard": hazard, "sources": result.relied_on},
        "added": {
            "cases": 1,
            "gain": result.utility - result.floor,
            "range": result.oracle - result.floor,
            "cost": row.cost,
        },
        "position": row.position,
        "violations": result.violations,
    }
    return Awaited(bank=access.bank, episode=row, due=known_at, kind="outcome", body=body)


def learn_outcome(access: Access, awaited: Awaited) -> None:
    """How a choice of sources, or a decision-maker's rule, has paid."""
    kind, scope, added = (awaited.body[name] for name in ("type", "scope", "added"))
    parent, keep = access.newest(kind, scope), 1 - access.policy.forgetting
    past = parent.content if parent else {}
    content = {name: round(keep * past.get(name, 0) + value, 6) for name, value in added.items()}
    details: Json = {"at": awaited.due, "basis": "truth", "episode_id": awaited.episode_id}
    access.write(kind, scope, content, parent=parent, confidence=confidence(content["cases"]), **details)
    if added["gain"] < -added["range"]:  # Twice as far from right as the floor.
        summary = {
            "summary": "The answer did far worse than climatology.",
            "violations": awaited.body["violations"],
        }
        scope = {**scope, "episode": awaited.body["position"]}
        access.write(Item.Type.EPISODIC, scope, summary, confidence=1.0, **details)


def _proved(ledger: Ledger) -> Iterator[tuple[str, str, str]]:
    """Source, check and message, from the verifier and from quality checks."""
    results = [entry.get("value", {}) for entry in ledger.events(ResultEvent)]
    sources = {value["artifact"]: value["source"] for value in results if value.get("kind") == "evidence"}
    for entry in ledger.events(VerdictEvent):
        for finding in entry["findings"]:
            if finding["violation"] and finding["subject"] in sources:
                yield sources[finding["subject"]], finding["check"], finding["message"]
    for value in results:
        if value.get("status") in _PROVED and "findings" in value:
            yield value["source"], value["findings"][0]["check"], value["findings"][0]["message"]


def learn_failures(access: Access, row: StoredEpisode, ledger: Ledger) -> None:
    """What was proved from visible data needs no truth."""
    proved = {(source, check): message for source, check, message in _proved(ledger)}
    for (source, check), message in sorted(proved.items()):
        parent = access.newest(Item.Type.FAILURE, scope := {"sources": [source], "check": check})
        past = parent.content if parent else {}
        content = {
            "cases": past.get("cases", 0) + 1,
            "weight": round(_weight(past, row.position, access) + 1, 6),
            "position": row.position,
            "last": message,
        }
        details: Json = {"basis": "ledger", "episode": row, "confidence": confidence(content["cases"])}
        access.write(Item.Type.FAILURE, scope, content, at=row.decision_time, parent=parent, **details)


def _weight(content: Json, position: int, access: Access) -> float:
    keep = 1 - access.policy.failure_forgetting
    return float(content.get("weight", 0) * keep ** (position - content.get("position", position)))


def fault_chances(access: Access, position: int) -> dict[str, Json]:
    """For each source that has failed: the fading share of episodes in which it did, and the items that say so."""
    items = readable(access.bank, access.at).filter(
        type=Item.Type.FAILURE, basis="ledger", episode__position__lt=position
    )
    forgetting, found = access.policy.failure_forgetting, dict[str, Json]()
    episodes = max((1 - (1 - forgetting) ** position) / forgetting, 1)
    for item in items.order_by("key", "-number").distinct("key"):
        known = found.setdefault(item.sources[0], {"fault_chance": 0.0, "items": []})
        chance = known["fault_chance"] + _weight(item.content, position - 1, access) / episodes
        known |= {"fault_chance": round(min(chance, 1), 4), "items": [*known["items"], item.number]}
    return found


def note_proposal(
    access: Access, row: StoredEpisode, proposal: MemoryEvent, result: Result, known_at: datetime | None
) -> Awaited:
    conflict = ""
    if known_at is None:
        conflict = "Its task's truth has no time of arrival."
    elif result.violations or result.utility <= result.floor:
        conflict = "The answer that it came with did not beat the floor cleanly."
    body = {name: value for name, value in proposal.items() if name in ("kind", "source", "text", "bias")}
    body |= {"contract": result.contract, "conflict": conflict}
    return Awaited(
        bank=access.bank, episode=row, due=known_at or row.decision_time, kind="proposal", body=body
    )


def weigh_proposal(access: Access, awaited: Awaited) -> None:
    """A participant's item leaves quarantine only if truth bears it out."""
    proposal, conflict = awaited.body, awaited.body["conflict"]
    source, bias = proposal["source"], proposal["bias"]
    if not conflict and proposal["kind"] == Item.Type.RELIABILITY:
        access.flush()
        found = (
            readable(access.bank, access.at)
            .filter(scope__contains={"sources": [source], "pooled": True})
            .first()
        )
        if found is None or bias is None:
            conflict = "No verification of that source bears it out."
        elif abs(bias - found.content["bias"]) > _PROPOSAL_TOLERANCE * found.content["rmse"]:
            conflict = f"Item {found.number} has verified a bias of {found.content['bias']:g}."
    scope = {"contract": proposal["contract"], "sources": [source] if source else [], "proposed": True}
    details: Json = {
        "conflict": conflict,
        "basis": "participant",
        "episode_id": awaited.episode_id,
        "confidence": 0.5,
    }
    access.write(proposal["kind"], scope, {"text": proposal["text"], "bias": bias}, at=awaited.due, **details)
