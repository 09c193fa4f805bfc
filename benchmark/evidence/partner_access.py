"""Who may use Partner data. Every page, service and command asks here.

A cube is Partner data if a partner group holds it. An admin may use any; anybody else, those of their own groups.
"""

from typing import Any

from django.db.models import QuerySet

from benchmark.evidence.models import EventCube


def partner_cubes() -> QuerySet[EventCube]:
    return EventCube.objects.filter(partner_groups__isnull=False).distinct()


def is_partner_data(cube: EventCube) -> bool:
    return cube.partner_groups.exists()


def without_partner_data(cubes: QuerySet[EventCube]) -> QuerySet[EventCube]:
    """For work whose results others may see, such as a fit or an open run."""
    return cubes.filter(partner_groups=None)


def barred_cubes(user: Any) -> QuerySet[EventCube]:
    """The Partner cubes that this person may not use."""
    return (
        EventCube.objects.none() if user.is_admin else partner_cubes().exclude(partner_groups__members=user)
    )
