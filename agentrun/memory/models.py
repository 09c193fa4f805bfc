import uuid

from django.conf import settings
from django.db import models

from agentrun.memory.policy import MemoryPolicy
from agentrun.runs.models import Run, StoredEpisode


class Bank(models.Model):
    """One run's memory. Its version is the number of the last item written."""

    run = models.OneToOneField(Run, models.PROTECT, primary_key=True, related_name="bank")
    policy = models.JSONField()
    curated = models.PositiveIntegerField(
        default=0, help_text="How many of the run's episodes it has learned from."
    )
    version = models.PositiveIntegerField(default=0)

    @property
    def rules(self) -> MemoryPolicy:
        return MemoryPolicy.model_validate(self.policy)


class Item(models.Model):
    """Never changed but for its state: what replaces it is a new item, with this one as its parent."""

    class Type(models.TextChoices):
        RELIABILITY = "reliability"
        PROCEDURAL = "procedural"
        FAILURE = "failure"
        EPISODIC = "episodic"
        DECISION = "decision"

    class State(models.TextChoices):
        ACTIVE = "active"
        QUARANTINED = "quarantined"
        ROLLED_BACK = "rolled_back"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    bank = models.ForeignKey(Bank, models.PROTECT, related_name="items", db_index=False)
    number = models.PositiveIntegerField()
    type = models.CharField(max_length=12, choices=Type.choices)
    key = models.CharField(max_length=64, help_text="Of its type and scope.")
    scope = models.JSONField()
    model_version = models.TextField(blank=True, help_text="Of the sources that it is about.")
    content = models.JSONField()
    basis = models.CharField(max_length=12, help_text="truth, ledger or participant.")
    episode = models.ForeignKey(StoredEpisode, models.PROTECT, related_name="memory_items", db_index=False)
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children", db_index=False)
    confidence = models.FloatField()
    conflict = models.TextField(blank=True, help_text="Why it was not trusted.")
    effective_at = models.DateTimeField(help_text="When the truth that it rests on became available.")
    expires_at = models.DateTimeField()
    state = models.CharField(max_length=12, choices=State.choices)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(name="one_item_a_number", fields=["bank", "number"])]
        indexes = [models.Index(name="items_by_key", fields=["bank", "key", "-number"])]


class Intervention(models.Model):
    """What an expert did to a Human-Governed memory."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="interventions")
    expert = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    action = models.CharField(max_length=12)
    number = models.PositiveIntegerField(
        help_text="Of the item; for a rollback, of the version gone back to."
    )
    at_version = models.PositiveIntegerField()
    reason = models.TextField()
    minutes = models.FloatField()
    made_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
