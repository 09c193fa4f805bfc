"""The append-only, hash-chained ledger.

An entry is one canonical JSON text that holds the SHA-256 of the text before it. It names no participant and
no wall time, so a replay gives the same chain and a blind reader can check it.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Literal, TypeVar, cast

from agentrun.ledger.events import TAGS, Event
from benchmark.contracts.base import canonical_json

FORMAT = 1
GENESIS = "0" * 64
EntryType = Literal[
    "open",
    "task",
    "call",
    "reply",
    "artifact",
    "result",
    "belief",
    "health",
    "claim",
    "verdict",
    "deviation",
    "memory",
    "stop",
]
EventT = TypeVar("EventT", bound=Event)


class BrokenChain(Exception):
    """The entries are not the ones that were written."""


class Entry:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def hash(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    @cached_property
    def body(self) -> dict[str, Any]:
        body: dict[str, Any] = json.loads(self.text)
        return body

    @property
    def event(self) -> Event:
        return cast(Event, self.body)

    def __getitem__(self, key: str) -> Any:
        return self.body[key]


class Ledger:
    def __init__(self) -> None:
        self.entries: list[Entry] = []

    @property
    def head(self) -> str:
        return self.entries[-1].hash if self.entries else GENESIS

    def write(self, event: Event) -> Entry:
        """Adds an event to the chain."""
        return self.append(event["type"], **event)

    def events(self, kind: type[EventT]) -> Iterator[EventT]:
        """Those of one kind, in order: `ledger.events(CallEvent)`."""
        tag = TAGS[kind]
        return (cast(EventT, entry.body) for entry in self.entries if entry.body["type"] == tag)

    def append(self, entry_type: EntryType, /, **body: Any) -> Entry:
        frame = {"v": FORMAT, "seq": len(self.entries), "type": entry_type, "prev": self.head}
        self.entries.append(entry := Entry(canonical_json({**body, **frame})))
        return entry

    def of_type(self, entry_type: EntryType) -> Iterator[Entry]:
        return (entry for entry in self.entries if entry["type"] == entry_type)

    @classmethod
    def read(cls, texts: Iterable[str], head: str) -> "Ledger":
        """Raises `BrokenChain`, naming the first entry that does not fit."""
        ledger = cls()
        for position, entry in enumerate(map(Entry, texts)):
            try:
                version, number, previous = entry["v"], entry["seq"], entry["prev"]
            except (ValueError, LookupError, TypeError):
                raise BrokenChain(f"entry {position} is not a ledger entry") from None
            if version != FORMAT:
                raise BrokenChain(f"entry {position} is in format {version}; this release reads {FORMAT}")
            if number != position:
                raise BrokenChain(f"entry {position} is missing")
            if previous != ledger.head:
                raise BrokenChain(f"entry {position} does not follow from the one before: one was altered")
            ledger.entries.append(entry)
        if ledger.head != head:
            raise BrokenChain(
                f"the ledger ends in another hash than was recorded, after {len(ledger.entries)} entries"
            )
        return ledger
