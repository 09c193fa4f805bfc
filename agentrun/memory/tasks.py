from celery import shared_task
from django.db.models import Exists, OuterRef
from django.db.models.functions import Coalesce

from agentrun.runs.models import Result, Run


@shared_task(name="wrb.curate_memories")
def curate_memories() -> None:
    """For each run with a scored episode that its memory has not learned from."""
    next_scored = Result.objects.filter(run=OuterRef("pk"), episode__position=OuterRef("learned"))
    behind = (
        Run.objects.exclude(memory="frozen")
        .annotate(learned=Coalesce("bank__curated", 0))
        .filter(Exists(next_scored))
    )
    for run in behind.defer("summary"):
        from agentrun.memory.curator import curate

        curate(run, before=run.learned + 200)
