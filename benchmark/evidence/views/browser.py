"""The data browser. Page, scene, frames and tabs each pass the gate for themselves, and each records a sighting."""

import json
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import Max, Min, Q
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods

from benchmark.contracts.base import iso
from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import TIMELESS
from benchmark.displays.viewing import Retrospect, Viewing
from benchmark.evidence.catalogue import load_cube
from benchmark.evidence.models import EventCube
from benchmark.evidence.navigation import BROWSING_ROLES
from benchmark.evidence.services import may_see, open_snapshot, record_sighting, visible_cubes
from benchmark.readers.options import parse_time
from wrb_web.accounts.access import Role, SignedInRequest, roles_required, signed_in

FRAME_COUNTS = (12, 24, 48, 96)
DEFAULT_FRAME_COUNT = 48
_WARNED = "cubes_warned_of"

may_browse = roles_required(*BROWSING_ROLES)


@dataclass(frozen=True)
class Look:
    """One person's look into a cube: at a decision time or, with none, in retrospect."""

    cube: EventCube
    viewing: Viewing
    at: datetime | None


def _cube(request: SignedInRequest, cube_id: UUID) -> EventCube:
    return get_object_or_404(visible_cubes(request.user), pk=cube_id)


def _needs_warning(request: SignedInRequest, cube: EventCube) -> bool:
    return request.user.has_role(Role.FORECASTER) and str(cube.pk) not in request.session.get(_WARNED, [])


def _is_retrospective(request: SignedInRequest) -> bool:
    return request.GET.get("view") == "retrospective"


def _look(request: SignedInRequest, cube: EventCube) -> Look:
    if _needs_warning(request, cube):
        raise PermissionDenied("Open the cube's page first: browsing can bar you from forecasting its cases.")
    if _is_retrospective(request):
        until = parse_time(text) if (text := request.GET.get("until")) else None
        look = Look(cube, Viewing(Retrospect(load_cube(cube).truth(), until), simulated=cube.simulated), None)
    elif text := request.GET.get("at"):
        at = parse_time(text).replace(microsecond=0)
        look = Look(cube, Viewing(open_snapshot(cube, at), simulated=cube.simulated), at)
    else:
        raise Refusal("give a decision time, such as at=2019-06-10T00:30Z")
    if not may_see(request.user, cube, look.at):
        raise PermissionDenied(
            "That part of the cube is held back for testing. Choose an earlier decision time."
        )
    record_sighting(request.user, cube, look.at)
    return look


def _context(request: SignedInRequest, look: Look) -> dict[str, Any]:
    from benchmark.displays.composite import compose

    viewing, query = look.viewing, request.GET
    count = next((n for n in FRAME_COUNTS if str(n) == query.get("frames")), DEFAULT_FRAME_COUNT)
    when = {"at": iso(look.at)} if look.at else {"view": "retrospective", "until": iso(viewing.now)}
    address = reverse("evidence:frame", args=[look.cube.pk])
    composite = compose(
        viewing,
        lambda layer: f"{address}?{urlencode({**when, **layer})}",
        base=query.get("grid", ""),
        compare=query.get("compare", ""),
        panels=[panel.split("|") for panel in query.getlist("panel")],
        frame_count=count,
    )
    return {
        **composite._asdict(),
        "cube": look.cube,
        "at": look.at,
        "time": viewing.now,
        "frame_count": count,
        "frame_counts": FRAME_COUNTS,
        "anything": bool(viewing.snapshot.series()),
    }


def _opening_time(request: SignedInRequest, cube: EventCube) -> datetime | None:
    limit = None if request.user.is_admin else cube.restricted_from
    items = cube.contents.filter(available_time__gt=TIMELESS)
    items = items.filter(available_time__lt=limit) if limit else items
    if request.user.has_role(Role.FORECASTER):
        # A forecaster starts where the least is given away.
        first: datetime | None = items.aggregate(at=Min("available_time"))["at"]
        return first
    # Totals and verifying reports go on for days after the radar loop ends.
    loop = Q(kind="grid", issue_time=None, variable__in=("precipitation_rate", "reflectivity"))
    ends = items.aggregate(loop=Max("available_time", filter=loop), last=Max("available_time"))
    last: datetime | None = ends["loop"] or ends["last"]
    return last


@may_browse
@require_http_methods(["GET", "POST"])
def browse(request: SignedInRequest, cube_id: UUID) -> HttpResponse:
    cube = _cube(request, cube_id)
    if request.method == "POST":
        request.session[_WARNED] = sorted({*request.session.get(_WARNED, []), str(cube.pk)})
        return redirect(request.get_full_path())
    if _needs_warning(request, cube):
        return render(request, "evidence/warning.html", {"cube": cube})
    if not request.GET.get("at") and not _is_retrospective(request):
        at = _opening_time(request, cube)
        return redirect(f"{request.path}?{f'at={iso(at)}' if at else 'view=retrospective'}")
    return render(request, "evidence/browser.html", _context(request, _look(request, cube)))


@may_browse
@require_GET
def scene(request: SignedInRequest, cube_id: UUID) -> HttpResponse:
    """What changes on the page with the decision time."""
    context = _context(request, _look(request, _cube(request, cube_id)))
    return JsonResponse(
        {"scene": context["scene"], "choices": render_to_string("evidence/choices.html", context, request)}
    )


@may_browse
@require_GET
def frame(request: SignedInRequest, cube_id: UUID) -> HttpResponse:
    from benchmark.evidence.browsing import layer_response

    return layer_response(request, _look(request, _cube(request, cube_id)).viewing)


@may_browse
@require_GET
def tab(request: SignedInRequest, cube_id: UUID) -> HttpResponse:
    from benchmark.evidence.browsing import tab_response

    return tab_response(request, _look(request, _cube(request, cube_id)).viewing)


@signed_in
@require_GET
def plot(request: SignedInRequest) -> HttpResponse:
    return HttpResponse(_plot_json(), content_type="application/json")


@cache
def _plot_json() -> str:
    from benchmark.displays.plot import plot_item

    return json.dumps(plot_item())
