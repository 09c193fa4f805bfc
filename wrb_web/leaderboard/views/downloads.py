"""A version's bundle as a zip file. A worker builds it once, and the store keeps it."""

import time
from collections.abc import AsyncIterator
from typing import IO

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.db import connection
from django.http import FileResponse, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from benchmark.evidence import store
from wrb_web.accounts.access import Role, SignedInRequest, public, roles_required
from wrb_web.accounts.models import User
from wrb_web.jobs import services as jobs
from wrb_web.leaderboard.jobs import BUNDLE
from wrb_web.leaderboard.models import Version

BROWSER_WAITS_SECONDS, PROGRAM_WAITS_SECONDS = 3, 60


def _bundle_job(version: Version, owner: User) -> jobs.Job:
    return jobs.remembered(
        BUNDLE,
        owner=owner,
        title=f"Build the bundle of {version}",
        queue="default",
        version_id=version.pk,
        answers_released=version.release.labels_public_at is not None,
    )


@public
@require_safe
def public_bundle(request: HttpRequest, name: str) -> HttpResponseBase:
    """For anybody, of a public version. Its one job is the publisher's, so a visitor's page only asks again."""
    versions = Version.objects.filter(release__public=True).defer("text", "partner_text")
    version = get_object_or_404(versions, name=name.replace("\0", ""))
    _wait(job := _bundle_job(version, version.published_by), BROWSER_WAITS_SECONDS)
    if job.state == jobs.Job.State.DONE:
        return _download(request, jobs.result_of(job)["blob"], f"{version}.zip")
    response = render(
        request, "leaderboard/bundle.html", {"version": version}, status=503 if job.finished else 202
    )
    response["Refresh"] = response["Retry-After"] = "5"
    return response


@roles_required(Role.RESEARCHER)
def bundle_file(request: SignedInRequest, name: str) -> HttpResponseBase:
    """Gives the zip if it is ready soon, and otherwise 202 with a page that follows its making."""
    version = get_object_or_404(Version.objects.defer("text", "partner_text"), name=name.replace("\0", ""))
    job = _bundle_job(version, request.user)
    if "page" not in request.GET:
        in_browser = "text/html" in request.headers.get("Accept", "")
        _wait(job, BROWSER_WAITS_SECONDS if in_browser else PROGRAM_WAITS_SECONDS)
        if job.state == jobs.Job.State.DONE:
            return _download(request, jobs.result_of(job)["blob"], f"{version}.zip")
    status = {jobs.Job.State.DONE.value: 200}.get(job.state, 503 if job.finished else 202)
    response = render(request, "leaderboard/bundle.html", {"version": version, "job": job}, status=status)
    response["Retry-After"] = "5"
    if not job.finished and "page" not in request.GET:
        response["Refresh"] = "0; url=?page"  # So that the page's own reload does not start a download.
    return response


def _wait(job: jobs.Job, seconds: float) -> None:
    if not job.finished and not jobs.workers_running():
        jobs.run_inline(job)
    deadline = time.monotonic() + seconds
    while not job.finished and time.monotonic() < deadline:
        if not connection.in_atomic_block:
            connection.close()  # Back to the pool meanwhile.
        time.sleep(0.25)
        job.refresh_from_db()


def _download(request: HttpRequest, blob: str, filename: str) -> FileResponse:
    stream = store.current().open(store.path_of("blobs", blob))
    response = FileResponse(stream, as_attachment=True, filename=filename, content_type="application/zip")
    if isinstance(request, ASGIRequest):  # Django would read an ordinary file whole before it sent any.
        response.streaming_content = _blocks(stream)
    return response


async def _blocks(stream: IO[bytes]) -> AsyncIterator[bytes]:
    while block := await sync_to_async(stream.read)(2**20):
        yield block
