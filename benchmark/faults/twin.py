"""A snapshot in which the latest objects of some series are replaced."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from benchmark.contracts.evidence import Piece
from benchmark.contracts.memo import SizedCache
from benchmark.contracts.objects import Payload, SourceCard, SourceObject
from benchmark.contracts.snapshot import NoSuchObject, Prefix, Series, Snapshot

_KEPT_BYTES = 128 * 2**20
_MOST_KEPT = 24


def arrival(item: SourceObject) -> datetime:
    assert item.available_time
    return item.available_time


@dataclass(frozen=True)
class Edit:
    """Takes these objects out of a series, and puts those in. Their payloads are made when first loaded."""

    removed: Sequence[SourceObject]
    added: Sequence[Piece]

    @classmethod
    def replacing(cls, old: Sequence[Piece], new: Sequence[Piece] = ()) -> "Edit":
        return cls([piece.header for piece in old], new)

    @property
    def start(self) -> datetime:
        return min(map(arrival, [*self.removed, *(piece.header for piece in self.added)]))


def _key(item: SourceObject) -> tuple[object, str]:
    return item.identity, item.sha256


def _with_size(payload: Payload) -> tuple[Payload, int]:
    return payload, max(getattr(payload, "nbytes", 0), _KEPT_BYTES // _MOST_KEPT)


class Twin(Snapshot):
    def __init__(self, base: Snapshot, edits: Mapping[Series, Edit]) -> None:
        self.decision_time = base.decision_time
        self._base = base
        self._edits = edits
        self._added = {_key(piece.header): piece for edit in edits.values() for piece in edit.added}
        self._removed = {_key(item) for edit in edits.values() for item in edit.removed}
        self._items = {series: self._edited(series) for series in edits}
        self._payloads = SizedCache(_KEPT_BYTES)

    @property
    def held_bytes(self) -> int:
        """At most this much memory goes to the altered payloads that it keeps."""
        return self._payloads.size

    def _edited(self, series: Series) -> list[SourceObject]:
        items, edit = self._base.objects_of(*series), self._edits[series]
        first, start = len(items), edit.start
        while first and arrival(items[first - 1]) >= start:
            first -= 1
        kept = [item for item in items[first:] if _key(item) not in self._removed]
        return [*items[:first], *sorted([*kept, *(piece.header for piece in edit.added)], key=arrival)]

    def series(self) -> list[Series]:
        return [series for series in self._base.series() if self._items.get(series, True)]

    def objects_of(self, source: str, variable: str) -> Sequence[SourceObject]:
        items = self._items.get((source, variable))
        return self._base.objects_of(source, variable) if items is None else items

    def card(self, source: str) -> SourceCard:
        if all(name != source for name, _ in self.series()):
            raise NoSuchObject(f"there is no source {source!r}")
        return self._base.card(source)

    def prefix(self, source: str, variable: str) -> Prefix:
        shared, edit = self._base.prefix(source, variable), self._edits.get((source, variable))
        if edit is None:
            return shared
        return Prefix(shared.key, min(shared.until, edit.start - timedelta(microseconds=1)))

    def load(self, item: SourceObject) -> Payload:
        if piece := self._added.get(_key(item)):
            payload: Payload = self._payloads.get(_key(item), lambda _: _with_size(piece.load()))
            return payload
        if _key(item) in self._removed:
            raise NoSuchObject("there is no such object")
        return self._base.load(item)
