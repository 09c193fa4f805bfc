"""Loads payloads from the store, through a cache that is bounded in bytes."""

import hashlib
from typing import Any, NamedTuple

from benchmark.contracts.errors import StoreFault
from benchmark.contracts.memo import SizedCache
from benchmark.contracts.objects import Payload
from benchmark.evidence import store

CACHE_BYTES = 512 * 2**20
# Parsed JSON takes several times the room of its text.
_JSON_EXPANSION = 6


class Location(NamedTuple):
    path: str
    row_start: int | None = None
    row_stop: int | None = None


_cache = SizedCache(CACHE_BYTES)


def load(location: Location) -> Payload:
    return select(_cache.get(location.path, read_file), location)


def select(content: Any, location: Location) -> Payload:
    """One object's share of a stored file."""
    if location.row_start is not None:
        content = content.iloc[location.row_start : location.row_stop]
        content.index = range(
            len(content)
        )  # The slice is a new frame, so `reset_index` need not make a second.
    payload: Payload = content
    return payload


def read_file(path: str) -> tuple[Any, int]:
    """A stored file's content and its size in memory, past the cache. Nothing is scored on an altered one."""
    from benchmark.evidence import encoding

    kept = store.current()
    if path.endswith(".parquet"):
        store.require_checksum(path, hashlib.sha256(data := kept.read(path)).hexdigest())
        table = encoding.decode_table(data)
        return table, int(table.memory_usage(deep=True).sum())
    content: Any
    try:
        if path.endswith(".zarr"):
            content = encoding.decode_grid(kept.read_folder(path))
            size = content.nbytes
        else:
            content = encoding.decode_document(data := kept.read(path))
            size = _JSON_EXPANSION * len(data)
    except (StoreFault, MemoryError):
        raise
    except Exception as error:  # Each codec has its own errors.
        raise StoreFault(f"{path} cannot be read ({error}). {store.REPAIR}") from error
    store.require_checksum(path, encoding.checksum(content))
    return content, size
