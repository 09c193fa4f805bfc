"""Reading and writing a bank. Every read is at a time."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet

from agentrun.memory.models import Bank, Item
from agentrun.memory.reliability import Entry, Shelf
from agentrun.memory.tallies import Lesson, Tally
from benchmark.contracts.base import canonical_json, digest
from wrb_web.bulk import copy_rows

Json = dict[str, Any]
_COLUMNS = "id, bank_id, number, key, model_version, content, effective_at, expires_at, confidence"
# One step down an index for each key. Given `key =`, the planner may walk the whole bank by number instead.
_NEWEST = f"""
    SELECT item.* FROM unnest(%(keys)s::text[]) AS wanted(key), LATERAL (
        SELECT {_COLUMNS} FROM memory_item
        WHERE bank_id = %(bank)s AND key BETWEEN wanted.key AND wanted.key
            AND state = 'active' AND effective_at <= %(at)s
            AND (withdrawn_at IS NULL OR withdrawn_at > %(at)s)
            AND (basis <> 'bought' OR (SELECT position FROM runs_storedepisode WHERE id = episode_id) < %(before)s)
        ORDER BY key, number DESC LIMIT 1
    ) AS item"""


def key_of(kind: str, scope: Json) -> str:
    return digest(kind, canonical_json(scope))


def standing(bank: Bank, at: datetime) -> QuerySet[Item]:
    """In any state."""
    return bank.items.filter(Q(withdrawn_at=None) | Q(withdrawn_at__gt=at), effective_at__lte=at)


def readable(bank: Bank, at: datetime) -> QuerySet[Item]:
    return standing(bank, at).filter(state=Item.State.ACTIVE, expires_at__gt=at).defer("lesson")


def confidence(cases: float) -> float:
    return round(cases / (cases + 5), 3)


class Access:
    """A bank at one time. Whoever writes holds the bank's lock, and calls `flush` and saves the bank afterwards."""

    def __init__(self, bank: Bank, at: datetime, before: int = 2**31 - 1) -> None:
        """`before` is the position of a reading episode, which must not meet what it bought itself."""
        self.before = before
        self.bank, self.at, self.policy = bank, at, bank.rules(at)
        self.written: list[Item] = []
        self._flushed = 0
        self._heads: dict[str, Item | None] = {}

    def load(self, kind: str, scopes: Iterable[Json]) -> None:
        self.load_keys(key_of(kind, scope) for scope in scopes)

    def load_keys(self, wanted: Iterable[str]) -> None:
        """Finds the newest items of several lineages in one query."""
        if keys := sorted(set(wanted) - self._heads.keys()):
            self._heads |= dict.fromkeys(keys)
            found = Item.objects.raw(
                _NEWEST, {"keys": keys, "bank": self.bank.pk, "at": self.at, "before": self.before}
            )
            self._heads |= {item.key: item for item in found}

    def newest(self, kind: str, scope: Json) -> Item | None:
        """Even if it has expired."""
        if (key := key_of(kind, scope)) not in self._heads:
            self.load_keys([key])
        return self._heads[key]

    def lineage(self, kind: str, scope: Json) -> QuerySet[Item]:
        self.flush()
        return standing(self.bank, self.at).filter(key=key_of(kind, scope))

    def write(self, kind: str, scope: Json, content: Json, *, at: datetime, **fields: Any) -> Item:
        """An item with a conflict goes into quarantine."""
        self.bank.version += 1
        item = Item(
            bank=self.bank,
            number=self.bank.version,
            type=kind,
            key=key_of(kind, scope),
            scope=scope,
            content=content,
            state=Item.State.QUARANTINED if fields.get("conflict") else Item.State.ACTIVE,
            effective_at=at,
            expires_at=at + timedelta(days=self.policy.expiry_days),
            **fields,
        )
        self.written.append(item)
        if not item.conflict:
            self._heads[item.key] = item
        return item

    def flush(self) -> None:
        if fresh := self.written[self._flushed :]:
            copy_rows(Item, fresh)
        self._flushed = len(self.written)

    def forget_heads(self) -> None:
        self.flush()
        self._heads.clear()


def _entry(item: Item | None) -> Entry | None:
    if not item:
        return None
    content = item.content
    verified = datetime.fromisoformat(content["verified"])
    return Entry(
        Tally.of(content),
        item.model_version,
        verified,
        item.effective_at,
        content["age_days"],
        item=item,
        unchecked=content.get("unchecked", {}),
    )


class StoredShelf(Shelf):
    """What it writes is credited to `episode_id`."""

    def __init__(self, access: Access, scope: Json, episode_id: Any = None) -> None:
        self.access, self.scope, self.episode_id = access, scope, episode_id
        self.pooled = "pooled" in scope
        self.head = _entry(access.newest(Item.Type.RELIABILITY, scope))

    def _items(self, state: str) -> QuerySet[Item]:
        return self.access.lineage(Item.Type.RELIABILITY, self.scope).filter(state=state).defer("lesson")

    def of_version(self, version: str) -> Entry | None:
        return _entry(self._items(Item.State.ACTIVE).filter(model_version=version).first())

    def doubts(self) -> list[int]:
        since = self._items(Item.State.QUARANTINED).filter(
            number__gt=self.head.item.number if self.head else 0
        )
        return list(since.values_list("content__side", flat=True)[: self.access.policy.conflicts_to_accept])

    def season(self, month: int) -> Entry | None:
        return _entry(self.access.newest(Item.Type.RELIABILITY, {**self.scope, "month": month}))

    def add(self, entry: Entry, parent: Entry | None, lesson: Lesson | None) -> None:
        details: Json = {"basis": "truth", "lesson": lesson.to_json()} if lesson else {"basis": "bought"}
        item = self._write(self.scope, entry, parent, details)
        if lesson and self.pooled:
            day = Tally(lesson.stations, lesson.sums()).figures()
            item.content["last_day"] = {"bias": day["bias"], "rmse": day["rmse"]}
        self.head = self.head if entry.conflict else _entry(item)

    def add_season(self, entry: Entry, parent: Entry | None) -> None:
        """Its content names the item that it was consolidated from, so that a quarantine of that one reaches it."""
        item = self._write({**self.scope, "month": entry.verified.month}, entry, parent, {"basis": "truth"})
        item.content["of"] = self.head.item.number if self.head else None

    def _write(self, scope: Json, entry: Entry, parent: Entry | None, details: Json) -> Item:
        state: Json = {"verified": entry.verified.isoformat(), "age_days": entry.age_days, "side": entry.side}
        state |= {"unchecked": entry.unchecked} if entry.unchecked else {}
        return self.access.write(
            Item.Type.RELIABILITY,
            scope,
            entry.tally.to_content() | state,
            at=entry.effective_at,
            parent=parent.item if parent else None,
            conflict=entry.conflict,
            episode_id=self.episode_id,
            model_version=entry.version,
            confidence=confidence(entry.tally.days),
            **details,
        )
