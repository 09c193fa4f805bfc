"""What other apps ask of the evidence: cubes, snapshots and sightings. `ingestion.ingest` adds to it."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from benchmark.contracts.errors import Refusal
from benchmark.contracts.snapshot import Snapshot
from benchmark.evidence.catalogue import load_cube
from benchmark.evidence.models import EventCube, Sighting
from benchmark.evidence.partner_access import (
    barred_cubes,
    partner_cubes,
    without_partner_data,
)

cube_seen = Signal()
"""Sent with `user` and `cube` at every sighting of a Partner cube, and at most others."""


def find_cubes(names: Iterable[str], *, held_out: bool = True) -> list[EventCube]:
    """The cubes with these names or in these groups, each once. Without `held_out`, a test cube seems not to exist."""
    among = EventCube.objects.all() if held_out else EventCube.objects.filter(restricted=False)
    found: dict[object, EventCube] = {}
    for name in names:
        cubes = among.filter(Q(name=name) | Q(group=name)) if name else []
        if not cubes:
            unhidden = without_partner_data(
                EventCube.objects.filter(restricted=False)
            )  # Anybody may be told.
            known = sorted({group or own for own, group in unhidden.values_list("name", "group")})
            hint = (
                f"the open ones are: {', '.join(known[:20])}"
                if known
                else "make one with `wrb ingest` or `wrb simulate`"
            )
            raise Refusal(f"there is no cube named {name!r}; {hint}")
        found.update({cube.pk: cube for cube in cubes})
    return list(found.values())


def open_snapshot(cube: EventCube, at: datetime, version: int | None = None) -> Snapshot:
    return load_cube(cube, version).at(at)


def record_sighting(user: Any, cube: EventCube, up_to: datetime | None) -> None:
    """Notes that a person saw the cube up to a time, or with None its truth. It never moves back."""
    cube_seen.send(EventCube, user=user, cube=cube)
    sighting, created = Sighting.objects.get_or_create(user=user, cube=cube, defaults={"up_to": up_to})
    if created or sighting.up_to is None or (up_to is not None and up_to <= sighting.up_to):
        return
    earlier = Q(up_to__isnull=False) if up_to is None else Q(up_to__lt=up_to)
    Sighting.objects.filter(earlier, pk=sighting.pk).update(up_to=up_to, seen_at=timezone.now())


def record_truth_seen(user: Any, cubes: QuerySet[EventCube]) -> None:
    """As `record_sighting` with None, in a few queries for any number of cubes."""
    for cube in partner_cubes().filter(pk__in=cubes.values("pk")):
        cube_seen.send(EventCube, user=user, cube=cube)  # For the log of access to Partner data.
    unseen = cubes.exclude(pk__in=Sighting.objects.filter(user=user, up_to=None).values("cube"))
    Sighting.objects.bulk_create(
        (
            Sighting(user=user, cube_id=pk)
            for pk in sorted(set(unseen.order_by().values_list("pk", flat=True).distinct()))
        ),
        update_conflicts=True,
        unique_fields=["user", "cube"],
        update_fields=["up_to", "seen_at"],
    )


def visible_cubes(user: Any) -> QuerySet[EventCube]:
    if user.is_admin:
        return EventCube.objects.all()
    return EventCube.objects.filter(restricted=False).exclude(pk__in=barred_cubes(user))


def may_see(user: Any, cube: EventCube, up_to: datetime | None) -> bool:
    """Whether a person may see the cube up to a time, or with None its truth."""
    if user.is_admin:
        return True
    limit = cube.restricted_from
    in_time = limit is None or (up_to is not None and up_to < limit)
    return in_time and visible_cubes(user).filter(pk=cube.pk).exists()
