"""The data browser. Page, scene and frames each pass the gate for themselves, and each records a sighting."""

import json
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import Max, Min
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods

from benchmark.contracts.base import iso
from benchmark.contracts.errors import Refusal
from benchmark.contracts.snapshot import Holdings, NoSuchObject
from benchmark.evidence import browsing
from benchmark.evidence.catalogue import load_cube
from benchmark.evidence.maps import frame_response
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
    holdings: Holdings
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
        look = Look(cube, load_cube(cube).truth(), None)
    elif text := request.GET.get("at"):
        at = parse_time(text).replace(microsecond=0)
        look = Look(cube, open_snapshot(cube, at), at)
    else:
        raise Refusal("give a decision time, such as at=2019-06-10T00:30Z")
    if not may_see(request.user, cube, look.at):
        raise PermissionDenied(
            "That part of the cube is held back for testing. Choose an earlier decision time."
        )
    record_sighting(request.user, cube, look.at)
    return look


def _context(request: SignedInRequest, look: Look) -> dict[str, Any]:
    until = parse_time(text) if look.at is None and (text := request.GET.get("until")) else None
    layers = browsing.drawable(look.holdings, until)
    base = request.GET.get("grid", "")
    base = base if base in layers else next(iter(layers), "")
    count = next((n for n in FRAME_COUNTS if str(n) == request.GET.get("frames")), DEFAULT_FRAME_COUNT)
    scene = None
    if layers:
        query = urlencode({"at": iso(look.at)} if look.at else {"view": "retrospective"})
        url = f"{reverse('evidence:frame', args=[look.cube.pk])}?{query}"
        scene = browsing.scene_of(
            look.holdings, layers, base=base, frame_count=count, frame_url=url, simulated=look.cube.simulated
        )
    newest = max((items[-1].valid_time for items in layers.values()), default=None)
    return {
        "cube": look.cube,
        "at": look.at,
        "time": look.at or until or newest,
        "scene": scene,
        "layer_names": list(layers),
        "base": base,
        "frame_count": count,
        "frame_counts": FRAME_COUNTS,
        "series": [_series_row(look.holdings, *series) for series in look.holdings.series()],
    }


def _series_row(holdings: Holdings, source: str, variable: str) -> dict[str, Any]:
    items = holdings.objects_of(source, variable)
    return {
        "card": holdings.card(source),
        "count": len(items),
        "newest": max(items, key=lambda item: item.valid_time),
        "bases": sorted({item.basis for item in items}),
    }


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
        # A forecaster starts where the least is given away.
        pick = Min if request.user.has_role(Role.FORECASTER) else Max
        limit = None if request.user.is_admin else cube.restricted_from
        items = cube.contents.filter(available_time__lt=limit) if limit else cube.contents
        at = items.aggregate(at=pick("available_time"))["at"]
        return redirect(f"{request.path}?{f'at={iso(at)}' if at else 'view=retrospective'}")
    return render(request, "evidence/browser.html", _context(request, _look(request, cube)))


@may_browse
@require_GET
def scene(request: SignedInRequest, cube_id: UUID) -> HttpResponse:
    """What changes on the page with the decision time."""
    context = _context(request, _look(request, _cube(request, cube_id)))
    holdings = render_to_string("evidence/holdings.html", context)
    return JsonResponse({"scene": context["scene"], "holdings": holdings})


@may_browse
@require_GET
def frame(request: SignedInRequest, cube_id: UUID) -> HttpResponse:
    look = _look(request, _cube(request, cube_id))
    try:
        values, scale = browsing.frame_values(
            look.holdings, request.GET.get("frame", ""), request.GET.get("on", "")
        )
    except NoSuchObject:
        raise Http404("There is no such frame.") from None
    return frame_response(request, values, scale)


@signed_in
@require_GET
def plot(request: SignedInRequest) -> HttpResponse:
    return HttpResponse(_plot_json(), content_type="application/json")


@cache
def _plot_json() -> str:
    from benchmark.displays.plot import plot_item

    return json.dumps(plot_item())
