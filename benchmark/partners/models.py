import uuid

from django.conf import settings
from django.db import models

from benchmark.evidence.models import EventCube


class PartnerGroup(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=120, unique=True)
    members = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="partner_groups", blank=True)
    cubes = models.ManyToManyField(EventCube, related_name="partner_groups", blank=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Access(models.Model):
    """One row for each minute in which a person read a Partner cube. A trigger keeps it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    cube = models.ForeignKey(EventCube, models.PROTECT)
    minute = models.DateTimeField(db_index=True)

    class Meta:
        ordering = ["-minute"]
        constraints = [models.UniqueConstraint(name="one_access_a_minute", fields=["user", "cube", "minute"])]
