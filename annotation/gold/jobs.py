import random

from django.db import transaction
from django.utils import timezone

from agentrun.runs.models import Result, Run
from agentrun.runs.services import earlier_runs_finished
from annotation.gold.campaigns import create_campaign, newest_rubrics
from annotation.gold.models import Campaign, Rater
from annotation.gold.resolution import resolve
from wrb_web.jobs.services import JobContext, job_handler

_DEMOS = {
    "Demo: messages": ("communication_rigour", "T4"),
    "Demo: decisions": ("decision_soundness", "T3"),
    "Demo: readers": ("audience_comprehension", "T4"),
}


@job_handler("gold.demo")
def open_demo(job: JobContext) -> None:
    demo = earlier_runs_finished(job)
    runs = list(demo.filter(state=Run.State.FINISHED, task_set__simulated=True))
    for name, (rubric, track) in reversed(_DEMOS.items()):
        answered = Result.objects.filter(run__in=runs, track=track, outcome="answered")
        if answered.exists() and not Campaign.objects.filter(name=name).exists():
            with transaction.atomic():
                _rehearse(create_campaign(name, newest_rubrics()[rubric], runs, size=60, simulated=True))


def _rehearse(campaign: Campaign) -> None:
    """Two simulated raters give half of the items random labels, so that there is something to arbitrate."""
    if campaign.rubric.audience:
        return
    draw = random.Random(0)
    pair = [
        Rater.objects.get_or_create(pseudonym=f"simulated-{n}", simulated=True, institution=f"Simulated {n}")[
            0
        ]
        for n in (1, 2)
    ]
    for item in list(campaign.items.all())[::2]:
        middle = draw.uniform(2, 5)
        for number, rater in enumerate(pair, 1):
            answers = {campaign.rubric.main.key: min(5, max(1, round(draw.gauss(middle, 0.9))))}
            item.seats.filter(number=number).update(rater=rater, answers=answers, sealed_at=timezone.now())
        resolve(item.pk)
