"""Keeps payloads in the store, and loads them through a cache that is bounded in bytes."""

import hashlib
from typing import TYPE_CHECKING, Any, cast

from benchmark.contracts.errors import StoreFault
from benchmark.contracts.memo import SizedCache as SizedCache  # Released under this name.
from benchmark.contracts.objects import Payload
from benchmark.evidence import store
from benchmark.evidence.shelf import JSON_EXPANSION, Location, payload_cache, select

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr


def load(location: Location) -> Payload:
    return select(payload_cache.get(location.path, read_file), location)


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
            size = JSON_EXPANSION * len(data)
    except (StoreFault, MemoryError):
        raise
    except Exception as error:  # Each codec has its own errors.
        raise StoreFault(f"{path} cannot be read ({error}). {store.REPAIR}") from error
    store.require_checksum(path, encoding.checksum(content))
    return content, size


class StoreShelf:
    """Stages new payloads for the store."""

    def __init__(self, staging: store.Staging) -> None:
        self.staging = staging

    def keep(self, payload: Payload, sha256: str) -> str:
        from benchmark.evidence import encoding

        if isinstance(payload, dict):
            self.staging.write(path := store.path_of("documents", sha256), encoding.encode_document(payload))
            return path
        path = store.path_of("grids", sha256)
        for name, data in encoding.encode_grid(cast("xr.DataArray", payload)).items():
            self.staging.write(f"{path}/{name}", data)
        return path

    def keep_table(self, table: "pd.DataFrame") -> str:
        from benchmark.evidence import encoding

        data = encoding.encode_table(table)
        self.staging.write(path := store.path_of("tables", hashlib.sha256(data).hexdigest()), data)
        return path

    def load(self, location: Location) -> Payload:
        return load(location)
