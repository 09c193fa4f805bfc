import uuid

from django.conf import settings
from django.db import models

from wrb_web.jobs.models import Job


class Training(models.Model):
    """One `wrb train`. Once it has a version, its fit never changes; runs use the highest."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    seed = models.BigIntegerField(default=0)
    parts = models.PositiveIntegerField(help_text="Its number of cubes.")
    jobs = models.ManyToManyField(Job, related_name="trainings")
    version = models.PositiveIntegerField(null=True, unique=True)
    document = models.TextField(blank=True, help_text="The fit, as the JSON text that was hashed.")
    sha256 = models.CharField(max_length=64, blank=True)
    card = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Controller {self.version or 'in training'}"


class Replay(models.Model):
    """The replayed cases of one cube. They hold truth."""

    training = models.ForeignKey(Training, models.CASCADE, related_name="replays")
    cube = models.CharField(max_length=200)
    cases = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(name="cube_replayed_once", fields=["training", "cube"])]

    def __str__(self) -> str:
        return f"Replay of {self.cube}"
