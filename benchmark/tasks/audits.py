"""Checks that nothing of the test split leaks, for `wrb audit`."""

from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise

from django.db.models import F, Q

from benchmark.evidence.models import EventCube
from benchmark.tasks.models import OPEN_SPLITS, Family, Footprint, Split, StoredTask, TaskSet

_ORDER = [Split.TRAIN.value, Split.DEV.value, Split.TEST.value]


def _splits_during(family: str, first: datetime, last: datetime) -> set[str]:
    blocks = Q(stream=family, starts_at__lte=last, ends_at__gt=first)
    return set(Family.objects.filter(Q(name=family) | blocks).values_list("split", flat=True))


def overlapping_cubes_share_a_split() -> Iterator[str]:
    """Cubes that overlap in place and time share a split"""
    from benchmark.tasks.footprints import footprint_of, overlapping

    for cube in EventCube.objects.all():
        footprint_of(cube)
    for one in Footprint.objects.filter(first_decision__isnull=False).select_related("cube"):
        for other in overlapping(one):
            if one.cube.family < other.cube.family:
                period = (
                    max(one.first_observed, other.first_observed),
                    min(one.last_observed, other.last_observed),
                )
                mine, theirs = (_splits_during(member.cube.family, *period) for member in (one, other))
                if mine and theirs and len(mine | theirs) > 1:
                    yield (
                        f"{one.cube} ({', '.join(sorted(mine))}) and {other.cube} ({', '.join(sorted(theirs))}) "
                        f"hold the same weather from {period[0]:%Y-%m-%d %H:%M} UTC, in different families"
                    )


def tasks_follow_their_families() -> Iterator[str]:
    """Tasks are in their family's split, and streams run from train to test"""
    strays = StoredTask.objects.exclude(split=Split.BUFFER).exclude(split=F("family__split"))
    for name, split in strays.values_list("family__name", "split").distinct():
        yield f"the family {name} has tasks in the split {split}, which is not its own"
    moved = StoredTask.objects.exclude(family__name=F("cube__family")).exclude(
        family__stream=F("cube__family")
    )
    for cube, family in moved.values_list("cube__name", "family__name").distinct():
        yield f"{cube} has left the family {family}, in which it has tasks"
    for earlier, later in pairwise(Family.objects.exclude(stream="").order_by("stream", "starts_at")):
        if earlier.stream == later.stream and _ORDER.index(earlier.split) > _ORDER.index(later.split):
            yield f"{later} is {later.split}, but follows a {earlier.split} block"


def hidden_data_is_the_admins() -> Iterator[str]:
    """Test cubes and their task sets are the admin's alone"""
    for family in Family.objects.filter(split=Split.TEST):
        cubes = EventCube.objects.filter(family=family.stream or family.name, restricted=False)
        for cube in cubes.exclude(restricted_from__lte=family.starts_at) if family.starts_at else cubes:
            yield f"{cube} is open to everybody, but holds the test family {family}"
    closed = [split for split in Split.values if split not in OPEN_SPLITS]
    for task_set in TaskSet.objects.filter(hidden=False, tasks__split__in=closed).distinct():
        yield f"the task set {task_set.pk} is not hidden, but has tasks outside train and dev"


CHECKS = [overlapping_cubes_share_a_split, tasks_follow_their_families, hidden_data_is_the_admins]
