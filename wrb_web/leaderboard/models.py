import json
import uuid
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from agentrun.runs.models import Run
from benchmark.evidence.models import EventCube
from benchmark.tasks.models import ProtocolVersion, StoredTask, TaskSet

_SHA256 = RegexValidator(r"^(sha256:)?[0-9a-f]{64}\Z", "Give 64 hexadecimal digits, in lower case.")


class Identified(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)

    class Meta:
        abstract = True


class Version(Identified):
    """Triggers refuse any change. A correction is a new version that supersedes it."""

    name = models.CharField(max_length=60, unique=True)
    protocol = models.ForeignKey(ProtocolVersion, models.PROTECT)
    supersedes = models.OneToOneField("self", models.PROTECT, null=True, related_name="superseded_by")
    text = models.TextField(help_text="The exact JSON text that was hashed.")
    sha256 = models.CharField(max_length=64)
    partner_text = models.TextField(help_text="The boards of Partner data, which are in no public document.")
    items = models.CharField(max_length=64, help_text="The blob that holds the items that it was made from.")
    runs = models.ManyToManyField(Run, related_name="versions")
    published_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    published_at = models.DateTimeField()

    class Meta:
        ordering = ["-published_at"]

    def __str__(self) -> str:
        return self.name

    @property
    def document(self) -> dict[str, Any]:
        """Shared between requests: never change it."""
        return _document(self.pk)


@lru_cache(maxsize=8)
def _document(version_id: uuid.UUID) -> dict[str, Any]:
    return dict(json.loads(Version.objects.values_list("text", flat=True).get(pk=version_id)))


class ListedItem(models.Model):
    """What a version's pages show of one item."""

    version = models.ForeignKey(Version, models.PROTECT, related_name="listed", db_index=False)
    board = models.PositiveSmallIntegerField(help_text="From 1, as in a page's address.")
    row = models.PositiveSmallIntegerField()
    number = models.PositiveIntegerField(help_text="Its place among the version's items.")
    track = models.CharField(max_length=2)
    episode = models.UUIDField(db_index=True)
    item = models.JSONField()

    class Meta:
        indexes = [
            models.Index(name="items_of_an_entry", fields=["version", "board", "row", "number"]),
            models.Index(name="items_of_a_track", fields=["version", "board", "row", "track", "number"]),
        ]


class Release(models.Model):
    """Who may read a version. This is all about it that can change."""

    version = models.OneToOneField(Version, models.PROTECT, primary_key=True, related_name="release")
    public = models.BooleanField(default=False)
    labels_public_at = models.DateTimeField(null=True, help_text="From then it is no uncontaminated test.")


class System(Identified):
    """What a team enters. Once it is sealed, a trigger refuses any change."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="systems")
    name = models.CharField(max_length=100, unique=True)
    container_digest = models.CharField(max_length=71, validators=[_SHA256])
    model_snapshot = models.CharField(max_length=200, help_text="Such as a model's dated name; or none.")
    prompts_sha256 = models.CharField("prompts' SHA-256", max_length=71, validators=[_SHA256])
    model_class = models.CharField(
        max_length=5, choices=[("fixed", "Fixed-Model"), ("open", "Open-Model")], default="fixed"
    )
    memory = models.CharField(
        "memory protocol",
        max_length=10,
        choices=[("frozen", "Frozen"), ("autonomous", "Autonomous"), ("governed", "Human-Governed")],
        default="frozen",
    )
    sealed_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Offering(Identified):
    """A task set that sealed systems may be submitted to."""

    name = models.CharField(max_length=100, unique=True)
    task_set = models.ForeignKey(TaskSet, models.PROTECT)
    budget = models.CharField(
        max_length=10, choices=[(n, n.title()) for n in ("standard", "low", "high")], default="standard"
    )
    mode = models.CharField(
        max_length=10, choices=[("oracle", "Oracle-Upstream"), ("chain", "Agent-Chain")], default="oracle"
    )
    fault = models.CharField(max_length=200, blank=True, help_text="Such as random. Teams are not told.")
    open = models.BooleanField(default=True)
    released = models.BooleanField(default=False, help_text="Teams may see their aggregate scores.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Quota(models.Model):
    DEFAULT = 3

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    submissions = models.PositiveIntegerField(help_text="In any 30 days.")


class Feed(Identified):
    """Where the Frontier's evidence comes from: a folder on the web in which files appear, or the public archives."""

    name = models.SlugField(max_length=60, unique=True)
    url = models.URLField(max_length=500, blank=True, help_text="Of a page that links to the files.")
    sources = models.CharField(
        max_length=200, blank=True, default="", help_text="Of the archives, such as: mrms asos gefs."
    )
    protocol = models.PositiveSmallIntegerField(
        default=1, choices=[(2, "2: all five tracks"), (1, "1: rain nowcasts only")]
    )
    pattern = models.CharField(
        max_length=100, default="*", help_text="Of the file names to take, such as *.grib2.gz."
    )
    box = models.CharField(max_length=100, blank=True, help_text="West, south, east and north, to crop to.")
    every_minutes = models.PositiveIntegerField(
        default=30, validators=[MinValueValidator(5), MaxValueValidator(1440)]
    )
    answer_minutes = models.PositiveIntegerField(
        default=10, validators=[MinValueValidator(1), MaxValueValidator(25)]
    )
    season_days = models.PositiveIntegerField(
        default=7, validators=[MinValueValidator(1), MaxValueValidator(31)]
    )
    embargo_days = models.PositiveIntegerField(default=30, validators=[MaxValueValidator(3650)])
    active = models.BooleanField(default=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Arrival(models.Model):
    feed = models.ForeignKey(Feed, models.CASCADE, related_name="arrivals", db_index=False)
    name = models.TextField()
    seen_at = models.DateTimeField()
    fault = models.TextField(blank=True, help_text="Why it was not ingested.")

    class Meta:
        constraints = [models.UniqueConstraint(name="file_arrives_once", fields=["feed", "name"])]


class Outage(models.Model):
    feed = models.ForeignKey(Feed, models.CASCADE, related_name="outages")
    cause = models.TextField()
    began_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)


class Season(Identified):
    """One block of a feed: one cube and one event family. Only systems sealed before it starts take part."""

    feed = models.ForeignKey(Feed, models.PROTECT, related_name="seasons")
    cube = models.OneToOneField(EventCube, models.PROTECT, related_name="season")
    protocol = models.ForeignKey(ProtocolVersion, models.PROTECT)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    polled_at = models.DateTimeField(null=True, help_text="When the archives were last read for it.")
    closed_at = models.DateTimeField(null=True, help_text="When its last round was scored.")
    task_set = models.ForeignKey(TaskSet, models.PROTECT, null=True)
    retired_at = models.DateTimeField(
        null=True, help_text="When its tasks became a candidate for the next Core."
    )

    class Meta:
        ordering = ["-starts_at"]


class Round(Identified):
    season = models.ForeignKey(Season, models.PROTECT, related_name="rounds")
    slot = models.BigIntegerField(help_text="Its number on the feed's schedule.")
    decision_time = models.DateTimeField()
    deadline = models.DateTimeField()
    truth_due = models.DateTimeField(help_text="The valid time of the last frame that it needs.")
    tasks = models.ManyToManyField(StoredTask, related_name="rounds")
    scored_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["decision_time"]
        constraints = [models.UniqueConstraint(name="one_round_a_slot", fields=["season", "slot"])]


class Submission(Identified):
    """A sealed system's one pass over an offering, or over a season of the Frontier."""

    system = models.ForeignKey(System, models.PROTECT, related_name="submissions")
    offering = models.ForeignKey(Offering, models.PROTECT, null=True, related_name="submissions")
    season = models.ForeignKey(Season, models.PROTECT, null=True, related_name="submissions")
    run = models.OneToOneField(Run, models.PROTECT, related_name="submission")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            models.UniqueConstraint(name="one_pass_an_offering", fields=["system", "offering"]),
            models.UniqueConstraint(name="one_pass_a_season", fields=["system", "season"]),
        ]

    @property
    def released(self) -> bool:
        return bool(self.offering.released if self.offering else self.season and self.season.closed_at)


class Entrant(models.Model):
    """A system that is to take part in each season of a feed."""

    system = models.ForeignKey(System, models.PROTECT)
    feed = models.ForeignKey(Feed, models.CASCADE, related_name="entrants")

    class Meta:
        constraints = [models.UniqueConstraint(name="entered_once", fields=["system", "feed"])]
