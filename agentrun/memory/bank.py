"""Reading and writing a bank. Every read is at a decision time."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet

from agentrun.memory.models import Bank, Item
from benchmark.contracts.base import canonical_json, digest

Json = dict[str, Any]


def key_of(kind: str, scope: Json) -> str:
    return digest(kind, canonical_json(scope))


def readable(bank: Bank, at: datetime) -> QuerySet[Item]:
    return bank.items.filter(state=Item.State.ACTIVE, effective_at__lte=at, expires_at__gt=at)


def recall(bank: Bank, at: datetime, kind: str, scope: Json) -> Item | None:
    return readable(bank, at).filter(key=key_of(kind, scope)).first()


def latest(bank: Bank, kind: str, scope: Json) -> Item | None:
    """Whatever its time: for the curator, whose new item takes effect no sooner than this one."""
    return bank.items.filter(key=key_of(kind, scope), state=Item.State.ACTIVE).first()


def write(
    bank: Bank,
    kind: str,
    scope: Json,
    content: Json,
    *,
    at: datetime,
    parent: Item | None = None,
    conflict: str = "",
    **fields: Any,
) -> Item:
    """The caller holds the bank's lock, and saves it. An item with a conflict goes into quarantine."""
    bank.version += 1
    effective = max(at, parent.effective_at) if parent else at
    return bank.items.create(
        number=bank.version,
        type=kind,
        key=key_of(kind, scope),
        scope=scope,
        content=content,
        parent=parent,
        conflict=conflict,
        state=Item.State.QUARANTINED if conflict else Item.State.ACTIVE,
        effective_at=effective,
        expires_at=effective + timedelta(days=bank.rules.expiry_days),
        **fields,
    )
