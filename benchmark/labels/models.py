import uuid

from django.db import models
from django.db.models import Q


class Tier(models.TextChoices):
    OBJECTIVE = "A", "Objective"
    DOCUMENTARY = "B", "Documentary"
    MODEL = "C", "Model-labelled"
    GOLD = "D", "Expert gold"


PRECEDENCE = (Tier.OBJECTIVE, Tier.GOLD, Tier.DOCUMENTARY, Tier.MODEL)
"""The strongest first."""


class Label(models.Model):
    """Immutable: a correction is a higher version by the same author."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    subject_kind = models.CharField(max_length=30, help_text="Such as case or episode.")
    subject_id = models.UUIDField()
    name = models.CharField(max_length=80)
    tier = models.CharField(max_length=1, choices=Tier.choices)
    value = models.JSONField()
    author = models.CharField(max_length=200, help_text="A set of rules, a model or a campaign.")
    version = models.PositiveIntegerField(default=1)
    provenance = models.JSONField(default=dict)
    simulated = models.BooleanField(default=False, help_text="Its raters were not people.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="label_once_a_version",
                fields=["subject_id", "subject_kind", "name", "tier", "author", "version"],
            ),
            models.CheckConstraint(name="label_tier_known", condition=Q(tier__in=Tier.values)),
        ]

    def __str__(self) -> str:
        return f"{self.name} of {self.subject_kind} {self.subject_id}, tier {self.tier}"
