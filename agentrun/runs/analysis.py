"""Intervals, comparisons, diagnostics and re-scoring of stored runs."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from itertools import chain
from typing import Any

from django.db.models import F, QuerySet

from agentrun.episode.engine import Episode
from agentrun.ledger.chain import BrokenChain
from agentrun.ledger.tally import below_floor
from agentrun.runs.cases import stage
from agentrun.runs.models import Result, Run, StoredEpisode
from benchmark.contracts.errors import Refusal
from benchmark.ranking import bootstrap
from benchmark.ranking.diagnostics import coverage_risk, pool_diagnostics
from benchmark.tracks.scoring import score_task


def _sum_rows(system: int, run: Run, results: QuerySet[Result]) -> Iterator[bootstrap.SumRow]:
    weights = run.task_set.weights if run.task_set else {}
    columns = ("task_id", "family_id", "episode__repeat", "track", "contract", "gain", "range")
    ranged = results.annotate(gain=F("utility") - F("floor"), range=F("oracle") - F("floor"))
    for task, family, repeat, track, contract, gain, spread in ranged.values_list(*columns).iterator(5000):
        weight = weights.get(str(task), 1.0) if weights else 1.0
        yield system, family, repeat, track, contract, weight * gain, weight * spread


def family_sums(runs: Sequence[Run]) -> bootstrap.FamilySums:
    """Over the tasks that all of the runs have a result for."""
    parts: list[Iterator[bootstrap.SumRow]] = []
    for system, run in enumerate(runs):
        results = run.results.all()
        for other in runs:
            if other != run and (other.task_set_id != run.task_set_id or other.kind == Run.Kind.PERSON):
                results = results.filter(task__in=other.results.values("task"))
        parts.append(_sum_rows(system, run, results))
    if not (first := next(rows := chain.from_iterable(parts), None)):
        raise Refusal("these runs have no scored task in common")
    return bootstrap.FamilySums.of(chain([first], rows))


def _families(sums: bootstrap.FamilySums, score: str) -> int:
    return sums.families if sums.shows_spread(score) else 1


def intervals(run: Run) -> dict[str, Any]:
    assert run.task_set
    sums = family_sums([run])
    scores = sums.scores(run.task_set.protocol.rules.weights)
    found = {name: bootstrap.interval(draws[0], _families(sums, name)) for name, draws in scores.items()}
    return {"families": sums.families, "reliable": sums.families >= bootstrap.RELIABLE_FAMILIES, "of": found}


def diagnostics(run: Run) -> dict[str, Any]:
    answered = run.results.filter(outcome="answered").values_list("confidence", "track", "utility", "floor")
    answers = (
        (sure, below_floor(track, utility, floor)) for sure, track, utility, floor in answered.iterator(5000)
    )
    return {
        **pool_diagnostics(run.episodes.values_list("tally", flat=True).iterator(5000)),
        "coverage_risk": coverage_risk(answers, run.results.count()),
    }


def compare_runs(reference: Run, others: Sequence[Run]) -> dict[str, Any]:
    """Each of the others less the reference, paired by task, with Holm's correction over all the rows."""
    runs = [reference, *others]
    if unfinished := [run for run in runs if run.state != Run.State.FINISHED]:
        raise Refusal(f"run {unfinished[0].pk} is {unfinished[0].state}; only finished runs can be compared")
    assert reference.task_set
    sums = family_sums(runs)
    rows = [
        {
            "run": run.pk,
            "agent": run.agent,
            "score": name,
            **asdict(bootstrap.compare(draws[n], draws[0], _families(sums, name))),
        }
        for name, draws in sums.scores(reference.task_set.protocol.rules.weights).items()
        for n, run in enumerate(others, 1)
    ]
    for row, adjusted in zip(rows, bootstrap.holm([row["p_value"] for row in rows]), strict=True):
        row["p_holm"] = adjusted
    return {"families": sums.families, "reliable": sums.families >= bootstrap.RELIABLE_FAMILIES, "rows": rows}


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
