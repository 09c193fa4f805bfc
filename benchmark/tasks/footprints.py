"""Gives a cube its family as soon as it can pose a task, joined with the cubes that hold the same weather."""

from typing import Any

from django.db import connection
from django.db.models import Max, Min, Q

from benchmark.contracts.protocol import Protocol
from benchmark.evidence.models import EventCube
from benchmark.labels.rules.places import coverage
from benchmark.tasks.families import Families, forget_families, is_stream, is_used
from benchmark.tasks.models import Family, Footprint, Split
from benchmark.tasks.protocols import current_protocol
from benchmark.truth import open_cube

_SETTLING_LOCK = 0x57524246


def footprint_of(cube: EventCube) -> Footprint | None:
    """None for a cube with no observations."""
    from benchmark.contracts.task import TRACKS
    from benchmark.tracks import registry

    if known := Footprint.objects.filter(cube=cube, cube_version__gte=cube.version).first():
        return known
    catalogue = open_cube(cube, cube.version)
    if (observed := coverage(catalogue.truth())) is None:
        return None
    times = registry.decision_times(catalogue, current_protocol().rules, set(TRACKS))
    values: dict[str, Any] = {
        "cube_version": cube.version,
        "first_observed": observed.first,
        "last_observed": observed.last,
        "first_decision": min(times, default=None),
        "last_decision": max(times, default=None),
        "box": observed.bounds,
    }
    return Footprint.objects.update_or_create(cube=cube, defaults=values)[0]


def overlapping(footprint: Footprint) -> list[Footprint]:
    """The other cubes with tasks that observe the same place at the same time."""
    others = Footprint.objects.exclude(cube=footprint.cube).filter(
        cube__simulated=footprint.cube.simulated,
        first_decision__isnull=False,
        first_observed__lte=footprint.last_observed,
        last_observed__gte=footprint.first_observed,
    )
    return [other for other in others.select_related("cube") if _same_place(footprint, other)]


def _same_place(one: Footprint, other: Footprint) -> bool:
    if (a := one.bounds) and (b := other.bounds):
        return a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3]
    # Without positions, only an equal observation shows it.
    first, second = (
        cube.contents.filter(issue_time=None, kind__in=["grid", "table"]).values_list("sha256", "valid_time")
        for cube in (one.cube, other.cube)
    )
    return bool(first.intersection(second)[:1])


def settle(cube: EventCube) -> str | None:
    """Call it in a transaction. Until a task rests on them, a family's blocks follow the cube's growth."""
    footprint = footprint_of(cube)
    if footprint is None or footprint.first_decision is None:
        return None
    with connection.cursor() as cursor:  # Two ingests at once must not each miss the other's cube.
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_SETTLING_LOCK])
    protocol, own = current_protocol().rules, cube.family
    _leave_own_family(cube)
    _join(footprint, protocol)
    cube.refresh_from_db()
    members = Footprint.objects.filter(cube__family=cube.family)
    span = members.aggregate(first=Min("first_decision"), last=Max("last_decision"))
    if not is_used(cube.family) and (streams := [member for member in members if _long(member, protocol)]):
        forget_families(cube.family)
        Families(streams[0].cube, list(span.values()), protocol)
    Families(cube, [footprint.first_decision, footprint.last_decision or footprint.first_decision], protocol)
    cube.refresh_from_db()
    notes = []
    if cube.family != own:
        notes.append(f"It overlaps other cubes in place and time, so it joins their family {cube.family!r}.")
    if cube.restricted and Family.objects.filter(name=cube.family, split=Split.TEST).exists():
        notes.append("Its family is in the test split, so only admins can see it.")
    return " ".join(notes) or None


def _leave_own_family(cube: EventCube) -> None:
    """After a later ingest has named another."""
    if not EventCube.objects.filter(family=cube.name).exists() and not is_used(cube.name):
        left = Family.objects.filter(Q(name=cube.name) | Q(stream=cube.name))
        if left.filter(split=Split.TEST).exists():
            EventCube.objects.filter(pk=cube.pk).update(restricted=False, restricted_from=None)
        left.delete()


def _long(footprint: Footprint, protocol: Protocol) -> bool:
    first, last = footprint.first_decision, footprint.last_decision
    return bool(first and last and is_stream(footprint.cube, [first, last], protocol))


def _join(footprint: Footprint, protocol: Protocol) -> None:
    """A family moves only if it has no tasks and nobody named it. The audit reports the overlaps that remain."""
    group = [footprint, *overlapping(footprint)]

    def fixed(family: str) -> bool:
        return is_used(family) or not EventCube.objects.filter(name=family, family=family).exists()

    def claim(member: Footprint) -> tuple[bool, bool, float]:
        return (_long(member, protocol), fixed(member.cube.family), -member.cube.created_at.timestamp())

    if len(families := {member.cube.family for member in group}) > 1:
        target = max(group, key=claim).cube.family
        for family in families - {target}:
            if not fixed(family):
                forget_families(family)
                EventCube.objects.filter(family=family).update(family=target)
