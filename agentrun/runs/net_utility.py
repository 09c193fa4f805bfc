"""Net utility: a track's score, less a price for each credit that a task of it spent on average."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet

from agentrun.runs.models import Result, Run
from benchmark.contracts.errors import Refusal
from benchmark.ranking import bootstrap

PRICE_PER_CREDIT = 0.004
"""On the scale of a score: 0 at the floor and 1 at the oracle."""


def _rows(
    system: int, run: Run, results: QuerySet[Result]
) -> Iterator[tuple[bootstrap.SumRow, bootstrap.SumRow]]:
    """Each task's share of the score and of the mean cost. The tasks of a chain share its cost equally."""
    weights = run.task_set.weights if run.task_set else {}
    columns = ("task_id", "family_id", "episode__repeat", "track", "contract", "utility", "floor", "oracle")
    found = results.values_list(*columns, "episode__cost", "episode__task_ids__len").iterator(5000)
    for task, family, repeat, track, contract, utility, floor, oracle, cost, tasks in found:
        weight, place = weights.get(str(task), 1.0), (system, family, repeat, track)
        yield (
            (*place, contract, weight * (utility - floor), weight * (oracle - floor)),
            (*place, "", weight * cost / tasks, weight),
        )


def net_draws(runs: Sequence[Run], **filters: Any) -> dict[str, tuple[bootstrap.Values, int]]:
    """For each track: net utility by (run, draw), with the data itself as draw 0, and the number of families.

    It is over the tasks that all the runs have answered, and of those the results that meet `filters`.
    """
    rows: list[tuple[bootstrap.SumRow, bootstrap.SumRow]] = []
    for system, run in enumerate(runs):
        results = run.results.filter(**filters)
        for other in runs:
            if other != run and (other.task_set_id != run.task_set_id or other.kind == Run.Kind.PERSON):
                results = results.filter(task__in=other.results.values("task"))
        rows += _rows(system, run, results)
    if not rows or not (task_set := runs[0].task_set):
        raise Refusal("these runs have no scored task in common")
    # With the same families and seed, both sums are resampled alike.
    gains, costs = (bootstrap.FamilySums.of(side) for side in zip(*rows, strict=True))
    scores, credits = (sums.scores(task_set.protocol.rules.weights) for sums in (gains, costs))
    return {
        track: (
            scores[track] - PRICE_PER_CREDIT * credits[track],
            gains.families if gains.shows_spread(track) else 1,
        )
        for track in sorted(set(gains.tracks))
    }


def net_utility(run: Run) -> dict[str, Any]:
    tracks = {
        track: {
            "value": None if math.isnan(draws[0, 0]) else float(draws[0, 0]),
            "interval": bootstrap.interval(draws[0], families),
        }
        for track, (draws, families) in net_draws([run]).items()
    }
    return {"price_per_credit": PRICE_PER_CREDIT, "tracks": tracks}


def compare_net_utility(reference: Run, others: Sequence[Run], **filters: Any) -> dict[str, Any]:
    """Each of the others less the reference, paired by task."""
    rows = [
        {
            "run": run.pk,
            "agent": run.agent,
            "memory": run.memory,
            "score": track,
            **asdict(bootstrap.compare(draws[n], draws[0], families)),
        }
        for track, (draws, families) in net_draws([reference, *others], **filters).items()
        for n, run in enumerate(others, 1)
    ]
    for row, adjusted in zip(rows, bootstrap.holm([row["p_value"] for row in rows]), strict=True):
        row["p_holm"] = adjusted
    return {"price_per_credit": PRICE_PER_CREDIT, "rows": rows}
