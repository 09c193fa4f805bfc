from collections.abc import Iterator

from benchmark.contracts.base import digest
from benchmark.evidence.store import faults_of, path_of
from wrb_web.leaderboard.models import Version


def versions_unchanged() -> Iterator[str]:
    """Published versions match their checksums"""
    for version in Version.objects.iterator(5):
        if digest(version.text) != version.sha256:
            yield f"the version {version} is not the one that was published"
        for fault in faults_of([path_of("blobs", version.items)]):
            yield f"the items of the version {version}: {fault}"


CHECKS = [versions_unchanged]
