import uuid

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models

from agentrun.runs.models import StoredEpisode
from benchmark.evidence.models import EventCube
from benchmark.tasks.models import Family, StoredTask, TaskSet

LANGUAGES = {"en": "English", "zh": "Chinese (中文)"}


class Forecaster(models.Model):
    """What a person has told the desk. Without a row, they write English alone."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="forecaster")
    languages = ArrayField(models.CharField(max_length=8), help_text="Those that they write well.")


class Study(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=120, unique=True)
    task_set = models.ForeignKey(TaskSet, models.PROTECT, related_name="studies")
    budget = models.CharField(max_length=10, default="standard")
    mode = models.CharField(max_length=10, default="oracle")
    minutes = models.PositiveSmallIntegerField(default=15, help_text="For one case.")
    hide_dates = models.BooleanField(default=True)
    fault = models.CharField(
        max_length=200, blank=True, help_text="If set, each case also has a twin with it."
    )
    forecasters = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="studies", blank=True)
    open_to_all = models.BooleanField(default=False, help_text="To everybody with the role forecaster.")
    practice = models.BooleanField(default=False, help_text="Guided, never scored, and repeatable.")
    closed = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return self.name


class StudyCase(models.Model):
    """One task, or a chain of one task a track."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="cases")
    task_ids = ArrayField(models.UUIDField())
    cube = models.ForeignKey(EventCube, models.PROTECT)
    family = models.ForeignKey(Family, models.PROTECT)
    decision_time = models.DateTimeField()
    fault = models.CharField(max_length=200, blank=True)
    stratum = models.TextField()
    language = models.CharField(max_length=8, blank=True, help_text="Of its message, if it has one.")

    def stored_tasks(self) -> list[StoredTask]:
        found = StoredTask.objects.select_related("protocol").in_bulk(self.task_ids)
        return [found[task_id] for task_id in self.task_ids]


class AgentScore(models.Model):
    """An agent on the very same case, with its grids rounded to the steps that people draw."""

    case = models.ForeignKey(StudyCase, models.CASCADE, related_name="agent_scores", db_index=False)
    agent = models.CharField(max_length=120)
    position = models.PositiveSmallIntegerField()
    utility = models.FloatField()
    forecast = models.CharField(max_length=64, blank=True, help_text="The blob of its rounded grid.")
    answer = models.JSONField(default=list, help_text="In words: one text for each row of its presentation.")

    class Meta:
        constraints = [
            models.UniqueConstraint(name="agent_scored_once", fields=["case", "agent", "position"])
        ]


class Assignment(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="desk_assignments")
    case = models.ForeignKey(StudyCase, models.PROTECT, related_name="assignments")
    episode = models.OneToOneField(StoredEpisode, models.PROTECT, related_name="assignment")
    draft = models.JSONField(default=dict, help_text="Of the open task, with true dates.")
    draft_stamp = models.CharField(
        max_length=64, blank=True, help_text="The browser's name for the last draft that arrived."
    )
    notes = models.JSONField(default=list, help_text="What became of their work when time ran out.")
    revision = models.PositiveIntegerField(
        default=0, help_text="Rises with each saved draft and each sealed task."
    )
    last_key = models.CharField(
        max_length=64, blank=True, help_text="Of the last request that changed something."
    )
    last_reply = models.JSONField(default=dict)
    recognised = models.BooleanField(null=True)
    workload = models.PositiveSmallIntegerField(null=True)
    spoiled = models.BooleanField(default=False, help_text="They saw later data while the case was open.")
    debriefed = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]
