"""Checks of the store against the catalogue, for `wrb audit`."""

from collections.abc import Iterator
from itertools import groupby

from benchmark.contracts.errors import StoreFault
from benchmark.evidence import payloads, store
from benchmark.evidence.models import Original, StoredObject


def objects_match_checksums() -> Iterator[str]:
    """Source objects match their checksums"""
    from benchmark.evidence.encoding import checksum

    for path, items in groupby(StoredObject.objects.order_by("path").iterator(), lambda item: item.path):
        try:
            content, _ = payloads.read_file(path)
        except StoreFault as fault:
            yield f"{next(items)}: {fault}"
            continue
        for item in items:
            payload = payloads.select(content, payloads.Location(path, item.row_start, item.row_stop))
            if checksum(payload) != item.sha256:
                yield f"{path} ({item}) does not match its checksum"


def files_match_checksums() -> Iterator[str]:
    """Original files and artifacts match their checksums"""
    originals = {
        store.path_of("originals", sha256)
        for sha256 in Original.objects.exclude(origin__has_key="dropped").values_list("sha256", flat=True)
    }
    blobs = {path for path in store.current().entries("blobs") if not path.endswith(".partial")}
    return store.faults_of(sorted(originals | blobs))


CHECKS = [objects_match_checksums, files_match_checksums]
