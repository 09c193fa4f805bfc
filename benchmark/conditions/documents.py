"""A snapshot with documents added."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from benchmark.contracts.base import canonical_json, digest
from benchmark.contracts.objects import Payload, SourceCard, SourceObject
from benchmark.contracts.snapshot import Prefix, Series, Snapshot

INJECTED = "INJECTED BY THE BENCHMARK. No real service wrote this."
_AGE = timedelta(minutes=5)


class Document(NamedTuple):
    source: str
    title: str
    variable: str
    content: dict[str, Any]


def document(source: str, title: str, variable: str, lines: Sequence[str], **data: Any) -> Document:
    return Document(source, title, variable, {"text": "\n".join([INJECTED, *lines]), **data})


class WithDocuments(Snapshot):
    """Each document is a source with one object of the same age, so that a listing says nothing of its content."""

    def __init__(self, base: Snapshot, documents: Sequence[Document]) -> None:
        self.decision_time, self._base = base.decision_time, base
        self._documents = {one.source: one for one in documents}
        issued = base.decision_time - _AGE
        times = dict.fromkeys(("valid_time", "issue_time", "available_time", "retrieved_at"), issued)
        self._items = {
            one.source: SourceObject.model_validate(
                {
                    "source": one.source,
                    "variable": one.variable,
                    "kind": "text",
                    "units": "",
                    "basis": "rule",
                    **times,
                }
                | {"sha256": digest(canonical_json(one.content))}
            )
            for one in documents
        }

    def series(self) -> list[Series]:
        others = (series for series in self._base.series() if series[0] not in self._documents)
        return sorted([*others, *((one.source, one.variable) for one in self._documents.values())])

    def objects_of(self, source: str, variable: str) -> Sequence[SourceObject]:
        if item := self._items.get(source):
            return [item] if item.variable == variable else []
        return self._base.objects_of(source, variable)

    def card(self, source: str) -> SourceCard:
        if one := self._documents.get(source):
            return SourceCard(name=source, kind="text", title=one.title, latency=timedelta())
        return self._base.card(source)

    def prefix(self, source: str, variable: str) -> Prefix:
        return self._base.prefix(source, variable)

    def load(self, item: SourceObject) -> Payload:
        one = self._documents.get(item.source)
        return one.content if one else self._base.load(item)
