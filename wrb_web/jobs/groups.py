"""The jobs that one piece of work is split into. Runs, experiments and trainings all fan out through a `JobGroup`."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from django.db.models import QuerySet

from wrb_web.jobs import services
from wrb_web.jobs.models import Job
from wrb_web.outages import patiently


class JobGroup:
    def __init__(self, work: Any) -> None:
        """`work` is a row with an `owner`, and a many-to-many field `jobs`."""
        self._work = work

    def add(self, kind: str, title: str, *, queue: str = "default", **arguments: Any) -> Job:
        """Queues one job."""
        job = services.enqueue(kind, owner=self._work.owner, title=title, queue=queue, **arguments)
        self._work.jobs.add(job)
        return job

    def fan_out(self, kind: str, parts: Iterable[tuple[str, Mapping[str, Any]]]) -> list[Job]:
        """Queues a job on the bulk queue for each (title, arguments)."""
        return [self.add(kind, title, queue="bulk", **arguments) for title, arguments in parts]

    def unfinished(self, **filters: Any) -> QuerySet[Job]:
        return self._work.jobs.filter(finished_at=None, **filters)

    def first_stopped(self) -> Job | None:
        """The first job that failed or was cancelled. The work cannot end without it."""
        stopped = self._work.jobs.filter(state__in=[Job.State.FAILED, Job.State.CANCELLED])
        return stopped.order_by("finished_at").first()

    def cancel(self) -> None:
        for job in self.unfinished():
            services.cancel(job)

    def wait(self, watcher: services.Watcher | None = None) -> None:
        """Follows the jobs, and any that they add, running them here if there is no worker. Raises what stops one."""
        while job := patiently(self._work.jobs.exclude(state=Job.State.DONE).order_by("created_at").first):
            services.result_of(services.wait_for(job, watcher))


def work_through(jobs: QuerySet[Job], report: Callable[[], object]) -> None:
    """For a job that waits on others: it runs them itself, so that one worker is enough. `report` is called between."""
    while waiting := jobs.filter(finished_at=None).order_by("state", "created_at").first():
        report()
        if not services.run_inline(waiting).finished:
            time.sleep(0.5)
