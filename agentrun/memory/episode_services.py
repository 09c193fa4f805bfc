"""Offers an episode its run's memory, unless the run is Frozen."""

from datetime import timedelta
from functools import partial
from typing import Any

from agentrun.runs.models import StoredEpisode

Json = dict[str, Any]


def offer(row: StoredEpisode, *_: Any) -> dict[str, Any]:
    return {} if row.run.memory == "frozen" else {"memory": partial(_answer, row)}


def _answer(row: StoredEpisode, request: Json) -> Json:
    """The reply goes into the ledger, and so records which items shaped the decision."""
    from agentrun.memory import bank as banking
    from agentrun.memory import reliability
    from agentrun.memory.curator import curate
    from agentrun.memory.models import Item

    # The curator's job may be behind. Catching up here makes a read the same however the workers are timed.
    bank = curate(row.run, before=row.position)
    if "leads_hours" not in request:
        items = banking.readable(bank, row.decision_time).filter(episode__position__lt=row.position)
        items = items.filter(type=request["type"]) if request["type"] else items
        newest = items.order_by("key", "-number").distinct("key").values("pk")
        listed = [
            item for item in Item.objects.filter(pk__in=newest)[:500] if _is_about(item, request["source"])
        ]
        return {"items": [_summary(item) for item in listed[: request["limit"]]]}
    found = []
    for hours in request["leads_hours"]:
        scope = reliability.scope_of(
            request["blend"], request["variable"], request["window_hours"], timedelta(hours=hours)
        )
        item = banking.recall(bank, row.decision_time, Item.Type.RELIABILITY, scope)
        # After an upgrade an item is stale until a day of the new version is verified.
        if (
            not item
            or item.model_version != request["model_version"]
            or item.content["days"] < bank.rules.days_before_use
        ):
            return {"items": []}
        sums = [values.tolist() for values in reliability.moments_at(item.content, request["stations"])]
        found.append({"item": item.number, "moments": sums})
    return {"items": found}


def _is_about(item: Any, source: str | None) -> bool:
    return not source or source in (
        part[0] if isinstance(part, list) else part for part in item.scope["sources"]
    )


def _summary(item: Any) -> Json:
    content = {key: value for key, value in item.content.items() if key not in ("stations", "side")}
    described = {
        name: getattr(item, name) for name in ("type", "scope", "basis", "confidence", "model_version")
    }
    return {"item": item.number, **described, "since": item.effective_at.isoformat(), **content}
