"""Turns closed episodes into validated items, in the order of the run."""

from datetime import datetime
from typing import Any

import numpy as np
from django.db import transaction

from agentrun.ledger.chain import Ledger
from agentrun.memory import bank as banking
from agentrun.memory import reliability
from agentrun.memory.lessons import VerifiedDay, score_known_at, verified_days
from agentrun.memory.models import Bank, Item
from agentrun.memory.policy import MemoryPolicy
from agentrun.runs.cases import Staged, stage
from agentrun.runs.models import Result, Run, StoredEpisode
from benchmark.evidence.store import get_blob
from benchmark.tracks.short_term import methods
from benchmark.tracks.short_term.distribution import Distribution
from benchmark.tracks.short_term.posing import recent_runs

Json = dict[str, Any]
_EMPTY: Json = {"stations": {}}
_PROPOSAL_TOLERANCE = 0.5
"""A proposed bias must lie within this share of the verified error's size."""


@transaction.atomic
def curate(run: Run, before: int | None = None) -> Bank:
    """Learns from the scored episodes before a position. Whoever runs it, and however often, the items are the same."""
    Bank.objects.get_or_create(run=run, defaults={"policy": MemoryPolicy().model_dump()})
    bank = Bank.objects.select_for_update().get(run=run)
    waiting = run.episodes.filter(
        position__gte=bank.curated, position__lt=run.planned if before is None else before
    )
    for row in waiting.select_related("cube").order_by("position"):
        if not (results := list(row.results.defer("metrics").order_by("position"))):
            break
        _learn(bank, row, results)
        bank.curated = row.position + 1
        bank.save(update_fields=["curated", "version"])
    return bank


def _learn(bank: Bank, row: StoredEpisode, results: list[Result]) -> None:
    staged, ledger = stage(row), row.ledger()
    cache: dict[datetime, datetime | None] = {}
    known = [score_known_at(task, staged.setting.truth, cache) for task in staged.case.tasks]
    for result, at in zip(results, known, strict=True):
        if result.contract.startswith("station-") and result.track == "T2" and result.products:
            _learn_reliability(bank, row, result, staged)
        if at and result.outcome == "answered":
            _learn_outcome(bank, row, result, staged.case.tasks[result.position].hazard, at)
    _learn_failures(bank, row, ledger)
    for entry in ledger.of_type("memory"):
        _weigh_proposal(bank, row, entry.body, results[entry["task"]], known[entry["task"]])


def _learn_reliability(bank: Bank, row: StoredEpisode, result: Result, staged: Staged) -> None:
    """Of the runs that the answer blended, as the participant had them: a twin's fault is learned too."""
    answer = Distribution.from_bytes(get_blob(next(iter(result.products.values()))["blob"]))
    targets, runs = (
        answer.targets,
        recent_runs(staged.case.snapshot, answer.targets.variable, staged.case.protocol),
    )
    if not answer.blend or any(part.source not in runs for part in answer.blend):
        return
    raw = methods.blend(
        [runs[part.source] for part in answer.blend], [part.weight for part in answer.blend], targets
    )
    versions = ",".join(
        runs[source][-1].header.model_version for source in sorted(part.source for part in answer.blend)
    )
    for day in verified_days(raw, staged.setting.truth):
        scope = reliability.scope_of(
            answer.blend, targets.variable, targets.window_hours, targets.lead(day.time)
        )
        _add_day(bank, row, scope, versions, day)


def _add_day(bank: Bank, row: StoredEpisode, scope: Json, versions: str, day: VerifiedDay) -> None:
    policy, parent = bank.rules, banking.latest(bank, Item.Type.RELIABILITY, scope)
    if parent and parent.content["verified"] == day.time.isoformat():
        return  # Another repeat, or another task, has taught this day.
    past, conflict, at = parent.content if parent else _EMPTY, "", day.known_at
    if parent and (parent.model_version != versions or parent.expires_at <= at):
        past = reliability.faded(past, policy.carry_over)
    sides = reliability.surprises(past, day.stations, day.forecast, day.observed, policy)
    side, kept = int(np.sign(sides.sum())), sides == 0
    if parent and kept.mean() < 0.5:
        since = bank.items.filter(key=parent.key, number__gt=parent.number, state=Item.State.QUARANTINED)
        earlier = list(since[: policy.conflicts_to_accept - 1])
        kept, at = np.ones_like(kept), max([at, *(item.effective_at for item in earlier)])
        if [item.content["side"] for item in earlier] == [side] * (policy.conflicts_to_accept - 1):
            past = reliability.faded(past, policy.carry_over)
        else:
            conflict = f"The errors lie more than {policy.conflict_sigmas:g} standard deviations from those remembered."
    stations = [name for name, keep in zip(day.stations, kept.tolist(), strict=True) if keep]
    content = reliability.consolidated(
        past, stations, day.forecast[kept], day.observed[kept], 1 - policy.forgetting
    )
    content |= {"verified": day.time.isoformat(), "side": side}
    details: Json = {
        "basis": "truth",
        "episode": row,
        "model_version": versions,
        "confidence": _confidence(content["days"]),
    }
    banking.write(
        bank, Item.Type.RELIABILITY, scope, content, at=at, parent=parent, conflict=conflict, **details
    )


def _confidence(cases: float) -> float:
    return round(cases / (cases + 5), 3)


def _learn_outcome(bank: Bank, row: StoredEpisode, result: Result, hazard: str, at: datetime) -> None:
    """How a choice of sources, or a decision-maker's rule, has paid. Decisions are kept apart from the weather."""
    kind = Item.Type.DECISION if result.track in ("T3", "T4") else Item.Type.PROCEDURAL
    scope = {"contract": result.contract, "hazard": hazard, "sources": result.relied_on}
    parent, keep = banking.latest(bank, kind, scope), 1 - bank.rules.forgetting
    added = {"cases": 1, "gain": result.utility - result.floor, "range": result.oracle - result.floor}
    content = {
        name: round(keep * (parent.content[name] if parent else 0) + value, 6)
        for name, value in added.items()
    }
    details: Json = {"at": at, "basis": "truth", "episode": row}
    banking.write(
        bank, kind, scope, content, parent=parent, confidence=_confidence(content["cases"]), **details
    )
    if result.utility < result.floor - (
        result.oracle - result.floor
    ):  # Twice as far from right as the floor.
        summary = {"summary": "The answer did far worse than climatology.", "violations": result.violations}
        banking.write(
            bank, Item.Type.EPISODIC, {**scope, "episode": row.position}, summary, confidence=1.0, **details
        )


def _learn_failures(bank: Bank, row: StoredEpisode, ledger: Ledger) -> None:
    """What the verifier proved from visible data needs no truth."""
    results = (entry.body.get("value", {}) for entry in ledger.of_type("result"))
    sources = {value["artifact"]: value["source"] for value in results if value.get("kind") == "evidence"}
    findings = (finding for entry in ledger.of_type("verdict") for finding in entry["findings"])
    proved = {
        (sources[f["subject"]], f["check"]): f["message"]
        for f in findings
        if f["violation"] and f["subject"] in sources
    }
    for (source, check), message in sorted(proved.items()):
        parent = banking.latest(bank, Item.Type.FAILURE, scope := {"sources": [source], "check": check})
        content = {"cases": (parent.content["cases"] if parent else 0) + 1, "last": message}
        details: Json = {"basis": "ledger", "episode": row, "confidence": _confidence(content["cases"])}
        banking.write(bank, Item.Type.FAILURE, scope, content, at=row.decision_time, parent=parent, **details)


def _weigh_proposal(
    bank: Bank, row: StoredEpisode, proposal: Json, result: Result, known_at: datetime | None
) -> None:
    """A participant's item leaves quarantine only if truth bears it out."""
    at, conflict = known_at or row.decision_time, ""
    if known_at is None:
        conflict = "Its task's truth has no time of arrival."
    elif result.violations or result.utility <= result.floor:
        conflict = "The answer that it came with did not beat the floor cleanly."
    elif proposal["kind"] == Item.Type.RELIABILITY:
        verified = banking.readable(bank, at).filter(type=Item.Type.RELIABILITY, basis="truth")
        found = verified.filter(scope__sources__contains=[[proposal["source"], 1.0]]).first()
        if found is None or proposal["bias"] is None:
            conflict = "No verification of that source alone bears it out."
        elif abs(proposal["bias"] - found.content["bias"]) > _PROPOSAL_TOLERANCE * found.content["rmse"]:
            conflict = f"Item {found.number} has verified a bias of {found.content['bias']:g}."
    scope = {
        "contract": result.contract,
        "sources": [proposal["source"]] if proposal["source"] else [],
        "proposed": True,
    }
    content = {"text": proposal["text"], "bias": proposal["bias"]}
    banking.write(
        bank,
        proposal["kind"],
        scope,
        content,
        at=at,
        conflict=conflict,
        basis="participant",
        episode=row,
        confidence=0.5,
    )
