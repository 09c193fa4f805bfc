from collections.abc import Iterator

from agentrun.analyst.models import DataSet
from benchmark.evidence import store


def uploads_match_checksums() -> Iterator[str]:
    """Analysts' files match their checksums"""
    uploads = {file["sha256"] for files in DataSet.objects.values_list("files", flat=True) for file in files}
    return store.faults_of(store.path_of("analyst", sha256) for sha256 in sorted(uploads))


CHECKS = [uploads_match_checksums]
