from typing import Any

from django.utils import timezone

from benchmark.evidence.models import EventCube
from benchmark.evidence.partner_access import (
    is_partner_data,
)
from benchmark.partners.models import Access, PartnerGroup


def log_access(user: Any, cube: EventCube, **_: Any) -> None:
    if is_partner_data(cube):
        minute = timezone.now().replace(second=0, microsecond=0)
        Access.objects.bulk_create([Access(user=user, cube=cube, minute=minute)], ignore_conflicts=True)


def hide_task_sets(group: PartnerGroup) -> None:
    """Runs that were made before the cubes became Partner data are the admin's alone from now on."""
    from benchmark.tasks.models import TaskSet

    TaskSet.objects.filter(tasks__cube__partner_groups=group).update(hidden=True)
