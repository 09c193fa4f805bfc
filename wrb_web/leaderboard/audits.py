from collections.abc import Iterator

from benchmark.contracts.base import digest
from benchmark.contracts.errors import StoreFault
from benchmark.evidence.store import get_blob
from wrb_web.leaderboard.models import Version


def versions_unchanged() -> Iterator[str]:
    """Published versions match their checksums"""
    for version in Version.objects.iterator(5):
        if digest(version.text) != version.sha256:
            yield f"the version {version} is not the one that was published"
        try:
            get_blob(version.items)
        except StoreFault as fault:
            yield f"the items of the version {version}: {fault}"


CHECKS = [versions_unchanged]
