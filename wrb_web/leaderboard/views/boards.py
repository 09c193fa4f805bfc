"""Reading a published version. Strangers see those that an admin has made public."""

import json
from typing import Any
from uuid import UUID

from django.contrib.auth.views import redirect_to_login
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from agentrun.runs.models import StoredEpisode
from agentrun.viewer.caution import shows_truth
from agentrun.viewer.timeline import steps_of
from benchmark.contracts.task import TRACK_TITLES
from benchmark.evidence.models import EventCube
from benchmark.evidence.partner_access import (
    barred_cubes,
)
from benchmark.evidence.services import record_sighting
from benchmark.partners.services import log_access
from wrb_web.accounts.access import public, unauthenticated
from wrb_web.accounts.models import User
from wrb_web.leaderboard.charts import scores_caption, scores_chart, suite_of
from wrb_web.leaderboard.disclosure import as_disclosed, is_open
from wrb_web.leaderboard.listing import listed_items
from wrb_web.leaderboard.models import Version
from wrb_web.leaderboard.presentation import Json, citation, present, title_of
from wrb_web.paging import UncountedPage


def _readable(request: HttpRequest) -> QuerySet[Version]:
    versions = Version.objects.select_related("release").defer("text", "partner_text")
    return versions if request.user.is_authenticated else versions.filter(release__public=True)


def _version(request: HttpRequest, name: str) -> Version:
    return get_object_or_404(_readable(request), name=name.replace("\0", ""))


def _pick(listed: list[Any], number: str) -> tuple[int, Any]:
    if not (number.isdecimal() and len(number) < 6 and 1 <= int(number) <= len(listed)):
        raise Http404
    return int(number), listed[int(number) - 1]


def _partner_boards(request: HttpRequest, version: Version) -> Json | None:
    """For admins, and for those who belong to a group for each of the cubes."""
    user = request.user
    if not isinstance(user, User) or not (user.is_admin or user.partner_groups.exists()):
        return None
    partner = json.loads(version.partner_text)
    cubes = EventCube.objects.filter(pk__in=partner["cubes"])
    if not partner["boards"] or barred_cubes(user).filter(pk__in=cubes).exists():
        return None
    for cube in cubes if "partner" in request.GET else ():
        log_access(user, cube)
    return dict(partner)


@public
@require_safe
def latest(request: HttpRequest) -> HttpResponse:
    if version := _readable(request).first():
        return redirect("leaderboard:version", version.name)
    return render(request, "leaderboard/empty.html")


@public
@require_safe
def version_page(request: HttpRequest, name: str) -> HttpResponse:
    if (
        not request.user.is_authenticated
        and not _readable(request).filter(name=name.replace("\0", "")).exists()
    ):
        return redirect_to_login(request.get_full_path())
    version = _version(request, name)
    partner = _partner_boards(request, version)
    shown = partner if partner and "partner" in request.GET else version.document
    context = {
        "version": version,
        "document": version.document,
        "versions": list(_readable(request)[:30]),
        "successor": Version.objects.filter(supersedes=version).only("name").first(),
        "may_open_successor": _readable(request).filter(supersedes=version).exists(),
        "may_open_corrected": _readable(request).filter(superseded_by=version).exists(),
        "citation": citation(version, request.build_absolute_uri(request.path)),
        "has_partner": partner is not None,
        "is_partner": shown is partner,
    }
    if shown["boards"]:
        fullest = max(range(len(shown["boards"])), key=lambda n: len(shown["boards"][n]["rows"])) + 1
        number, board = _pick(shown["boards"], request.GET.get("board", str(fullest)))
        titles = [title_of(one["axes"]) for one in shown["boards"]]
        context |= {"board": present(board, shown["entries"]), "number": number, "titles": titles}
        scores = scores_chart(board, suite := suite_of(version, board))
        context |= {"suite": suite, "scores": scores, "scores_caption": scores_caption(scores)}
    return render(request, "leaderboard/version.html", context)


@public
@require_safe
def entry_page(request: HttpRequest, name: str, board: int, row: int) -> HttpResponse:
    from agentrun.viewer.tables import metric_table

    version = _version(request, name)
    found = _pick(version.document["boards"], str(board))[1]
    entry, track = _pick(found["rows"], str(row))[1], request.GET.get("track", "")
    items = listed_items(version).filter(board=board, row=row)
    page = UncountedPage(
        items if track in ("", "gwas") else items.filter(track=track.replace("\0", "")), 100, request
    )
    tracks = [
        {**one, "name": key, "title": TRACK_TITLES[key], "table": metric_table(one["metrics"])}
        for key, one in entry["tracks"].items()
        if track in ("", "gwas", key)
    ]
    context: dict[str, Any] = {
        "version": version,
        "number": board,
        "title": title_of(found["axes"]),
        "axes": found["axes"],
        "row": entry,
    }
    context |= {
        "tracks": tracks,
        "page": page,
        "items": [
            {**as_disclosed(listed.item, version), "open": is_open(listed.item, version)} for listed in page
        ],
    }
    return render(
        request,
        "leaderboard/entry.html",
        {**context, "system": version.document["entries"][entry["entry"]]["system"]},
    )


@public
@require_safe
@shows_truth
def episode_page(request: HttpRequest, name: str, episode_id: UUID) -> HttpResponse:
    version = _version(request, name)
    items = [listed.item for listed in listed_items(version).filter(episode=episode_id)]
    if not items or not all(is_open(item, version) for item in items):
        raise Http404
    episode = StoredEpisode.objects.select_related("cube").get(pk=episode_id)
    if request.user.is_authenticated:
        record_sighting(request.user, episode.cube, None)
    return render(
        request,
        "leaderboard/episode.html",
        {"version": version, "items": items, "steps": steps_of(episode.ledger())},
    )


@public
@require_safe
def document(request: HttpRequest, name: str = "") -> HttpResponse:
    """A version as the exact text that was hashed; with no name, the newest."""
    versions = _readable(request)
    if version := (versions.filter(name=name.replace("\0", "")) if name else versions).first():
        return HttpResponse(version.text, content_type="application/json")
    if request.user.is_authenticated:
        raise Http404
    return unauthenticated()
