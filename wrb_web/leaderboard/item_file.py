"""A version's items as gzipped JSON lines: first the pooled sums of its hidden items, then one line an item."""

import gzip
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmark.contracts.base import RunningDigest, canonical_json
from benchmark.evidence.store import open_blob, take_blob
from benchmark.ranking.bundle import seal_of
from benchmark.ranking.published import PooledMetrics, PublishedItem
from wrb_web.leaderboard.models import Version

_LEVEL = 3


class ItemFile:
    """Holds items on disk while a version is made. It can be read, any number of times, once it is closed."""

    def __init__(self, path: Path) -> None:
        self.path, self.seals = path, RunningDigest()
        self._writer = gzip.GzipFile(path, "wb", _LEVEL, mtime=0)

    def add(self, item: PublishedItem) -> None:
        self.seals.add(seal := seal_of(item))
        self._writer.write(f"{canonical_json({**item, 'seal': seal})}\n".encode())

    def close(self) -> None:
        self._writer.close()

    def __iter__(self) -> Iterator[PublishedItem]:
        with gzip.open(self.path) as lines:
            yield from map(json.loads, lines)

    def store(self, pooled: list[PooledMetrics]) -> str:
        """The sums are known last and stand first. Two gzip files end to end read as one."""
        with (whole := self.path.with_suffix(".whole")).open("wb") as target, self.path.open("rb") as items:
            target.write(gzip.compress(f"{canonical_json(pooled)}\n".encode(), _LEVEL, mtime=0))
            shutil.copyfileobj(items, target)
        return take_blob(whole)


def stored_items(version: Version) -> tuple[list[PooledMetrics], Iterator[PublishedItem]]:
    """The pooled sums of its hidden items, and its items."""

    def read() -> Iterator[Any]:
        with open_blob(version.items) as blob, gzip.open(blob) as lines:
            yield from map(json.loads, lines)

    rows = read()
    return list(next(rows)), rows
