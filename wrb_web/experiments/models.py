import uuid
from functools import cached_property

from django.conf import settings
from django.db import models

from agentrun.runs.models import Run
from wrb_web.accounts.models import User
from wrb_web.experiments.findings import Findings
from wrb_web.experiments.plan import Plan
from wrb_web.jobs.models import Job


class Registration(models.Model):
    """A trigger keeps it as it was written."""

    sha256 = models.CharField(primary_key=True, max_length=64)
    document = models.TextField(help_text="The plan, as the JSON text that was hashed.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.sha256[:12]


class ExperimentQuerySet(models.QuerySet["Experiment"]):
    def visible_to(self, user: User) -> "ExperimentQuerySet":
        return self if user.is_admin else self.filter(hidden=False)


class Experiment(models.Model):
    class State(models.TextChoices):
        RUNNING = "running"
        FINISHED = "finished"
        FAILED = "failed"
        CANCELLED = "cancelled"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    registration = models.ForeignKey(Registration, models.PROTECT, related_name="experiments")
    design = models.CharField(max_length=10)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="experiments")
    hidden = models.BooleanField(help_text="It has tasks that are the admin's alone.")
    state = models.CharField(max_length=10, choices=State.choices, default=State.RUNNING)
    error = models.TextField(blank=True)
    layout = models.JSONField(
        null=True, help_text="Once its parts exist: their fit, and what found no tasks."
    )
    document = models.JSONField(null=True, help_text="Its findings.")
    jobs = models.ManyToManyField(Job, related_name="experiments")
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
    finished_at = models.DateTimeField(null=True)

    objects = ExperimentQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"{self.design} {self.plan.title}"

    @cached_property
    def plan(self) -> Plan:
        return Plan.model_validate_json(self.registration.document)

    @property
    def findings(self) -> Findings:
        return Findings.model_validate(self.document)


class Part(models.Model):
    """One arm with one model, under one condition, on one kind of data.

    On a suite it covers some of the condition's tasks, and other parts may have the same run.
    """

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="parts")
    data = models.CharField(max_length=10)
    condition = models.PositiveSmallIntegerField(help_text="Its place in the plan.")
    arm = models.PositiveSmallIntegerField(help_text="Its place in the plan.")
    run = models.ForeignKey(Run, models.PROTECT, related_name="parts", related_query_name="part")
    items = models.JSONField(null=True, help_text="Its item rows, once it is played.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        plan = self.experiment.plan
        system, condition = plan.arms[self.arm].label(self.run.model), plan.conditions[self.condition]
        return f"{plan.design}: {system}, {condition.name}, {self.data}"
