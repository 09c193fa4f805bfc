"""Shares the workers among people: which waiting job starts next, and what the others wait for."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery

from wrb_web.jobs.models import Job
from wrb_web.jobs.running import NOW, claim, claimable

INTERACTIVE = "interactive"
PATIENCE = timedelta(seconds=1)
"""An idle worker takes a job sooner than this, so one that has waited longer shows that all are busy."""
_CHOOSING_LOCK = 0x77726203


def _sharing_workers_with(queue: str) -> Q:
    """The interactive queue has its own workers. All other queues share theirs."""
    return Q(queue=INTERACTIVE) if queue == INTERACTIVE else ~Q(queue=INTERACTIVE)


def _running(queue: str) -> QuerySet[Job]:
    held = Job.objects.filter(finished_at=None, state=Job.State.RUNNING, lease_expires_at__gte=NOW)
    return held.filter(_sharing_workers_with(queue))


def _in_turn(waiting: QuerySet[Job], running: QuerySet[Job]) -> list[UUID]:
    """Each person's first job, in the order in which they should start.

    Background work comes last. Before it comes whoever holds the fewest workers, and of those whoever was
    served longest ago. Among one person's jobs, `default` comes before `bulk`, and then the oldest.
    """
    held = Counter(running.filter(background=False).values_list("owner", flat=True))
    served = Job.objects.filter(owner=OuterRef("owner"), started_at__isnull=False).order_by("-started_at")
    firsts = waiting.order_by("owner_id", "background", "-queue", "created_at").distinct(
        "owner_id", "background"
    )
    heads = (
        Job.objects.filter(pk__in=firsts.values("pk"))
        .annotate(served_at=Subquery(served.values("started_at")[:1]))
        .values_list("background", "owner", "served_at", "created_at", "pk")
    )
    places = [
        (background, held[owner], served_at.timestamp() if served_at else 0, created_at, pk)
        for background, owner, served_at, created_at, pk in heads
    ]
    return [place[-1] for place in sorted(places)]


@contextmanager
def _choosing() -> Iterator[None]:
    """One worker chooses at a time, so that each sees what the last one took."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_CHOOSING_LOCK])
        yield


def claim_next(queue: str) -> Job | None:
    """Takes the job whose turn it is, for a worker that reads this queue."""
    with _choosing():
        turns = _in_turn(claimable().filter(_sharing_workers_with(queue)), _running(queue))
        return next(filter(None, map(claim, turns)), None)


def shut_out() -> list[UUID]:
    """The first job of each person who holds no worker, while other work keeps all the workers busy."""
    waiting, running = claimable().filter(_sharing_workers_with("default")), _running("default")
    if not waiting.filter(created_at__lt=NOW - PATIENCE).exists() or not running.exists():
        return []
    holders = running.filter(background=False, owner__isnull=False).values("owner")
    return _in_turn(waiting.filter(background=False, owner__isnull=False).exclude(owner__in=holders), running)


def claim_for_spare() -> Job | None:
    """Takes the job of somebody who is shut out, for a spare process."""
    with _choosing():
        return next(filter(None, map(claim, shut_out())), None)


class Line:
    """The unfinished jobs, counted in one query, to say of any waiting job what it waits for."""

    def __init__(self) -> None:
        unfinished = Job.objects.filter(finished_at=None).order_by()
        self._groups = list(
            unfinished.values("owner", "background", "queue", "state").annotate(jobs=Count("pk"))
        )

    def cause_of_wait(self, job: Job) -> str:
        """One sentence that names nobody. Empty for a job that is not waiting."""
        if job.state != Job.State.QUEUED:
            return ""
        own: Counter[str] = Counter()
        other_people = set()
        for group in self._groups:
            if (group["queue"] == INTERACTIVE) != (job.queue == INTERACTIVE):
                continue
            if (group["owner"], group["background"]) == (job.owner_id, job.background):
                own[group["state"]] += group["jobs"]
            elif not group["background"]:
                other_people.add(group["owner"])
        if job.background and other_people:
            return "Background work: it waits until nobody else's job does."
        causes = []
        if siblings := own.total() - 1:
            causes.append(f"{siblings:,} more of its owner's jobs ({own[Job.State.RUNNING]} running)")
        if count := len(other_people):
            causes.append(f"the jobs of {count} other {'person' if count == 1 else 'people'}")
        return (
            f"It takes turns with {' and '.join(causes)}." if causes else "It waits for the next free worker."
        )
