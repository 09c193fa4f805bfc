import uuid

from django.conf import settings
from django.db import models


class Owned(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class DataSet(Owned):
    name = models.CharField(max_length=100)
    shared = models.BooleanField(default=False)
    simulated = models.BooleanField(default=False)
    files = models.JSONField(default=list, help_text="Each with name, sha256 and bytes.")


class Region(Owned):
    """A shared region is in everybody's gazetteer, and only an admin adds one."""

    names = models.JSONField()
    geojson = models.TextField()
    shared = models.BooleanField(default=False)


class Conversation(Owned):
    data_set = models.ForeignKey(DataSet, models.CASCADE, null=True, blank=True)
    cube = models.ForeignKey("evidence.EventCube", models.CASCADE, null=True, blank=True, related_name="+")
    at = models.DateTimeField(
        null=True, blank=True, help_text="A cube's decision time; null for the latest allowed."
    )
    context = models.JSONField(default=dict)

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="conversation_has_one_source",
                condition=models.Q(data_set__isnull=True) ^ models.Q(cube__isnull=True),
            )
        ]

    @property
    def source(self) -> "DataSet | models.Model | None":
        return self.data_set or self.cube


class Turn(models.Model):
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="turns")
    question = models.TextField()
    reply = models.JSONField()

    class Meta:
        ordering = ["pk"]


class Report(Owned):
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="reports")
    every_days = models.PositiveSmallIntegerField(default=0, help_text="0 for no schedule.")
    ran_at = models.DateTimeField()
    sections = models.JSONField(default=list, help_text="Each with question, context and reply.")


class Watch(Owned):
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="watches")
    condition = models.CharField(max_length=500)
    context = models.JSONField()
    days_passed = models.PositiveIntegerField(
        help_text="How many days had passed the threshold at the last check."
    )
    fault = models.TextField(blank=True)


class Notice(Owned):
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+")
    text = models.TextField()
