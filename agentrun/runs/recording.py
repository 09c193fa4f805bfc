"""Scores what an episode has closed, and writes it down with its ledger."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from django.db import transaction

from agentrun.episode.engine import Episode
from agentrun.episode.workspace import Closure
from agentrun.evaluation.staging import Staged, score_episode
from agentrun.runs.models import LedgerEntry, Result, StoredEpisode
from benchmark.contracts.products import StorableProduct
from benchmark.contracts.task import Score
from benchmark.evidence.store import put_blob
from benchmark.tracks.registry import contracts
from wrb_web.bulk import copy_rows

_CHANGING = [
    *("state", "head", "length", "manifest", "tally", "wall_seconds", "opened_at", "deadline"),
    *("calls", "cost", "latency_seconds", "bytes", "tokens", "expert_minutes", "memory_bytes"),
]


@dataclass(frozen=True)
class Addition:
    """What an episode adds to its row, which held `after` entries."""

    row: StoredEpisode
    after: int
    entries: list[LedgerEntry]
    results: list[Result]


def addition(row: StoredEpisode, episode: Episode, staged: Staged) -> Addition:
    """Brings `row` up to date in memory. Scores come only when the whole episode is closed."""
    after, entries = row.length, episode.ledger.entries
    row.head, row.length, row.manifest = episode.ledger.head, len(entries), staged.manifest
    row.state = StoredEpisode.State.CLOSED if episode.closed else StoredEpisode.State.OPEN
    for name, amount in asdict(episode.spent).items():
        setattr(row, name, amount)
    new = [
        LedgerEntry(episode_id=row.pk, seq=seq, text=entries[seq].text) for seq in range(after, len(entries))
    ]
    # Practice episodes are never scored; Frontier ones are scored when their truth arrives.
    unscored = row.run.frontier or row.run.practice
    return Addition(
        row, after, new, results_of(row, episode, staged) if episode.closed and not unscored else []
    )


def results_of(row: StoredEpisode, episode: Episode, staged: Staged) -> list[Result]:
    """Also sets the row's tally."""
    scores, row.tally = score_episode(episode, staged)
    return [_result(row, n, episode.closures[n], score) for n, score in enumerate(scores)]


def _result(row: StoredEpisode, position: int, closure: Closure, score: Score) -> Result:
    task, submission = closure.task, closure.submission
    result = Result(
        run_id=row.run_id,
        episode=row,
        position=position,
        task_id=row.task_ids[position],
        family_id=row.family_id,
        track=task.track,
        contract=task.contract,
        outcome=closure.outcome,
        reason=closure.reason,
        confidence=closure.confidence,
        relied_on=list(closure.relied_on),
        **score.model_dump(mode="json"),
    )
    if submission:
        result.answer = submission.answer.model_dump(mode="json")
        result.violations, result.traced = sorted(submission.violations), submission.traced
        result.products = {
            name: {"kind": product.kind, "blob": put_blob(product.to_bytes())}
            for name in contracts()[task.contract].artifacts(submission.answer)
            if isinstance(product := submission.products.get(name), StorableProduct)
        }
    return result


def save(additions: Sequence[Addition]) -> None:
    """All or nothing. An episode that somebody else has written meanwhile is left as they wrote it."""
    if not additions:
        return
    with transaction.atomic():
        rows = StoredEpisode.objects.filter(pk__in=[added.row.pk for added in additions])
        lengths = dict(rows.select_for_update().order_by("pk").values_list("pk", "length"))
        write([added for added in additions if lengths[added.row.pk] == added.after])


def write(additions: Sequence[Addition]) -> None:
    """For a caller that has locked the rows."""
    copy_rows(LedgerEntry, (entry for added in additions for entry in added.entries))
    if results := [result for added in additions for result in added.results]:
        copy_rows(Result, results)
    # The rows exist, so this is an update of them all in one statement.
    StoredEpisode.objects.bulk_create(
        [added.row for added in additions],
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=_CHANGING,
    )
