"""Where a cube's payloads lie: in the server's store, or in a cube folder."""

import os
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from benchmark.contracts.memo import SizedCache
from benchmark.contracts.objects import Payload, SourceObject

if TYPE_CHECKING:
    import pandas as pd

CACHE_BYTES = int(os.environ.get("WRB_EVIDENCE_CACHE_MIB", "512")) * 2**20
JSON_EXPANSION = 6
"""Parsed JSON takes about this many times the room of its text."""
payload_cache = SizedCache(CACHE_BYTES)


class Location(NamedTuple):
    path: str
    row_start: int | None = None
    row_stop: int | None = None


class CatalogueEntry(SourceObject):
    """An object with its key and the place of its payload."""

    key: str
    path: str
    row_start: int | None = None
    row_stop: int | None = None

    @property
    def location(self) -> Location:
        return Location(self.path, self.row_start, self.row_stop)


class Shelf(Protocol):
    def keep(self, payload: Payload, sha256: str) -> str:
        """Keeps a grid or a document, and returns its path."""

    def keep_table(self, table: "pd.DataFrame") -> str:
        """Keeps the rows of any number of objects, and returns their path."""

    def load(self, location: Location) -> Payload: ...


def select(content: Any, location: Location) -> Payload:
    """One object's share of a stored file."""
    if location.row_start is not None:
        content = content.iloc[location.row_start : location.row_stop]
        content.index = range(
            len(content)
        )  # The slice is a new frame, so `reset_index` need not make a second.
    payload: Payload = content
    return payload
