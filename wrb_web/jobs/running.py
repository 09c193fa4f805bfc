"""Runs one job under a lease, in a worker or in a command."""

import logging
import os
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from functools import cache
from typing import Any, TypeVar

from django.conf import settings
from django.db import Error, connection
from django.db.models import F, Func, Q, QuerySet
from django.db.models.fields import DateTimeField

from benchmark.contracts.errors import Refusal, StoreFault
from wrb_web.cli import to_json
from wrb_web.discovery import app_modules
from wrb_web.jobs.models import Job
from wrb_web.jobs.signals import job_stopped
from wrb_web.outages import lost_database

LEASE = timedelta(seconds=settings.WRB_LEASE_SECONDS)
HEARTBEAT_SECONDS = LEASE.total_seconds() / 6
MAX_ATTEMPTS = 3
HOLDER_VARIABLE = "WRB_JOB_HOLDER"
# The database's clock, so that machines need not agree on the time.
NOW = Func(function="clock_timestamp", output_field=DateTimeField())

Handler = Callable[..., dict[str, Any] | None]
AnyHandler = TypeVar("AnyHandler", bound=Handler)
Watcher = Callable[[int, int, str], None]

log = logging.getLogger(__name__)
_handlers: dict[str, Handler] = {}
queueing_background = ContextVar("queueing_background", default=False)


@contextmanager
def in_background(background: bool = True) -> Iterator[None]:
    """Jobs queued within the block, and the jobs that those queue, yield to all others."""
    before = queueing_background.set(background)
    try:
        yield
    finally:
        queueing_background.reset(before)


class JobCancelled(BaseException):
    """Stops a handler whose job was cancelled or taken over. `except Exception` does not swallow it."""


def job_handler(kind: str) -> Callable[[AnyHandler], AnyHandler]:
    """Registers `handler(job, **arguments)`. It must be safe to run again after a crash at any point."""

    def register(handler: AnyHandler) -> AnyHandler:
        _handlers[kind] = handler
        return handler

    return register


@cache
def _import_handlers() -> None:
    list(app_modules("jobs"))


def find_handler(kind: str) -> Handler:
    _import_handlers()
    if kind not in _handlers:
        raise LookupError(f"no handler is registered for jobs of kind {kind!r}")
    return _handlers[kind]


class JobContext:
    """What a handler knows of its job."""

    def __init__(self, job: Job, watcher: Watcher | None = None) -> None:
        self.job = job
        self.id = job.id
        self.owner = job.owner
        self._watcher = watcher
        self._mine = Job.objects.filter(pk=job.pk, lease=job.lease, state=Job.State.RUNNING)

    def progress(self, done: int, total: int, text: str = "") -> None:
        """Raises JobCancelled if the job should stop. Call it outside transactions, or nobody sees it."""
        wanted = self._mine.filter(cancel_requested=False)
        if not wanted.update(done=done, total=total, progress_text=text, lease_expires_at=NOW + LEASE):
            raise JobCancelled
        if self._watcher:
            self._watcher(done, total, text)

    def _keep_lease(self, stop: threading.Event) -> None:
        while not stop.wait(HEARTBEAT_SECONDS):
            try:
                self._mine.update(lease_expires_at=NOW + LEASE)
            except Error:
                log.warning("Job %s could not renew its lease", self.id)
            finally:
                connection.close()

    def _end(self, state: str, **fields: Any) -> None:
        ended = self._mine.update(state=state, finished_at=NOW, lease=None, lease_expires_at=None, **fields)
        if ended and state != Job.State.DONE:
            job_stopped.send_robust(Job, job_id=self.id)


def claimable() -> QuerySet[Job]:
    """The jobs that are queued, or whose holder has gone quiet."""
    free = Q(state=Job.State.QUEUED) | Q(state=Job.State.RUNNING, lease_expires_at__lt=NOW)
    return Job.objects.filter(free, finished_at=None, cancel_requested=False, attempts__lt=MAX_ATTEMPTS)


def claim(job_id: uuid.UUID | str) -> Job | None:
    """Takes a job if it is claimable. Of several callers, one gets it."""
    lease = uuid.uuid4()
    claimable().filter(pk=job_id).update(
        state=Job.State.RUNNING,
        lease=lease,
        holder=os.environ.get(HOLDER_VARIABLE, ""),
        lease_expires_at=NOW + LEASE,
        attempts=F("attempts") + 1,
        started_at=NOW,
    )
    return Job.objects.select_related("owner").filter(pk=job_id, lease=lease).first()


def execute(job: Job, watcher: Watcher | None = None) -> None:
    """Runs a claimed job and records how it ended."""
    context = JobContext(job, watcher)
    stop = threading.Event()
    threading.Thread(target=context._keep_lease, args=[stop], daemon=True).start()
    try:
        with in_background(job.background):
            result = to_json(find_handler(job.kind)(context, **job.arguments))
        context._end(Job.State.DONE, result=result, done=F("total"))
    except JobCancelled:
        context._end(Job.State.CANCELLED)
    except KeyboardInterrupt:
        context._end(Job.State.CANCELLED)
        raise
    except Refusal as refusal:
        context._end(Job.State.FAILED, error=str(refusal), refused=True)
    except StoreFault as fault:
        log.error("Job %s (%s) failed: %s", job.pk, job.kind, fault)
        context._end(Job.State.FAILED, error=str(fault))
    except Exception as error:
        if lost_database(error):
            log.warning("Job %s (%s) lost the database, and runs again when its lease ends", job.pk, job.kind)
            connection.close()
        else:
            log.exception("Job %s (%s) failed", job.pk, job.kind)
            context._end(Job.State.FAILED, error=f"{type(error).__name__}: {error}".replace("\0", ""))
    finally:
        stop.set()
