"""Summaries, comparisons and re-scoring of stored runs."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from typing import Any

from agentrun.episode.engine import Episode
from agentrun.ledger.chain import BrokenChain
from agentrun.runs.cases import stage
from agentrun.runs.items import paired_items, scored_items
from agentrun.runs.models import Run, StoredEpisode
from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import Protocol
from benchmark.ranking import estimator
from benchmark.ranking.bootstrap import FamilySums
from benchmark.ranking.summary import PairedComparison, Summary
from benchmark.tracks.scoring import score_task


def _protocol_of(run: Run) -> Protocol:
    if not run.task_set:
        raise Refusal(f"run {run.pk} has no scored task")
    return run.task_set.protocol.rules


def summary_of(run: Run) -> Summary:
    """From the results that it has now."""
    return estimator.summarise(scored_items([run]), _protocol_of(run))


def resample_runs(runs: Sequence[Run], **filters: Any) -> estimator.Resampled:
    """Over the tasks that all the runs have a result for, and of those the results that meet `filters`."""
    return estimator.Resampled.paired(paired_items(runs, **filters), _protocol_of(runs[0]))


def comparison_of(reference: Run, others: Sequence[Run], **filters: Any) -> PairedComparison:
    """Each of the others less the reference, paired by task, with Holm's correction over each table."""
    runs = [reference, *others]
    if unfinished := [run for run in runs if run.state != Run.State.FINISHED]:
        raise Refusal(f"run {unfinished[0].pk} is {unfinished[0].state}; only finished runs can be compared")
    first, *rest = paired_items(runs, **filters)
    return estimator.compare(
        first, zip((run.agent for run in others), rest, strict=True), _protocol_of(reference)
    )


def comparison_json(reference: Run, others: Sequence[Run], **filters: Any) -> dict[str, Any]:
    """`comparison_of` as `wrb compare` prints it: each row also names its run."""
    document = comparison_of(reference, others, **filters).model_dump()
    for row, run in zip(document["rows"], cycle(others)):
        row["run"] = run.pk
    for row, run in zip(document["net_utility"]["rows"], cycle(others)):
        row |= {"run": run.pk, "memory": run.memory}
    return document


# The first release's names for parts of the above.
compare_runs = comparison_json


def family_sums(runs: Sequence[Run]) -> FamilySums:
    return resample_runs(runs).sums


def intervals(run: Run) -> dict[str, Any]:
    return summary_of(run).intervals.model_dump()


def diagnostics(run: Run) -> dict[str, Any]:
    return summary_of(run).diagnostics.model_dump()


def rescore(run: Run, progress: Callable[[int, int], None]) -> Iterator[str]:
    """Replays each closed episode from its ledger, scores it again, and yields whatever comes out otherwise."""
    episodes = (
        run.episodes.filter(state=StoredEpisode.State.CLOSED).select_related("cube").order_by("position")
    )
    for row in episodes.iterator(200):
        progress(row.position, run.planned)
        staged = stage(row)
        try:
            closures = Episode.replay(staged.case, row.ledger()).closures
        except BrokenChain as broken:
            yield f"episode {row.position + 1}: {broken}"
            continue
        for closure, stored in zip(closures, row.results.order_by("position"), strict=True):
            score = score_task(closure.task, closure.outcome, closure.submission, staged.setting)
            for name in ("utility", "floor", "oracle"):
                if not math.isclose(again := getattr(score, name), getattr(stored, name), abs_tol=1e-9):
                    yield f"episode {row.position + 1}: {name} is {again}, stored as {getattr(stored, name)}"
