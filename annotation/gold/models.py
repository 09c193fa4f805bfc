import secrets
import uuid
from functools import cached_property

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from agentrun.runs.models import Result, StoredEpisode
from annotation.gold.rubric import Answers, Rubric

ARBITRATION = 0
"""The number of an arbitrator's seat. Seats 1 and 2 make gold; higher ones are the overlap."""
RETIRED = 1000
"""A withdrawn label's seat gets a number from here up, which frees its own for somebody else."""


class Speciality(models.TextChoices):
    METEOROLOGY = "meteorology"
    EMERGENCY_MANAGEMENT = "emergency_management", "Emergency management"
    COMMUNICATION = "communication"


class Language(models.TextChoices):
    ENGLISH = "en"
    CHINESE = "zh", "Chinese (中文)"


def every_language() -> list[str]:
    return list(Language.values)


class Identified(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)

    class Meta:
        abstract = True


def new_pseudonym() -> str:
    return f"R-{secrets.token_hex(5)}"


def random_key() -> int:
    return secrets.randbits(31)


class Rater(Identified):
    """Somebody who has consented. Withdrawal cuts the link to their account."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="rater")
    pseudonym = models.CharField(max_length=80, unique=True, default=new_pseudonym)
    institution = models.CharField(max_length=200, blank=True)
    specialities = ArrayField(models.CharField(max_length=30, choices=Speciality.choices), default=list)
    languages = ArrayField(models.CharField(max_length=8, choices=Language.choices), default=every_language)
    conflicts = ArrayField(models.TextField(), default=list, help_text="Systems, people and institutions.")
    simulated = models.BooleanField(default=False)
    imported = models.BooleanField(default=False)
    consent_version = models.PositiveSmallIntegerField(default=0)
    consented_at = models.DateTimeField(auto_now_add=True)
    active_at = models.DateTimeField(null=True, help_text="Their minutes are counted up to here.")
    withdrawn_at = models.DateTimeField(null=True)
    labels_withdrawn = models.BooleanField(default=False)


class RubricVersion(Identified):
    """A trigger refuses any change."""

    name = models.CharField(max_length=60)
    version = models.PositiveIntegerField()
    document = models.JSONField()

    class Meta:
        ordering = ["name", "-version"]
        constraints = [models.UniqueConstraint(name="rubric_once_a_version", fields=["name", "version"])]

    def __str__(self) -> str:
        return f"{self.rubric.title}, version {self.version}"

    @cached_property
    def rubric(self) -> Rubric:
        return Rubric.model_validate(self.document)


class Campaign(Identified):
    name = models.CharField(max_length=100, unique=True)
    rubric_version = models.ForeignKey(RubricVersion, models.PROTECT)
    blind = models.BooleanField(default=True, help_text="Otherwise it reviews labels of tiers B and C.")
    specialities = ArrayField(models.CharField(max_length=30), default=list, help_text="Empty: any.")
    simulated = models.BooleanField(default=False, help_text="A rehearsal, whose labels are never gold.")
    open = models.BooleanField(default=True)
    names = ArrayField(models.TextField(), default=list, help_text="What must be withheld from its texts.")
    sampling = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]

    @property
    def rubric(self) -> Rubric:
        return self.rubric_version.rubric


class Member(models.Model):
    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="members")
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="memberships")
    practice = models.JSONField(null=True, help_text="Their answers to the anchors.")
    seconds = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(name="member_once", fields=["campaign", "rater"])]


class Item(Identified):
    class State(models.TextChoices):
        OPEN = "open"
        DISPUTED = "disputed", "In arbitration"
        AGREED = "agreed"
        ARBITRATED = "arbitrated"
        RATED = "rated", "Rated, not gold"
        UNDECIDABLE = "undecidable", "Cannot be judged"
        WITHDRAWN = "withdrawn"

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="items")
    subject_kind = models.CharField(max_length=30)
    subject_id = models.UUIDField(db_index=True)
    episode = models.ForeignKey(StoredEpisode, models.PROTECT, null=True, related_name="+")
    result = models.ForeignKey(Result, models.PROTECT, null=True, related_name="+")
    other = models.ForeignKey(
        Result, models.PROTECT, null=True, related_name="+", help_text="A pair's second."
    )
    node = models.CharField(max_length=60, blank=True, help_text="A claim's id, or a reviewed label's.")
    stratum = models.CharField(max_length=200, blank=True)
    language = models.CharField(max_length=8, blank=True, help_text="A message's. Its raters must read it.")
    raters = models.PositiveSmallIntegerField(default=2, help_text="More than two in the overlap subset.")
    state = models.CharField(max_length=12, choices=State.choices, default=State.OPEN)
    gold = models.JSONField(null=True)


class Seat(Identified):
    """Triggers keep a sealed seat as it is, and keep arbitration back until seats 1 and 2 are sealed."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="seats")
    item = models.ForeignKey(Item, models.PROTECT, related_name="seats", db_index=False)
    number = models.PositiveSmallIntegerField()
    key = models.IntegerField(default=random_key, help_text="Its place in the shuffled queue.")
    pressing = models.BooleanField(default=False, help_text="Its item waits for this seat alone.")
    rater = models.ForeignKey(Rater, models.PROTECT, null=True, related_name="seats")
    lease_until = models.DateTimeField(null=True)
    opened_at = models.DateTimeField(null=True)
    draft = models.JSONField(default=dict)
    revision = models.PositiveIntegerField(default=0)
    answers = models.JSONField(null=True)
    reason = models.TextField(blank=True)
    seconds = models.FloatField(default=0)
    sealed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="seat_once", fields=["item", "number"]),
            models.UniqueConstraint(name="one_seat_a_rater", fields=["item", "rater"]),
            models.CheckConstraint(
                name="seal_is_whole",
                condition=Q(sealed_at=None, answers__isnull=True)
                | Q(sealed_at__isnull=False, answers__isnull=False, rater__isnull=False),
            ),
        ]
        indexes = [
            models.Index(name="free_seats", fields=["campaign", "pressing", "key"], condition=Q(rater=None)),
            models.Index(name="held_seats", fields=["rater"], condition=Q(lease_until__isnull=False)),
        ]

    @property
    def arbitrates(self) -> bool:
        return self.number == ARBITRATION

    @property
    def current(self) -> Answers:
        """What was sealed, or its last amendment."""
        amendments = list(self.amendments.all())
        return dict(amendments[-1].answers if amendments else self.answers or {})


class Amendment(models.Model):
    """Append-only, by trigger."""

    seat = models.ForeignKey(Seat, models.PROTECT, related_name="amendments")
    answers = models.JSONField()
    reason = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]


class Pass(models.Model):
    """A seat that was given up, with its draft."""

    class Why(models.TextChoices):
        SKIPPED = "skipped"
        FLAGGED = "flagged"
        RETURNED = "returned"

    item = models.ForeignKey(Item, models.PROTECT, related_name="passes")
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="passes")
    why = models.CharField(max_length=10, choices=Why.choices)
    final = models.BooleanField(help_text="The item is not offered to them again.")
    note = models.TextField(blank=True)
    draft = models.JSONField(default=dict)


class Seen(models.Model):
    """A person was shown the system, score or labels of an episode or subject, so cannot judge it blind."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    subject = models.UUIDField()

    class Meta:
        constraints = [models.UniqueConstraint(name="seen_once", fields=["user", "subject"])]


class LiveQuestion(Identified):
    # No foreign key: its check would wait for the episode's row, which the asker has locked.
    episode_id = models.UUIDField()
    request = models.JSONField()
    deadline = models.DateTimeField(db_index=True)
    rater = models.ForeignKey(Rater, models.PROTECT, null=True, related_name="questions")
    claimed_at = models.DateTimeField(null=True)
    reply = models.JSONField(null=True)
    seconds = models.FloatField(default=0)
