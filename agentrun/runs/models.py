import uuid

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q

from agentrun.ledger.chain import GENESIS, Ledger
from benchmark.evidence.models import EventCube
from benchmark.ranking.item import FLOOR_MARGIN, PASS_MARK, TRACKS_WITHOUT_FLOOR
from benchmark.tasks.models import Family, StoredTask, TaskSet
from wrb_web.accounts.models import User
from wrb_web.jobs.models import Job

BELOW_FLOOR = Q(track__in=TRACKS_WITHOUT_FLOOR, utility__lt=PASS_MARK) | (
    ~Q(track__in=TRACKS_WITHOUT_FLOOR) & Q(utility__lt=F("floor") - FLOOR_MARGIN)
)
"""`benchmark.ranking.item.below_floor`, as a filter."""
SHOWN_NOWCAST = Q(contract="point-rain", outcome="answered")
"""Of these results, a run's page shows the one with the most rain."""


class RunQuerySet(models.QuerySet["Run"]):
    def visible_to(self, user: User) -> "RunQuerySet":
        """The runs whose scores and ledgers a researcher may read. A person's work is shown by the desk alone."""
        runs = self.exclude(kind=Run.Kind.PERSON)
        if user.is_admin:
            return runs
        unhidden = Q(task_set=None, planned=0) | Q(task_set__hidden=False)
        return runs.filter(unhidden, Q(kind=Run.Kind.BUILT_IN, task_set__isnull=False) | Q(owner=user))

    def readable_by(self, user: User) -> "RunQuerySet":
        """Of those, the runs whose episodes and truth may be opened: not one that an outside agent is still in."""
        return self.visible_to(user).filter(Q(kind=Run.Kind.BUILT_IN) | Q(state=Run.State.FINISHED))


class Run(models.Model):
    """One participant's episodes over a task set, at one budget and mode."""

    class Kind(models.TextChoices):
        BUILT_IN = "built_in", "Built-in agent"
        OUTSIDE = "outside", "Outside agent"
        PERSON = "person", "Person"

    class State(models.TextChoices):
        PREPARING = "preparing"
        RUNNING = "running"
        FINISHED = "finished"
        FAILED = "failed"
        CANCELLED = "cancelled"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="runs")
    kind = models.CharField(max_length=10, choices=Kind.choices, default=Kind.BUILT_IN)
    agent = models.CharField(max_length=120)
    task_set = models.ForeignKey(TaskSet, models.PROTECT, null=True, related_name="runs")
    budget = models.CharField(max_length=10, default="standard")
    mode = models.CharField(max_length=10, default="oracle")
    fault = models.CharField(max_length=200, blank=True)
    severity = models.FloatField(default=0.7)
    memory = models.CharField(max_length=20, default="frozen")
    model = models.CharField(max_length=200, blank=True)
    seed = models.BigIntegerField(default=0)
    repeats = models.PositiveSmallIntegerField(default=1)
    live_expert = models.BooleanField(default=False, help_text="Its questions go to the experts' queue.")
    open_model = models.BooleanField(default=False, help_text="Its team declared it an Open-Model system.")
    frontier = models.BooleanField(default=False, help_text="It is scored as its season's truth arrives.")
    practice = models.BooleanField(default=False, help_text="It is never scored.")
    spoiled = models.BooleanField(
        default=False, help_text="Its person saw later data while the case was open."
    )
    experiment = models.CharField(
        max_length=36, blank=True, help_text="The id of the experiment that made it."
    )
    unranked = models.TextField(blank=True, help_text="Why a board lists it without a rank.")
    resamples_by_id = models.BooleanField(
        default=False,
        help_text="Its families are ordered by id, not by name, as its task set's runs were in the first release.",
    )
    details = models.JSONField(
        default=dict, help_text="What was pinned: its `controller`, `language_model`, `memory` or `system`."
    )
    state = models.CharField(max_length=10, choices=State.choices, default=State.PREPARING)
    error = models.TextField(blank=True)
    planned = models.PositiveIntegerField(default=0, help_text="Its number of episodes.")
    summary = models.JSONField(null=True)
    headline = models.JSONField(null=True, help_text="The little of the summary that lists show.")
    jobs = models.ManyToManyField(Job, related_name="runs")
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
    finished_at = models.DateTimeField(null=True)

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"{self.agent} on {self.task_set or 'tasks being built'}"

    @property
    def active(self) -> bool:
        return self.state in (self.State.PREPARING, self.State.RUNNING)


class StoredEpisode(models.Model):
    class State(models.TextChoices):
        PLANNED = "planned"
        OPEN = "open"
        CLOSED = "closed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    run = models.ForeignKey(Run, models.PROTECT, related_name="episodes", db_index=False)
    position = models.PositiveIntegerField(help_text="In time order.")
    repeat = models.PositiveSmallIntegerField(default=0)
    cube = models.ForeignKey(EventCube, models.PROTECT, related_name="episodes")
    family = models.ForeignKey(Family, models.PROTECT, related_name="episodes")
    decision_time = models.DateTimeField()
    task_ids = ArrayField(models.UUIDField())
    seed = models.BigIntegerField()
    fault = models.CharField(max_length=200, blank=True)
    manifest = models.JSONField(null=True, help_text="What the fault changed. This is truth.")
    tally = models.JSONField(
        default=dict, help_text="Its share of the diagnostics. It draws on the manifest."
    )
    truth_version = models.PositiveIntegerField(
        null=True, help_text="Of its cube, if truth came after the task."
    )
    state = models.CharField(max_length=8, choices=State.choices, default=State.PLANNED)
    head = models.CharField(max_length=64, default=GENESIS)
    length = models.PositiveIntegerField(default=0, help_text="Of its ledger.")
    calls = models.PositiveIntegerField(default=0)
    cost = models.FloatField(default=0)
    latency_seconds = models.FloatField(default=0)
    bytes = models.BigIntegerField(default=0)
    tokens = models.BigIntegerField(default=0)
    expert_minutes = models.FloatField(default=0)
    memory_bytes = models.BigIntegerField(default=0)
    wall_seconds = models.FloatField(default=0)
    opened_at = models.DateTimeField(null=True)
    deadline = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_episode_a_position", fields=["run", "position"])]
        indexes = [
            models.Index(name="unclosed_episodes", fields=["run", "position"], condition=~Q(state="closed")),
            models.Index(name="episode_deadlines", fields=["deadline"], condition=Q(state="open")),
            models.Index(
                name="faulted_episodes", fields=["run", "position"], condition=Q(manifest__applied=True)
            ),
        ]

    def stored_tasks(self) -> list[StoredTask]:
        found = StoredTask.objects.select_related("protocol").in_bulk(self.task_ids)
        return [found[task_id] for task_id in self.task_ids]

    def ledger(self) -> Ledger:
        """Raises `BrokenChain` if it is not what was written."""
        texts = self.entries.filter(seq__lt=self.length).order_by("seq").values_list("text", flat=True)
        return Ledger.read(texts, self.head)


class LedgerEntry(models.Model):
    """Triggers refuse UPDATE, DELETE and TRUNCATE."""

    episode = models.ForeignKey(StoredEpisode, models.PROTECT, related_name="entries", db_index=False)
    seq = models.PositiveIntegerField()
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_entry_a_place", fields=["episode", "seq"])]


class Result(models.Model):
    """One task's score, as sums that pool. Triggers keep it as it was written."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    run = models.ForeignKey(Run, models.PROTECT, related_name="results")
    episode = models.ForeignKey(StoredEpisode, models.PROTECT, related_name="results", db_index=False)
    position = models.PositiveSmallIntegerField(help_text="Within its episode.")
    task = models.ForeignKey(StoredTask, models.PROTECT, related_name="results")
    family = models.ForeignKey(Family, models.PROTECT, related_name="results", db_index=False)
    track = models.CharField(max_length=2)
    contract = models.CharField(max_length=60)
    outcome = models.CharField(max_length=10)
    reason = models.TextField(blank=True)
    utility = models.FloatField()
    floor = models.FloatField()
    oracle = models.FloatField()
    metrics = models.JSONField(default=list)
    violations = ArrayField(models.CharField(max_length=30), default=list)
    traced = models.BooleanField(default=True)
    confidence = models.FloatField(null=True)
    relied_on = ArrayField(models.TextField(), default=list)
    answer = models.JSONField(null=True)
    products = models.JSONField(default=dict, help_text="For each artifact of the answer: its kind and blob.")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_result_a_task", fields=["episode", "position"])]
        # The rare kinds, which a run's page would otherwise search all of its results for.
        indexes = [
            models.Index(name="violating_results", fields=["run"], condition=~Q(violations=[])),
            models.Index(
                name="unanswered_results", fields=["run", "outcome"], condition=~Q(outcome="answered")
            ),
            models.Index(name="results_below_floor", fields=["run"], condition=BELOW_FLOOR),
            models.Index(name="shown_nowcasts", fields=["run", "floor"], condition=SHOWN_NOWCAST),
        ]
