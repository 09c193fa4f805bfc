"""The list of cubes."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Exists, Max, Min, OuterRef, Q, QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_GET

from benchmark.evidence.models import EventCube, Membership, Source
from benchmark.evidence.navigation import BROWSING_ROLES
from benchmark.evidence.services import visible_cubes
from wrb_web.accounts.access import SignedInRequest, roles_required

PAGE_SIZE = 25
BASES = {"recorded": "Recorded", "rule": "By rule", "assumed": "Assumed", "unknown": "Retrospective only"}


@roles_required(*BROWSING_ROLES)
@require_GET
def cube_list(request: SignedInRequest) -> HttpResponse:
    cubes = visible_cubes(request.user)
    found = _filtered(cubes, request.GET).prefetch_related("sources")
    page = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    summaries = _summaries(list(page))
    kinds = Source.objects.filter(cube__in=cubes).values_list("card__kind", flat=True).distinct()
    context = {
        "page": page,
        "rows": [(cube, summaries.get(cube.pk, {})) for cube in page],
        "any_cubes": cubes.exists(),
        "kinds": sorted(kinds),
        "bases": BASES,
    }
    return render(request, "evidence/cubes.html", context)


def _filtered(cubes: QuerySet[EventCube], query: QueryDict) -> QuerySet[EventCube]:
    text, data, kind, basis = (query.get(key, "").replace("\0", "") for key in ("q", "data", "kind", "basis"))
    sources = Source.objects.filter(cube=OuterRef("pk"))
    for word in text.split():
        named = Q(name__icontains=word) | Q(group__icontains=word) | Q(family__icontains=word)
        cubes = cubes.filter(named | Exists(sources.filter(name__icontains=word)))
    if data in ("real", "simulated"):
        cubes = cubes.filter(simulated=data == "simulated")
    if kind:
        cubes = cubes.filter(Exists(sources.filter(card__kind=kind)))
    if basis in BASES:
        cubes = cubes.filter(Exists(Membership.objects.filter(cube=OuterRef("pk"), item__basis=basis)))
    return cubes


def _summaries(cubes: list[EventCube]) -> dict[Any, Any]:
    rows = (
        Membership.objects.filter(cube__in=cubes)
        .values("cube")
        .annotate(
            count=Count("item"),
            first=Min("item__valid_time", filter=~Q(item__kind="layer")),
            last=Max("item__valid_time", filter=~Q(item__kind="layer")),
            assumed=Count("item", filter=Q(item__basis="assumed")),
            undated=Count("item", filter=Q(item__basis="unknown")),
        )
    )
    return {row["cube"]: row for row in rows}
