"""Removes from the store the files that no record names."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from agentrun.analyst.models import DataSet
from agentrun.runs.models import Result
from annotation.desk.models import AgentScore
from benchmark.evidence import store
from benchmark.evidence.models import Original, StoredObject
from wrb_web.jobs.models import Job
from wrb_web.leaderboard.jobs import BUNDLE
from wrb_web.leaderboard.models import Version

GRACE = timedelta(days=1)
"""A file is stored before the record that names it, so a young one may be about to get its record."""
_SHELVES = ("originals", "grids", "tables", "documents", "blobs", "analyst")


@dataclass
class Swept:
    """Orphans that were removed, or would be, with their size; and those that are spared for being young."""

    entries: int = 0
    bytes: int = 0
    too_young: int = 0
    preview: bool = False

    def __str__(self) -> str:
        return (
            f"Orphans {'to remove' if self.preview else 'removed'}: {self.entries:,} ({self.bytes / 1e6:,.1f} MB). "
            f"Spared, as under a day old: {self.too_young:,}."
        )


def _named_blobs() -> Iterator[str]:
    for products in Result.objects.exclude(products={}).values_list("products", flat=True).iterator(5000):
        yield from (product["blob"] for product in products.values())
    yield from AgentScore.objects.values_list("forecast", flat=True)
    yield from Version.objects.values_list("items", flat=True)
    bundles = Job.objects.filter(kind=BUNDLE, state=Job.State.DONE).values_list("result", flat=True)
    yield from (result["blob"] for result in bundles if result)


def _named_paths() -> Iterator[str]:
    yield from StoredObject.objects.values_list("path", flat=True).iterator(5000)
    for sha256 in Original.objects.values_list("sha256", flat=True):
        yield store.path_of("originals", sha256)
    for files in DataSet.objects.values_list("files", flat=True):
        yield from (store.path_of("analyst", file["sha256"]) for file in files)
    yield from (store.path_of("blobs", sha256) for sha256 in _named_blobs())


def sweep_store(*, preview: bool = False) -> Swept:
    """Safe while the server runs. With `preview` it only counts."""
    kept, swept, young_from = store.current(), Swept(preview=preview), timezone.now() - GRACE
    named = set(_named_paths())
    for shelf in _SHELVES:
        for entry, files in kept.entries(shelf).items():
            if entry in named:
                continue
            with suppress(FileNotFoundError):  # Its writer or another sweep has moved it meanwhile.
                if max(map(kept.modified, files)) > young_from:
                    swept.too_young += 1
                    continue
                swept.bytes += sum(map(kept.size, files))
                swept.entries += 1
                if not preview:
                    kept.remove(entry)
    return swept
