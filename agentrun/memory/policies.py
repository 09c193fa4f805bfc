"""Policy versions: which one a run starts with, searching for a better one, and putting it in force."""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from agentrun.memory.models import Bank, Item, PolicyVersion
from agentrun.memory.policy import MemoryPolicy
from agentrun.runs.models import Run
from benchmark.contracts.errors import Refusal
from wrb_web.accounts.models import User
from wrb_web.jobs import services as jobs

if TYPE_CHECKING:
    from agentrun.memory.evolution import Progress
    from agentrun.memory.rehearsal import Series

MOST_DAYS = 1200
"""A search replays the newest so many days of each lineage."""
MOST_LINEAGES = 8
FIRST_SEARCH = timedelta(days=63)


def starting_policy(run: Run) -> MemoryPolicy:
    """The newest release from a run on the same cubes whose evidence had all arrived before this run begins."""
    if "policy" in (options := run.details.get("memory", {})):
        return MemoryPolicy.model_validate(options["policy"])
    if not (first := run.episodes.order_by("position").first()):
        return MemoryPolicy()
    released = PolicyVersion.objects.filter(
        state=PolicyVersion.State.RELEASED, within_run=False, evidence_until__lte=first.decision_time
    )
    for version in released.filter(made_at__lte=run.created_at).select_related("bank__run"):
        if _cubes(version.bank.run) == _cubes(run):
            return MemoryPolicy.model_validate(version.policy)
    return MemoryPolicy()


def _cubes(run: Run) -> set[Any]:
    return set(run.episodes.values_list("cube_id", flat=True).distinct())


def record_of(bank: Bank, *, with_test: bool) -> list["Series"]:
    """The verified days of the bank's longest blends, quarantined or not."""
    from agentrun.memory.rehearsal import Series
    from agentrun.memory.tallies import Lesson

    items = bank.items.filter(lesson__isnull=False, withdrawn_at=None, scope__has_key="run_ages")
    # A rollback to before a revision leaves both tellings of its days, and neither is in use.
    items = items.exclude(state=Item.State.ROLLED_BACK)
    items = items if with_test else items.exclude(episode__family__split="test")
    columns = ("key", "scope__variable", "lesson", "effective_at", "model_version", "episode__decision_time")
    lineages: dict[tuple[str, str], list[tuple[Lesson, datetime]]] = defaultdict(list)
    for key, variable, lesson, known_at, version, asked_at in items.order_by("number").values_list(*columns):
        lineages[key, variable].append((Lesson.from_json(lesson, known_at, version), asked_at))
    assert bank.run.task_set
    rules = bank.run.task_set.protocol.rules
    longest = sorted(lineages.items(), key=lambda lineage: -len(lineage[1]))[:MOST_LINEAGES]
    return [
        Series(
            variable,
            [day for day, _ in days[-MOST_DAYS:]],
            [at for _, at in days[-MOST_DAYS:]],
            rules.short_term,
            rules.scoring.price_per_credit,
        )
        for (_, variable), days in longest
    ]


def search(
    bank: Bank,
    *,
    within_run: bool,
    candidate: MemoryPolicy | None = None,
    progress: "Progress" = lambda *_: None,
) -> PolicyVersion:
    """A search for later runs leaves the test split out. Under Human-Governed, a release awaits an expert."""
    from agentrun.memory.evolution import evolve

    if not (record := record_of(bank, with_test=within_run)):
        raise Refusal(
            "this memory has no verified station forecast outside the test split to search policies on"
        )
    verdict, states = evolve(record, bank.rules(), candidate, progress), PolicyVersion.State
    passed = states.WAITING if bank.governed else states.RELEASED
    return bank.policies.create(
        within_run=within_run,
        policy=verdict.policy.model_dump(),
        incumbent=bank.rules().model_dump(),
        checks=verdict.checks,
        tried=verdict.tried,
        gain=verdict.gain,
        evidence_until=verdict.evidence_until,
        state=passed if verdict.passed else states.REJECTED,
    )


def evolve_within_run(bank: Bank, earlier: datetime) -> None:
    """Searches after nine weeks, and again whenever the run has doubled its age. The caller holds the lock."""
    start = bank.run.episodes.values_list("decision_time", flat=True).get(position=0)
    assert bank.clock
    before, now = (((moment - start) // FIRST_SEARCH).bit_length() for moment in (earlier, bank.clock))
    if now > before and bank.items.filter(type=Item.Type.RELIABILITY).exists():
        with suppress(Refusal):  # Too few days as yet.
            if (version := search(bank, within_run=True)).state == PolicyVersion.State.RELEASED:
                put_in_force(bank, version)


def put_in_force(bank: Bank, version: PolicyVersion) -> None:
    """For the decisions after the bank's time. The caller holds the lock, and saves the bank."""
    bank.version += 1
    since = (bank.clock or version.evidence_until).isoformat()
    bank.changes = [
        *bank.changes,
        {"version": bank.version, "id": version.pk, "since": since, "policy": version.policy},
    ]


def start_search(owner: User, run: Run, candidate: MemoryPolicy | None = None) -> jobs.Job:
    if run.memory == "frozen":
        raise Refusal(f"run {run.pk} is Frozen, and has no memory; repeat it with --memory autonomous")
    arguments: dict[str, Any] = {"run_id": run.pk, "candidate": candidate.model_dump() if candidate else None}
    return jobs.enqueue("memory.evolve", owner=owner, title=f"Search memory policies on {run}", **arguments)
