"""Stops a run as soon as one of its jobs fails or is cancelled, so that no list shows it as under way."""

from uuid import UUID

from agentrun.runs.models import Run


def stop_runs_of(job_id: UUID, **_: object) -> None:
    """Receives `job_stopped`."""
    from agentrun.runs.services import notice_stopped_jobs

    for run in Run.objects.filter(jobs=job_id).defer("summary"):
        notice_stopped_jobs(run)
