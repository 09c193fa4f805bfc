import json
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from wrb_web.accounts.access import Role, SignedInRequest, roles_required
from wrb_web.jobs import services as jobs
from wrb_web.leaderboard.disclosure import release_answers
from wrb_web.leaderboard.forms import PublishForm
from wrb_web.leaderboard.jobs import PUBLISH
from wrb_web.leaderboard.models import Release, Version
from wrb_web.leaderboard.presentation import present, title_of
from wrb_web.leaderboard.views.downloads import bundle_file as bundle_file

admins = roles_required(Role.ADMIN)


@admins
def new_version(request: SignedInRequest) -> HttpResponse:
    """A large version takes minutes to check, so both its preview and its publication are jobs."""
    if request.method != "POST" and "job" in request.GET:
        return _follow(request)
    named = Version.objects.filter(name=request.GET.get("corrects", "").replace("\0", ""))
    corrected, public = named.values_list("pk", "release__public").first() or (None, False)
    form = PublishForm(request.POST or None, initial={"supersedes": corrected, "public": public})
    if form.is_valid():
        chosen = form.chosen()
        previewed = _fingerprint_of_preview(request, chosen) if "publish" in request.POST else ""
        if "publish" in request.POST and not previewed:
            messages.warning(
                request, "Nothing was published: these choices had not been previewed. Here they are."
            )
        title = f"{'Publish' if previewed else 'Preview'} the version {chosen['name']}"
        job = jobs.enqueue(
            PUBLISH,
            owner=request.user,
            title=title,
            chosen=chosen,
            preview=not previewed,
            previewed=previewed,
        )
        if not jobs.workers_running():
            jobs.run_inline(job)
        return redirect(f"{request.path}?job={job.pk}#preview")
    return render(request, "leaderboard/publish.html", {"form": form})


def _fingerprint_of_preview(request: SignedInRequest, chosen: dict[str, Any]) -> str:
    """Of the preview that the page showed, provided that it was of these very choices."""
    with suppress(ValidationError):
        shown = jobs.Job.objects.filter(
            kind=PUBLISH, pk=request.POST.get("previewed", ""), state="done"
        ).first()
        if shown and shown.arguments["preview"] and shown.arguments["chosen"] == chosen:
            return str(json.loads(jobs.result_of(shown)["preview"]).get("fingerprint", ""))
    return ""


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
    version = get_object_or_404(Version, name=name)
    if "labels" in request.POST:
        release_answers(version)
    else:
        Release.objects.filter(version=version).update(public=request.POST.get("public") == "yes")
    return redirect("leaderboard:version", name)
