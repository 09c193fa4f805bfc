"""The catalogue. Payloads lie in the store."""

import uuid
from typing import get_args

from django.conf import settings
from django.db import models
from django.db.models import Q

from benchmark.contracts.objects import Basis, ObjectKind


class StoredObject(models.Model):
    """An immutable source object. The same values with another availability are another object."""

    key = models.CharField(primary_key=True, max_length=64, help_text="Of header, values and availability.")
    source = models.TextField()
    kind = models.CharField(max_length=8)
    variable = models.TextField()
    units = models.TextField()
    valid_time = models.DateTimeField()
    first_valid_time = models.DateTimeField(null=True)
    window_hours = models.FloatField()
    issue_time = models.DateTimeField(null=True)
    revision = models.IntegerField()
    model_version = models.TextField(blank=True)
    part = models.TextField(blank=True)
    flags = models.JSONField(default=list)
    available_time = models.DateTimeField(null=True)
    basis = models.CharField(max_length=8)
    retrieved_at = models.DateTimeField()
    sha256 = models.CharField(max_length=64)
    path = models.TextField(help_text="Within the store.")
    row_start = models.IntegerField(null=True)
    row_stop = models.IntegerField(null=True)

    class Meta:
        # For searches of the cubes by period and by basis.
        indexes = [models.Index(fields=[name]) for name in ("valid_time", "first_valid_time", "basis")]
        constraints = [
            models.CheckConstraint(name="object_kind_known", condition=Q(kind__in=get_args(ObjectKind))),
            models.CheckConstraint(name="object_basis_known", condition=Q(basis__in=get_args(Basis))),
            models.CheckConstraint(
                name="object_dated_unless_basis_unknown",
                condition=Q(basis="unknown", available_time__isnull=True)
                | (~Q(basis="unknown") & Q(available_time__isnull=False)),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.source} {self.variable} at {self.valid_time:%Y-%m-%d %H:%M:%S} UTC"


class EventCube(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=120, unique=True)
    simulated = models.BooleanField(default=False)
    group = models.CharField(
        max_length=120, blank=True, db_index=True, help_text="Selects many cubes at once."
    )
    family = models.CharField(max_length=120)
    continuous = models.BooleanField(default=False)
    restricted = models.BooleanField(default=False, help_text="For admins only.")
    restricted_from = models.DateTimeField(null=True, help_text="From this time on, for admins only.")
    version = models.PositiveIntegerField(default=0, help_text="Rises with each change of the contents.")
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
    contents: "models.ManyToManyField[StoredObject, Membership]" = models.ManyToManyField(
        StoredObject, through="Membership", related_name="cubes"
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    cube = models.ForeignKey(EventCube, models.CASCADE, db_index=False)
    item = models.ForeignKey(StoredObject, models.PROTECT)
    added_in = models.PositiveIntegerField(default=0, help_text="The cube's first version to hold it.")

    class Meta:
        constraints = [models.UniqueConstraint(name="object_once_a_cube", fields=["cube", "item"])]


class FormerMembership(models.Model):
    """A retrospective object that a dated twin replaced. Earlier versions of the cube still hold it."""

    cube = models.ForeignKey(EventCube, models.CASCADE)
    item = models.ForeignKey(StoredObject, models.PROTECT)
    added_in = models.PositiveIntegerField()
    withdrawn_in = models.PositiveIntegerField()


class Source(models.Model):
    """A feed's card. Each cube has its own, so that no ingest elsewhere changes what its participants see."""

    cube = models.ForeignKey(EventCube, models.CASCADE, related_name="sources")
    name = models.TextField()
    card = models.JSONField()
    named = models.BooleanField(default=False, help_text="Named at ingest: naming it again brings its rule.")
    assumed = models.BooleanField(default=False, help_text="Its latency is a what-if.")

    class Meta:
        constraints = [models.UniqueConstraint(name="source_once_a_cube", fields=["cube", "name"])]
        indexes = [models.Index(name="sources_by_name", fields=["name", "cube"])]


class Original(models.Model):
    """A file as it was given, kept in the store under its checksum."""

    cube = models.ForeignKey(EventCube, models.CASCADE, related_name="originals")
    name = models.TextField()
    sha256 = models.CharField(max_length=64)
    size = models.BigIntegerField()
    options = models.JSONField(help_text="How it was ingested.")
    origin = models.JSONField(default=dict, help_text="Where it lay, and how it was fetched.")
    added_in = models.PositiveIntegerField(default=0, help_text="The cube's version that its ingest made.")


class Sighting(models.Model):
    """The furthest that a person has seen into a cube."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="sightings")
    cube = models.ForeignKey(EventCube, models.CASCADE, related_name="sightings")
    up_to = models.DateTimeField(null=True, help_text="Empty: they have seen the truth.")
    seen_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_sighting_a_cube", fields=["user", "cube"])]
