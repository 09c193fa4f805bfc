"""Queueing, following and cancelling jobs. Other apps import from here."""

import logging
import time
import uuid
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet

from benchmark.contracts.base import canonical_json
from benchmark.contracts.errors import Refusal
from wrb_web.accounts.models import User
from wrb_web.cli import to_json
from wrb_web.jobs.models import Job
from wrb_web.jobs.presence import workers_running
from wrb_web.jobs.running import (
    MAX_ATTEMPTS,
    NOW,
    JobCancelled,
    JobContext,
    Watcher,
    claim,
    execute,
    find_handler,
    in_background,
    job_handler,
    queueing_background,
)
from wrb_web.jobs.sharing import claim_next
from wrb_web.jobs.signals import job_stopped
from wrb_web.outages import patiently

__all__ = [
    "Job",
    "JobCancelled",
    "JobContext",
    "cancel",
    "enqueue",
    "in_background",
    "job_handler",
    "remembered",
    "result_of",
    "run_inline",
    "wait_for",
    "workers_running",
]

RESEND_AFTER = timedelta(minutes=10)
IN_TRANSIT = timedelta(seconds=2)  # Between leaving its queue and being claimed.
log = logging.getLogger(__name__)


def enqueue(kind: str, *, owner: User | None, title: str, queue: str = "default", **arguments: Any) -> Job:
    """Stores a job, and tells the workers once the transaction commits. Arguments travel as JSON."""
    find_handler(kind)
    if queue not in settings.WRB_QUEUES:
        raise ValueError(f"no worker reads the queue {queue!r}; use one of {settings.WRB_QUEUES}")
    job = Job.objects.create(
        kind=kind,
        owner=owner,
        title=title,
        queue=queue,
        background=queueing_background.get(),
        arguments=to_json(arguments),
    )
    transaction.on_commit(lambda: _send(job) if workers_running() else None)
    return job


def remembered(kind: str, *, owner: User, title: str, queue: str = "interactive", **arguments: Any) -> Job:
    """The one job for a result that never changes, which a page waits for. A failed one is tried again in a minute."""
    key = uuid.uuid5(uuid.NAMESPACE_OID, canonical_json([kind, to_json(arguments)]))
    made = {
        "kind": kind,
        "owner": owner,
        "title": title,
        "queue": queue,
        "arguments": to_json(arguments),
    }
    job, created = Job.objects.get_or_create(pk=key, defaults=made)
    if job.finished and job.state != Job.State.DONE:
        if Job.objects.filter(pk=key, finished_at__lt=NOW - timedelta(minutes=1)).delete()[0]:
            return remembered(kind, owner=owner, title=title, queue=queue, **arguments)
    elif created and workers_running():
        _send(job)
    return job


def _send(job: Job) -> None:
    """A job that cannot be sent is not lost: the sweeper sends whatever has no `sent_at`."""
    from wrb_web.celery import app

    try:
        app.send_task("wrb.run_job", args=[str(job.pk)], queue=job.queue, retry=False)
    except Exception:
        log.warning("Job %s could not be sent yet", job.pk, exc_info=True)
    else:
        Job.objects.filter(pk=job.pk).update(sent_at=NOW)


def take_turn(announced_id: str) -> None:
    """Answers a broker's message by running the job whose turn it is, which may not be the one announced."""
    announced = Job.objects.filter(pk=announced_id).only("queue").first()
    if not announced or not (job := claim_next(announced.queue)):
        return
    if Job.objects.filter(pk=announced_id, state=Job.State.QUEUED).exists():
        _send(announced)  # Its message is used up, and every waiting job needs one.
    execute(job)


def run_inline(job: Job, watcher: Watcher | None = None) -> Job:
    """Claims the job and runs it in this process, unless somebody else has it. Returns it refreshed."""
    if claimed := claim(job.pk):
        execute(claimed, watcher)
    job.refresh_from_db()
    return job


def wait_for(job: Job, watcher: Watcher | None = None) -> Job:
    """Follows a job to its end, running it here whenever there is no worker. Ctrl-C cancels it."""
    shown = (0, 0, "")

    def look() -> bool:
        nonlocal shown
        if not workers_running():
            _close_abandoned()
            run_inline(job, watcher)
        job.refresh_from_db()
        if watcher and not job.finished and shown != (now := (job.done, job.total, job.progress_text)):
            watcher(*now)
            shown = now
        return job.finished

    try:
        while not patiently(look):
            time.sleep(0.1)
        return job
    except KeyboardInterrupt:
        cancel(job)
        raise


def result_of(job: Job) -> dict[str, Any]:
    """A finished job's result. Raises what stopped it otherwise."""
    if job.state == Job.State.DONE:
        return job.result or {}
    if job.refused:
        raise Refusal(job.error)
    from django.core.management import CommandError

    raise CommandError(f"{job.title}: {job.state}. {job.error}".strip())


def cancel(job: Job) -> None:
    """A queued job ends now, and a running one at its next report of progress."""
    row = Job.objects.filter(pk=job.pk, finished_at=None)
    row.update(cancel_requested=True)
    _stop(row.filter(Q(state=Job.State.QUEUED) | Q(lease_expires_at__lt=NOW)), Job.State.CANCELLED)
    job.refresh_from_db()


def _stop(unheld: QuerySet[Job], state: str, **fields: str) -> None:
    """Ends jobs that no worker holds."""
    for job_id in list(unheld.values_list("pk", flat=True)):
        if unheld.filter(pk=job_id).update(state=state, finished_at=NOW, lease=None, **fields):
            job_stopped.send_robust(Job, job_id=job_id)


def release(holder: str, *, crashed: bool) -> None:
    """Ends the leases of a worker that is known to be gone. An orderly stop costs its jobs no attempt."""
    Job.objects.filter(finished_at=None, state=Job.State.RUNNING, holder=holder).update(
        lease_expires_at=NOW, attempts=F("attempts") - (0 if crashed else 1)
    )


def _expired() -> QuerySet[Job]:
    return Job.objects.filter(finished_at=None, state=Job.State.RUNNING, lease_expires_at__lt=NOW)


def _close_abandoned() -> None:
    _stop(_expired().filter(cancel_requested=True), Job.State.CANCELLED)
    _stop(
        _expired().filter(attempts__gte=MAX_ATTEMPTS),
        Job.State.FAILED,
        error=f"Its worker stopped {MAX_ATTEMPTS} times while running it, perhaps for lack of memory or a database.",
    )


def _drained_queues() -> list[str]:
    """Those in which an outside broker holds no message. PGMQ's messages last as long as the jobs do."""
    if not settings.WRB_BROKER_URL:
        return []
    from kombu.exceptions import ChannelError

    from wrb_web.celery import app

    drained = []
    with app.connection_for_write() as broker:
        for queue in settings.WRB_QUEUES:
            with broker.channel() as channel, suppress(ChannelError):  # Redis knows no empty queue.
                if channel.queue_declare(queue, passive=True).message_count:
                    continue
            drained.append(queue)
    return drained


def sweep() -> int:
    """Queues again the jobs whose lease ran out, and sends those that no worker has heard of."""
    _close_abandoned()
    _expired().update(state=Job.State.QUEUED, lease=None, lease_expires_at=None, sent_at=None)
    # A job that still waits although its queue is empty lost its message, as in a restart of the broker.
    lost = Q(queue__in=_drained_queues(), sent_at__lt=NOW - IN_TRANSIT)
    unheard = Q(sent_at=None) | Q(sent_at__lt=NOW - RESEND_AFTER) | lost
    waiting = Job.objects.filter(unheard, finished_at=None, state=Job.State.QUEUED).order_by("created_at")
    jobs = list(waiting.only("queue")[:1000])
    for job in jobs:
        _send(job)
    return len(jobs)
