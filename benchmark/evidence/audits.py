"""Checks of the store against the catalogue, for `wrb audit`."""

import hashlib
from collections.abc import Iterator
from itertools import groupby

from benchmark.evidence import payloads, store
from benchmark.evidence.models import Original, StoredObject


def objects_match_checksums() -> Iterator[str]:
    """Source objects match their checksums"""
    from benchmark.evidence.encoding import checksum

    for path, items in groupby(StoredObject.objects.order_by("path").iterator(), lambda item: item.path):
        try:
            content, _ = payloads.read_file(path)
        except Exception as error:  # Each codec has its own errors, and one bad file must not hide the next.
            yield f"{path} ({next(items)}) cannot be read: {error}"
            continue
        for item in items:
            payload = payloads.select(content, payloads.Location(path, item.row_start, item.row_stop))
            if checksum(payload) != item.sha256:
                yield f"{path} ({item}) does not match its checksum"


def files_match_checksums() -> Iterator[str]:
    """Original files and artifacts match their checksums"""
    originals = {
        store.path_of("originals", sha256) for sha256 in Original.objects.values_list("sha256", flat=True)
    }
    blobs = {path for path in store.current().entries("blobs") if not path.endswith(".partial")}
    for path in sorted(originals | blobs):
        try:
            with store.current().open(path) as stream:
                if not path.endswith(hashlib.file_digest(stream, "sha256").hexdigest()):
                    yield f"{path} does not match its checksum"
        except store.StoreFault as fault:
            yield str(fault)


CHECKS = [objects_match_checksums, files_match_checksums]
