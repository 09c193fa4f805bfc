"""Closes the runs that outside agents have left."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from agentrun.runs.models import Run, StoredEpisode
from agentrun.runs.services import stop_run

IDLE_DAYS = 7


def close_abandoned_runs() -> None:
    """Cancels each trial run with no episode opened for `IDLE_DAYS`. A submission ends with its offering or season."""
    since = timezone.now() - timedelta(days=IDLE_DAYS)
    played = StoredEpisode.objects.filter(run=OuterRef("pk"), opened_at__gte=since)
    idle = Run.objects.filter(
        ~Exists(played), kind=Run.Kind.OUTSIDE, state=Run.State.RUNNING, created_at__lt=since, submission=None
    )
    for run in idle:
        stop_run(run, Run.State.CANCELLED, f"Nobody played it for {IDLE_DAYS} days. Its page can resume it.")
