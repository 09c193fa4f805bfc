from typing import Any

from benchmark.archives.request import checked
from wrb_web.jobs.services import JobContext, job_handler

FETCH = "archives.fetch"


@job_handler(FETCH)
def fetch_cube(
    job: JobContext, cube: str, requests: list[dict[str, Any]], keep_originals: bool = True
) -> dict[str, Any]:
    from benchmark.archives.fetching import fetch

    return fetch(
        [checked(**request) for request in requests], cube, job.progress, keep_originals=keep_originals
    )
