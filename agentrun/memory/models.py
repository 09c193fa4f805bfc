import uuid
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import models

from agentrun.memory.policy import MemoryPolicy
from agentrun.runs.models import Run, StoredEpisode


class Bank(models.Model):
    """One run's memory. Each item, intervention and change of policy takes the next version."""

    run = models.OneToOneField(Run, models.PROTECT, primary_key=True, related_name="bank")
    policy = models.JSONField(help_text="The one that it began with.")
    changes = models.JSONField(default=list, help_text="Later policies, each with its `version` and `since`.")
    cubes = models.JSONField(default=list, help_text="Their ids, in the order met. Each is one region.")
    clock = models.DateTimeField(
        null=True, help_text="It has learned from the truth that had arrived by then."
    )
    curated = models.PositiveIntegerField(
        default=0, help_text="How many of the run's episodes it has learned from."
    )
    version = models.PositiveIntegerField(default=0)

    def rules(self, at: datetime | None = None) -> MemoryPolicy:
        """The policy in force at a decision time; by default, the newest."""
        later = [c["policy"] for c in self.changes if not at or datetime.fromisoformat(c["since"]) < at]
        return MemoryPolicy.model_validate(later[-1] if later else self.policy)

    def region(self, cube_id: Any) -> dict[str, int]:
        """A part of a scope. It is a count, which tells a participant nothing about the cube; the first has none."""
        earlier = [*self.cubes, str(cube_id)].index(str(cube_id))
        return {"region": earlier + 1} if earlier else {}

    @property
    def options(self) -> dict[str, Any]:
        """What a baseline or an experiment has set: `policy`, `feedback`, `evolves`, `simulated_expert`."""
        return dict(self.run.details.get("memory", {}))

    @property
    def governed(self) -> bool:
        return self.run.memory == "governed"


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
    basis = models.CharField(max_length=12, help_text="truth, bought, ledger or participant.")
    lesson = models.JSONField(
        null=True, help_text="The day that it adds, for replay. No participant reads it."
    )
    episode = models.ForeignKey(StoredEpisode, models.PROTECT, related_name="memory_items", db_index=False)
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children", db_index=False)
    confidence = models.FloatField()
    conflict = models.TextField(blank=True, help_text="Why it was not trusted.")
    effective_at = models.DateTimeField(help_text="When the truth that it rests on became available.")
    expires_at = models.DateTimeField()
    state = models.CharField(max_length=12, choices=State.choices)
    withdrawn_at = models.DateTimeField(null=True, help_text="When a report under it was revised.")
    withdrawn_in = models.PositiveIntegerField(null=True, help_text="The version that learned its day again.")

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(name="one_item_a_number", fields=["bank", "number"])]
        indexes = [
            models.Index(name="items_by_key", fields=["bank", "key", "-number"]),
            models.Index(
                name="failure_items", fields=["bank", "-number"], condition=models.Q(type="failure")
            ),
        ]

    @property
    def sources(self) -> list[str]:
        """Items of the first format name each with its weight."""
        return [part[0] if isinstance(part, list) else part for part in self.scope["sources"]]


class Awaited(models.Model):
    """What a closed episode will teach, once its truth has arrived."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="awaited", db_index=False)
    episode = models.ForeignKey(StoredEpisode, models.PROTECT, related_name="+", db_index=False)
    due = models.DateTimeField()
    kind = models.CharField(max_length=12)
    body = models.JSONField()

    class Meta:
        indexes = [models.Index(name="awaited_by_time", fields=["bank", "due"])]


class PolicyVersion(models.Model):
    """The outcome of one search. Its number is its key."""

    class State(models.TextChoices):
        REJECTED = "rejected"
        WAITING = "waiting", "Awaits approval"
        RELEASED = "released"
        WITHDRAWN = "withdrawn"

    bank = models.ForeignKey(
        Bank, models.PROTECT, related_name="policies", help_text="Whose days were searched."
    )
    within_run = models.BooleanField(help_text="It is for the rest of that run, and not for later runs.")
    policy = models.JSONField()
    incumbent = models.JSONField()
    checks = models.JSONField()
    tried = models.PositiveIntegerField()
    gain = models.FloatField(
        null=True, help_text="In net utility, on the days that took no part in selection."
    )
    evidence_until = models.DateTimeField()
    state = models.CharField(max_length=12, choices=State.choices)
    made_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    @property
    def differences(self) -> list[tuple[str, Any, Any]]:
        old, new = (MemoryPolicy.model_validate(one).model_dump() for one in (self.incumbent, self.policy))
        return [(name, old[name], value) for name, value in new.items() if value != old[name]]


class Intervention(models.Model):
    """What an expert did to a Human-Governed memory."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="interventions")
    expert = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, help_text="None is the simulated expert."
    )
    action = models.CharField(max_length=20)
    number = models.PositiveIntegerField(
        help_text="Of the item or policy; for a rollback, of the version gone back to."
    )
    at_version = models.PositiveIntegerField()
    undo = models.JSONField(default=dict, help_text="What it changed, as it was before.")
    reason = models.TextField()
    minutes = models.FloatField()
    made_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
