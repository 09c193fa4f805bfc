"""People against agents, on the tasks that both did."""

from collections import defaultdict
from typing import Any, TypedDict

from django.db.models import Avg, Count, QuerySet

from agentrun.runs.items import items_with
from agentrun.runs.models import Result, Run
from annotation.desk.models import AgentScore, Assignment, Study
from benchmark.contracts.base import digest
from benchmark.ranking.estimator import compare_people
from benchmark.ranking.pooling import Pool
from wrb_web.accounts.models import User

Json = dict[str, Any]


def counted(study: Study) -> QuerySet[Assignment]:
    return Assignment.objects.filter(case__study=study, episode__state="closed", spoiled=False)


def pseudonym(study: Study, user_id: object) -> str:
    return f"Forecaster {digest(study.pk, user_id)[:4].upper()}"


class Comparison(TypedDict):
    """People's score on a track beside an agent's (`own`), over the answers that both gave (`tasks`)."""

    agent: str
    track: str
    people: float
    own: float
    difference: float
    interval: tuple[float, float] | None
    tasks: int
    families: int
    forecasters: int


def comparisons(study: Study, assignments: QuerySet[Assignment]) -> list[Comparison]:
    """For each agent and track. Families and forecasters are both resampled."""
    runs = Run.objects.filter(episodes__assignment__in=assignments).prefetch_related("task_set")
    place = ("episode__assignment__case", "position")
    answers = [(item, tuple(more.values())) for item, more in items_with(list(runs), place, brief=True)]
    utilities: dict[str, dict[tuple[int, ...], float]] = defaultdict(dict)
    for score in AgentScore.objects.filter(case__study=study):
        utilities[score.agent][score.case_id, score.position] = score.utility
    return [
        Comparison(
            agent=agent,
            track=found.score,
            people=found.people,
            own=found.agent,
            difference=found.people - found.agent,
            interval=found.interval,
            tasks=found.answers,
            families=found.families,
            forecasters=found.forecasters,
        )
        for agent, theirs in sorted(utilities.items())
        for found in compare_people(
            [(item, theirs[key]) for item, key in answers if key in theirs], study.task_set.protocol.rules
        )
        if found.score != "gwas"
    ]


def by_forecaster(study: Study, reader: User) -> list[Json]:
    rows = counted(study).order_by().values("user", "user__simulated")
    rows = rows.annotate(
        cases=Count("pk"),
        mean_workload=Avg("workload"),
        seconds=Avg("episode__wall_seconds"),
        cost=Avg("episode__cost"),
    )
    named = [
        {**row, "name": "You" if row["user"] == reader.pk else pseudonym(study, row["user"])} for row in rows
    ]
    return sorted(named, key=lambda row: row["name"])


def own_reliability(user: User) -> list[Json]:
    """Over the cases whose truth they have been shown."""
    pool = Pool()
    for metrics in Result.objects.filter(
        episode__assignment__user=user, episode__assignment__debriefed=True
    ).values_list("metrics", flat=True):
        pool.add(
            {**metric, "labels": {"event": "all of your probabilities"}}
            for metric in metrics
            if metric["family"] == "brier"
        )
    return pool.reliability()
