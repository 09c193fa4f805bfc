"""People against agents, on the tasks that both did."""

from collections import defaultdict
from typing import Any

from django.db.models import Avg, Count, QuerySet

from agentrun.runs.models import Result
from annotation.desk.models import AgentScore, Assignment, Study
from benchmark.contracts.base import digest
from benchmark.ranking import bootstrap
from benchmark.ranking.pooling import Pool
from wrb_web.accounts.models import User

Json = dict[str, Any]
_COLUMNS = ("family_id", "track", "contract", "position", "utility", "floor", "oracle")


def counted(study: Study) -> QuerySet[Assignment]:
    return Assignment.objects.filter(case__study=study, episode__state="closed", spoiled=False)


def pseudonym(study: Study, user_id: object) -> str:
    return f"Forecaster {digest(study.pk, user_id)[:4].upper()}"


def comparisons(study: Study, assignments: QuerySet[Assignment]) -> list[Json]:
    """Families and forecasters are both resampled. The difference of two scores is the score of the differences."""
    people = {name: f"episode__assignment__{name}" for name in ("user", "case")}
    results = list(
        Result.objects.filter(episode__assignment__in=assignments).values(*_COLUMNS, *people.values())
    )
    utilities: dict[str, dict[tuple[int, int], float]] = defaultdict(dict)
    for agent, case, position, utility in AgentScore.objects.filter(case__study=study).values_list(
        "agent", "case", "position", "utility"
    ):
        utilities[agent][case, position] = utility
    rows, weights = [], study.task_set.protocol.rules.weights
    for agent, theirs in sorted(utilities.items()):
        shared = [(r, theirs[key]) for r in results if (key := (r[people["case"]], r["position"])) in theirs]
        numbers = {user: n for n, user in enumerate(sorted({r[people["user"]] for r, _ in shared}))}
        if not shared:
            continue
        sums = bootstrap.FamilySums.of(
            (
                system,
                r["family_id"],
                numbers[r[people["user"]]],
                r["track"],
                r["contract"],
                gain,
                r["oracle"] - r["floor"],
            )
            for r, utility in shared
            for system, gain in enumerate(
                (r["utility"] - r["floor"], utility - r["floor"], r["utility"] - utility)
            )
        )
        for track, (human, own, difference) in sums.scores(weights).items():
            if track == "gwas":  # Not linear, so it has no such difference.
                continue
            mine = [r for r, _ in shared if r["track"] == track]
            families, forecasters = (
                len({r["family_id"] for r in mine}),
                len({r[people["user"]] for r in mine}),
            )
            bounds = bootstrap.interval(difference, min(families, forecasters))
            counts = {"tasks": len(mine), "families": families, "forecasters": forecasters}
            rows.append(
                {
                    "agent": agent,
                    "track": track,
                    "people": human[0],
                    "own": own[0],
                    "difference": difference[0],
                    "interval": bounds,
                    **counts,
                }
            )
    return rows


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
