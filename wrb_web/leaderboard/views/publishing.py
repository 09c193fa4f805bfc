import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from wrb_web.accounts.access import Role, SignedInRequest, roles_required
from wrb_web.jobs import services as jobs
from wrb_web.leaderboard.forms import PublishForm
from wrb_web.leaderboard.jobs import PUBLISH
from wrb_web.leaderboard.models import Release, Version
from wrb_web.leaderboard.presentation import present, title_of

admins = roles_required(Role.ADMIN)


@admins
def new_version(request: SignedInRequest) -> HttpResponse:
    """A large version takes minutes to check, so both its preview and its publication are jobs."""
    if request.method != "POST" and "job" in request.GET:
        return _follow(request)
    corrected = (
        Version.objects.filter(name=request.GET.get("corrects", "").replace("\0", ""))
        .values_list("pk", flat=True)
        .first()
    )
    form = PublishForm(request.POST or None, initial={"supersedes": corrected})
    if form.is_valid():
        chosen, preview = form.cleaned_data, "publish" not in request.POST
        chosen["runs"] = [run.pk for run in chosen["runs"]]
        chosen["supersedes"] = chosen["supersedes"] and chosen["supersedes"].pk
        title = f"{'Preview' if preview else 'Publish'} the version {chosen['name']}"
        job = jobs.enqueue(PUBLISH, owner=request.user, title=title, chosen=chosen, preview=preview)
        if not jobs.workers_running():
            jobs.run_inline(job)
        return redirect(f"{request.path}?job={job.pk}#preview")
    return render(request, "leaderboard/publish.html", {"form": form})


def _follow(request: SignedInRequest) -> HttpResponse:
    try:
        job = get_object_or_404(jobs.Job, kind=PUBLISH, pk=request.GET["job"])
    except ValidationError:
        raise Http404 from None
    result = job.result or {}
    if "name" in result:
        return redirect("leaderboard:version", result["name"])
    context: dict[str, Any] = {"form": PublishForm(initial=job.arguments["chosen"]), "job": job}
    if "preview" in result:
        made = json.loads(result["preview"])
        context |= {
            "draft": made,
            "boards": [present(board, made["entries"]) for board in made["boards"]],
            "changes": [{**change, "board": title_of(change["axes"])} for change in made["changes"]],
        }
    return render(request, "leaderboard/publish.html", context)


@admins
@require_POST
def release(request: SignedInRequest, name: str) -> HttpResponse:
    releases = Release.objects.filter(version=get_object_or_404(Version, name=name))
    if "labels" in request.POST:
        releases.filter(labels_public_at=None).update(labels_public_at=timezone.now())
    else:
        releases.update(public=request.POST.get("public") == "yes")
    return redirect("leaderboard:version", name)


@roles_required(Role.RESEARCHER)
def bundle_file(request: SignedInRequest, name: str) -> FileResponse:
    from wrb_web.leaderboard.bundles import export

    version = get_object_or_404(Version, name=name)
    with tempfile.TemporaryDirectory() as scratch:
        export(version, folder := Path(scratch) / "bundle")
        return FileResponse(
            Path(shutil.make_archive(str(folder), "zip", folder)).open("rb"),
            as_attachment=True,
            filename=f"{name}.zip",
        )
