"""The list of cubes."""

from datetime import UTC, date, datetime, time
from typing import Any, get_args

from django.db import connection
from django.db.models import Count, Exists, F, Max, Min, OuterRef, Prefetch, Q, QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_GET

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import TIMELESS, SourceKind
from benchmark.evidence.models import EventCube, Membership, Source
from benchmark.evidence.navigation import BROWSING_ROLES
from benchmark.evidence.services import visible_cubes
from wrb_web.accounts.access import SignedInRequest, roles_required
from wrb_web.accounts.models import Role
from wrb_web.paging import UncountedPage

PAGE_SIZE = 25
_FEW_OBJECTS = 2000
_DATED = ~Q(item__valid_time=TIMELESS)
BASES = {"recorded": "Recorded", "rule": "By rule", "assumed": "Assumed", "unknown": "Retrospective only"}


@roles_required(*BROWSING_ROLES)
@require_GET
def cube_list(request: SignedInRequest) -> HttpResponse:
    cubes = visible_cubes(request.user)
    sources, held = Source.objects.order_by("name"), Membership.objects.all()
    if not request.user.is_admin:
        # That a cube has storm reports says how its weather turned out.
        sources = sources.exclude(card__kind="report")
        before = Q(cube__restricted_from=None) | Q(item__available_time__lt=F("cube__restricted_from"))
        held = held.filter(before).exclude(item__variable="storm_report")
    found = _filtered(cubes, sources, held, request.GET).prefetch_related(Prefetch("sources", sources))
    page = UncountedPage(found, PAGE_SIZE, request)
    summaries = _summaries(held.filter(cube__in=list(page)))
    kinds = [kind for kind in get_args(SourceKind) if request.user.is_admin or kind != "report"]
    context = {
        "page": page,
        "rows": [(cube, summaries.get(cube.pk, {})) for cube in page],
        "any_cubes": cubes.exists(),
        "kinds": {kind: kind.capitalize().replace("Ai_", "AI ") for kind in sorted(kinds)},
        "bases": BASES,
        "may_fetch": request.user.may_act_as(Role.RESEARCHER),
    }
    return render(request, "evidence/cubes.html", context)


def _filtered(
    cubes: QuerySet[EventCube], sources: QuerySet[Source], members: QuerySet[Membership], query: QueryDict
) -> QuerySet[EventCube]:
    text, data, kind, basis = (query.get(key, "").replace("\0", "") for key in ("q", "data", "kind", "basis"))
    sources, held = sources.filter(cube=OuterRef("pk")), members.filter(cube=OuterRef("pk"))
    names = _source_names() if text else []
    for word in text.split():
        # A family only by its whole name, since a simulated one holds its seed.
        named = Q(name__icontains=word) | Q(group__icontains=word) | Q(family__iexact=word)
        cubes = cubes.filter(
            named | Exists(sources.filter(name__in=[name for name in names if word.lower() in name.lower()]))
        )
    if data in ("real", "simulated"):
        cubes = cubes.filter(simulated=data == "simulated")
    if kind:
        cubes = cubes.filter(Exists(sources.filter(card__kind=kind)))
    if basis in BASES:
        cubes = cubes.filter(Exists(held.filter(item__basis=basis)))
    if query.get("from") or query.get("to"):
        first = datetime.combine(_day(query, "from", date.min), time.min, UTC)
        last = datetime.combine(_day(query, "to", date.max), time.max, UTC)
        begun = Q(item__valid_time__lte=last) | Q(item__first_valid_time__lte=last)
        during = members.filter(begun, _DATED, item__valid_time__gte=first)
        # A short period is found from its objects, and a long one by trying cube after cube.
        few = list(during.values_list("cube", flat=True)[: _FEW_OBJECTS + 1])
        found = Q(pk__in=set(few)) if len(few) <= _FEW_OBJECTS else Exists(during.filter(cube=OuterRef("pk")))
        cubes = cubes.filter(found)
    return cubes


def _source_names() -> list[str]:
    """Steps through the index from one name to the next, where DISTINCT would read every cube's row."""
    with connection.cursor() as cursor:
        cursor.execute(
            "WITH RECURSIVE found (name) AS (SELECT min(name) FROM evidence_source UNION ALL"
            " SELECT (SELECT min(name) FROM evidence_source WHERE name > found.name) FROM found WHERE name IS NOT NULL)"
            " SELECT name FROM found WHERE name IS NOT NULL"
        )
        return [name for (name,) in cursor.fetchall()]


def _day(query: QueryDict, key: str, default: date) -> date:
    try:
        return date.fromisoformat(text.strip()) if (text := str(query.get(key, ""))) else default
    except ValueError:
        raise Refusal(f"{key}={query[key]!r} is not a date; write it as 2019-06-10") from None


def _summaries(held: QuerySet[Membership]) -> dict[Any, Any]:
    rows = held.values("cube").annotate(
        count=Count("item"),
        first=Min("item__valid_time", filter=_DATED),
        last=Max("item__valid_time", filter=_DATED),
        assumed=Count("item", filter=Q(item__basis="assumed")),
        undated=Count("item", filter=Q(item__basis="unknown")),
    )
    return {row["cube"]: row for row in rows}
