import shutil
import tempfile
from pathlib import Path
from typing import Any

from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from benchmark.contracts.errors import Refusal
from wrb_web.accounts.access import Role, SignedInRequest, roles_required
from wrb_web.leaderboard.forms import PublishForm
from wrb_web.leaderboard.models import Release, Version
from wrb_web.leaderboard.presentation import present, title_of

admins = roles_required(Role.ADMIN)


@admins
def new_version(request: SignedInRequest) -> HttpResponse:
    from wrb_web.leaderboard import publishing

    corrected = (
        Version.objects.filter(name=request.GET.get("corrects", "").replace("\0", ""))
        .values_list("pk", flat=True)
        .first()
    )
    form = PublishForm(request.POST or None, initial={"supersedes": corrected})
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        chosen = dict(form.cleaned_data)
        name, runs = chosen.pop("name"), list(chosen.pop("runs"))
        try:
            if "publish" in request.POST:
                return redirect(
                    "leaderboard:version", publishing.publish(request.user, name, runs, **chosen).name
                )
            publishing.check_name(name)
            made, last = publishing.draft(runs), chosen["supersedes"] or Version.objects.first()
            changes = publishing.changes(last.document["boards"], made.boards) if last else []
            context |= {
                "draft": made,
                "last": last,
                "boards": [present(board, made.public.entries) for board in made.boards],
                "changes": [{**change, "board": title_of(change["axes"])} for change in changes],
            }
        except Refusal as refusal:
            form.add_error(None, str(refusal))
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
