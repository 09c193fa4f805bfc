"""The one reader from stored results to scored items."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import F, TextField
from django.db.models.functions import Cast

from agentrun.runs.models import Result, Run
from benchmark.ranking.item import Costs, ScoredItem

_COLUMNS: tuple[Any, ...] = (
    *(Cast(name, TextField()) for name in ("run_id", "task_id", "episode_id", "family_id")),
    *("family__name", "episode__repeat", "episode__task_ids__len"),
    *("track", "contract", "outcome", "utility", "floor", "oracle", "violations", "confidence", "traced"),
    *(f"episode__{name}" for name in Costs._fields),
)
_BULKY = ("metrics", "episode__tally", "episode__manifest__applied", "episode__manifest__kind")


def scored_items(runs: Sequence[Run], *, brief: bool = False, **filters: Any) -> Iterator[ScoredItem]:
    """The runs' results that meet `filters`, run by run and in the order played.

    `brief` leaves out the metrics, tally and fault, which a comparison does not need.
    """
    return (item for item, _ in items_with(runs, (), brief=brief, **filters))


def task_scores(run: Run) -> list[dict[str, Any]]:
    """A row a task, for a run's JSON."""
    names = ("task", "episode", "track", "contract", "outcome", "utility", "floor", "oracle")
    return [{name: getattr(item, name) for name in names} for item in scored_items([run], brief=True)]


def items_with(
    runs: Sequence[Run], columns: Sequence[str], *, brief: bool = False, **filters: Any
) -> Iterator[tuple[ScoredItem, dict[str, Any]]]:
    """As `scored_items`, each with these further columns of its result, such as `task__hazard`."""
    by_family_id = any(run.resamples_by_id for run in runs)
    by_id = {
        str(run.pk): (
            run.task_set.weights if run.task_set else {},
            str(run.owner_id) if run.kind == Run.Kind.PERSON else "",
        )
        for run in runs
    }
    results = Result.objects.filter(run__in=runs, **filters).order_by(
        "run_id", "episode__position", "position"
    )
    own = _COLUMNS if brief else _COLUMNS + _BULKY
    # An expression of its own for each, since Django fetches a column that is named twice only once.
    for row in results.values_list(*own, *map(F, columns)).iterator(1000):
        run, task, episode, family_id, family, repeat, tasks, *of_result = row[: len(_COLUMNS)]
        track, contract, outcome, utility, floor, oracle, violations, confidence, traced, *costs = of_result
        metrics, tally, applied, fault = ((), {}, False, "") if brief else row[len(_COLUMNS) : len(own)]
        weights, forecaster = by_id[run]
        item = ScoredItem(
            task=task,
            family=family_id if by_family_id else family,
            track=track,
            contract=contract,
            outcome=outcome,
            utility=utility,
            floor=floor,
            oracle=oracle,
            episode=episode,
            repeat=repeat,
            weight=weights.get(task, 1.0),
            violations=violations,
            metrics=metrics,
            confidence=confidence,
            traced=traced,
            fault=fault if applied else "",
            costs=Costs._make(costs),
            tasks_in_episode=tasks,
            tally=tally,
            forecaster=forecaster,
        )
        yield item, dict(zip(columns, row[len(own) :], strict=True))


def paired_items(runs: Sequence[Run], **filters: Any) -> list[Iterator[ScoredItem]]:
    """Each run's brief items, with families named alike in all, as a comparison needs them."""
    return [scored_items(runs, brief=True, run=run, **filters) for run in runs]
