import uuid
from functools import cached_property, lru_cache

from django.db import models
from pydantic_core import to_json

from benchmark.contracts.protocol import Protocol
from benchmark.contracts.task import Task
from benchmark.evidence.models import EventCube


class Split(models.TextChoices):
    TRAIN = "train"
    DEV = "dev"
    TEST = "test"
    BUFFER = "buffer", "Buffer between splits"


OPEN_SPLITS = (Split.TRAIN, Split.DEV)
"""What those who are not admins may run and see."""


class ProtocolVersion(models.Model):
    """Immutable. New tasks are built under the newest of the format that they ask for."""

    number = models.PositiveIntegerField(primary_key=True)
    document = models.TextField(help_text="The exact JSON text that was hashed.")
    sha256 = models.CharField(max_length=64)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]

    def __str__(self) -> str:
        return f"Protocol {self.number}"

    @property
    def rules(self) -> Protocol:
        return _parsed(self.document)


@lru_cache(maxsize=32)
def _parsed(document: str) -> Protocol:
    return Protocol.model_validate_json(document)


class Family(models.Model):
    """One storm system, or one block of a stream. Its split never changes."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.TextField(unique=True)
    split = models.CharField(max_length=6, choices=Split.choices)
    stream = models.TextField(
        blank=True, db_index=True, help_text="For a block: the stream that it is cut from."
    )
    starts_at = models.DateTimeField(null=True)
    ends_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Footprint(models.Model):
    """Where and when a cube's radar and stations observe, and when it decides."""

    cube = models.OneToOneField(EventCube, models.CASCADE, primary_key=True)
    cube_version = models.PositiveIntegerField()
    box = models.JSONField(null=True, help_text="West, south, east and north, if the place is known.")
    first_observed = models.DateTimeField()
    last_observed = models.DateTimeField()
    first_decision = models.DateTimeField(null=True)
    last_decision = models.DateTimeField(null=True)

    @property
    def bounds(self) -> tuple[float, float, float, float] | None:
        return tuple(self.box) if self.box else None


class Survey(models.Model):
    """Notes that a track's tasks were posed at a time, even if there were none."""

    cube = models.ForeignKey(EventCube, models.CASCADE, db_index=False)
    cube_version = models.PositiveIntegerField()
    protocol = models.ForeignKey(ProtocolVersion, models.PROTECT)
    decision_time = models.DateTimeField()
    track = models.CharField(max_length=2)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="surveyed_once", fields=["cube", "cube_version", "protocol", "decision_time", "track"]
            )
        ]


FIRST_EXCERPT = 1000
"""A task from this `order` on is a part of another, cut for a study. No task set takes it."""


class StoredTask(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    cube = models.ForeignKey(EventCube, models.PROTECT, related_name="tasks", db_index=False)
    cube_version = models.PositiveIntegerField(help_text="Later ingests do not change what this task sees.")
    protocol = models.ForeignKey(ProtocolVersion, models.PROTECT)
    family = models.ForeignKey(Family, models.PROTECT, related_name="tasks")
    split = models.CharField(max_length=6, choices=Split.choices)
    track = models.CharField(max_length=2)
    contract = models.CharField(max_length=60)
    hazard = models.CharField(max_length=20)
    decision_time = models.DateTimeField()
    order = models.PositiveSmallIntegerField(help_text="Among its track's tasks at this snapshot.")
    document = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="task_posed_once",
                fields=["cube", "cube_version", "protocol", "decision_time", "track", "order"],
            )
        ]

    def __str__(self) -> str:
        return f"{self.contract} at {self.decision_time:%Y-%m-%d %H:%M} UTC"

    @cached_property
    def task(self) -> Task:
        return Task.model_validate_json(self.document)

    @staticmethod
    def document_of(task: Task) -> str:
        return to_json(task.stored_form()).decode()


class Sample(models.TextChoices):
    ALL = "all", "Every case of its cubes"
    DEPLOYMENT = "deployment", "Deployment Stream"
    CHALLENGE = "challenge", "Challenge Set, weighted"
    CHALLENGE_VISIBLE = "challenge-visible", "Challenge Set, chosen on visible evidence"
    DIAGNOSTIC = "diagnostic", "Diagnostic, chosen by outcome"


class TaskSet(models.Model):
    """A fixed collection of tasks. The same tasks are always the same set, so runs on it can be compared."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    key = models.CharField(max_length=64, unique=True, help_text="Of its tasks' ids.")
    title = models.TextField()
    protocol = models.ForeignKey(ProtocolVersion, models.PROTECT)
    selection = models.JSONField(help_text="How it was first chosen.")
    tasks = models.ManyToManyField(StoredTask, related_name="sets")
    card = models.JSONField(help_text="Counts of families, decision times and tasks, with tracks and splits.")
    sample = models.CharField(max_length=20, choices=Sample.choices, default=Sample.ALL)
    weights = models.JSONField(
        default=dict, help_text="By task id, where not 1. They tell of outcomes, so they are truth."
    )
    simulated = models.BooleanField(help_text="Some of its data is.")
    hidden = models.BooleanField(help_text="It has tasks that are the admin's alone.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.title
