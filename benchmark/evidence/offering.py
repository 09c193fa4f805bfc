"""The cubes that a form lists: the newest, or those found by a search."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.db.models.expressions import Value
from django.db.models.functions import Coalesce, NullIf

from benchmark.evidence.models import EventCube

MOST_OFFERED = 100


@dataclass(frozen=True)
class CubeOffer:
    choices: list[tuple[str, str]]
    """Each a name and its label."""
    search: str
    partial: bool


def offer_cubes(cubes: QuerySet[EventCube], search: str = "", *, by_group: bool = False) -> CubeOffer:
    """With `by_group`, a group stands once for all of its cubes."""
    if search := search.replace("\0", "").strip():
        cubes = cubes.filter(Q(name__icontains=search) | Q(group__icontains=search))
    called = Coalesce(NullIf("group", Value("")), "name") if by_group else "name"
    newest = cubes.order_by("-created_at").values_list(called, "simulated")
    found: dict[str, bool] = {}
    seen = 0
    while len(found) <= MOST_OFFERED and (more := list(newest[seen : 4 * seen + 2 * MOST_OFFERED])):
        found |= dict(more)
        seen += len(more)
        if seen < 2 * MOST_OFFERED:
            break
    listed = sorted(list(found.items())[:MOST_OFFERED])
    choices = [(name, name + " (simulated)" * simulated) for name, simulated in listed]
    return CubeOffer(choices, search, len(found) > MOST_OFFERED)
