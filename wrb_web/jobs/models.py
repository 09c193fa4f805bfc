import uuid

from django.conf import settings
from django.db import models


class Job(models.Model):
    """Long work. This row is the truth about it; a broker message only says "look at this row"."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    kind = models.CharField(max_length=100)
    title = models.TextField()
    queue = models.CharField(max_length=30, default="default")
    background = models.BooleanField(
        default=False, db_default=False, help_text="It yields to anybody's other jobs."
    )
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="jobs")
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State.choices, default=State.QUEUED)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    progress_text = models.TextField(blank=True)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True, help_text="Why it failed, for its owner.")
    refused = models.BooleanField(default=False, help_text="It failed because of its input.")
    cancel_requested = models.BooleanField(default=False)
    attempts = models.PositiveIntegerField(default=0)
    lease = models.UUIDField(null=True, help_text="Names the attempt that may write to this row.")
    holder = models.CharField(max_length=32, blank=True, help_text="Names the worker, for its supervisor.")
    lease_expires_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
    sent_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-created_at"]
        indexes = [
            models.Index(fields=["state"], condition=models.Q(finished_at=None), name="unfinished_jobs"),
            models.Index(fields=["owner", "started_at"], name="starts_by_owner"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=~models.Q(state="running")
                | models.Q(lease__isnull=False, lease_expires_at__isnull=False),
                name="running_job_has_lease",
            )
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def finished(self) -> bool:
        return self.state not in (self.State.QUEUED, self.State.RUNNING)
