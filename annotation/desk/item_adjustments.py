"""Scores agents' whole answers again on the events that people were given, as a version is published."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from uuid import UUID

from agentrun.runs.cases import stage
from agentrun.runs.models import Result, Run
from annotation.desk.excerpts import utility_on, whole_of
from benchmark.ranking.published import PublishedItem
from benchmark.tasks.models import FIRST_EXCERPT, StoredTask


def excerpt_adjuster(runs: Sequence[Run]) -> Callable[[PublishedItem, UUID, Run], None]:
    """Returns `adjust(item, result_id, run)`, which gives an agent's item its `excerpt_utilities` in place."""
    from agentrun.viewer.reviews import submission_of

    people = [run for run in runs if run.kind == Run.Kind.PERSON]
    worked = Result.objects.filter(run__in=people, task__order__gte=FIRST_EXCERPT).values("task")
    excerpts: dict[str, list[StoredTask]] = defaultdict(list)
    for excerpt in StoredTask.objects.filter(pk__in=worked):
        excerpts[str(whole_of(excerpt).pk)].append(excerpt)

    def adjust(item: PublishedItem, result_id: UUID, run: Run) -> None:
        if run.kind == Run.Kind.PERSON or item["task"] not in excerpts:
            return
        result = Result.objects.select_related("episode").get(pk=result_id)
        submission, setting = submission_of(result), stage(result.episode).setting
        item["excerpt_utilities"] = {
            str(excerpt.pk): utility_on(excerpt.task, item["outcome"], submission, setting)
            for excerpt in excerpts[item["task"]]
        }

    return adjust
