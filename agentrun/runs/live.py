"""Episodes that outside agents and people drive one request at a time.

The ledger is the only state. A process keeps the episodes that it served last, and rebuilds any other by replay.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from agentrun.episode.engine import Episode
from agentrun.episode.interface import ToolError
from agentrun.runs.cases import Staged, stage
from agentrun.runs.models import Run, StoredEpisode
from agentrun.runs.recording import addition, write
from agentrun.runs.services import finish_if_complete
from benchmark.contracts.memo import SizedCache

KEPT = 48
KEPT_BYTES = 384 * 2**20
"""A process keeps at most this many episodes, and this many bytes of them beside the one served last."""
_LEDGER_EXPANSION = 8  # An entry is held as text, parsed, and as a remembered result.


@dataclass(frozen=True)
class Live:
    row: StoredEpisode
    episode: Episode
    staged: Staged


_kept = SizedCache(KEPT_BYTES)


@contextmanager
def held(episode_id: UUID | str, *, deadline: datetime | None = None, expire: bool = True) -> Iterator[Live]:
    """Locks an episode, opening it if it is only planned, and stores what is done to it. Check access first.

    Past its deadline its open tasks time out first, unless the caller deals with that itself (`expire=False`).
    A `ToolError` passes through after the refusal is stored; on any other error nothing is.
    """
    refusal = None
    with transaction.atomic():
        rows = (
            StoredEpisode.objects.select_for_update(of=["self"]).select_related("run").defer("run__summary")
        )
        row = rows.get(pk=episode_id)
        episode, staged = _restore(row)
        now = timezone.now()
        if row.opened_at is None:
            row.opened_at = now
            row.deadline = (
                deadline or row.deadline or now + timedelta(seconds=staged.case.protocol.wall_seconds)
            )
        while expire and row.deadline and now > row.deadline and not episode.closed:
            episode.fail("timed_out", "no answer before the deadline")
        try:
            yield Live(row, episode, staged)
        except ToolError as error:
            refusal = error
        changed = len(episode.ledger.entries) != row.length
        if changed:
            row.wall_seconds = (min(now, row.deadline or now) - row.opened_at).total_seconds()
            write([addition(row, episode, staged)])
    if episode.closed and row.run.kind != Run.Kind.PERSON:  # A person's debrief shows them again.
        episode.work.drop_artifacts()
    _kept.put(row.pk, (episode, staged), max(_bytes_of(episode), KEPT_BYTES // KEPT))
    if changed and episode.closed:
        transaction.on_commit(lambda: finish_if_complete(row.run))
    if refusal:
        raise refusal


def open_next(run: Run) -> Live | None:
    """Episodes come in time order, each closed before the next opens: a later snapshot holds an earlier truth."""
    unclosed = run.episodes.exclude(state=StoredEpisode.State.CLOSED).order_by("position")
    while run.state == Run.State.RUNNING:
        if not (episode_id := unclosed.values_list("pk", flat=True).first()):
            finish_if_complete(run)
            break
        with held(episode_id) as live:
            if not live.episode.closed:
                return live
    return None


def open_another(run: Run) -> Live | None:
    """Opens the earliest planned episode that waits for no related one. None if all of them do, for now."""
    overdue = run.episodes.filter(state=StoredEpisode.State.OPEN, deadline__lt=timezone.now())
    for late in overdue.values_list("pk", flat=True):
        with held(late):  # Which times it out.
            pass
    earlier = run.episodes.exclude(state=StoredEpisode.State.CLOSED).filter(position__lt=OuterRef("position"))
    if _families_stand_apart(run):
        same_stream = Q(family__stream=OuterRef("family__stream"), family__stream__gt="")
        earlier = earlier.filter(Q(family=OuterRef("family")) | Q(cube=OuterRef("cube")) | same_stream)
    free = run.episodes.filter(~Exists(earlier), state=StoredEpisode.State.PLANNED).order_by("position")
    with transaction.atomic():
        run.state = Run.objects.select_for_update(no_key=True).values_list("state", flat=True).get(pk=run.pk)
        if run.state == Run.State.RUNNING and (episode_id := free.values_list("pk", flat=True).first()):
            with held(episode_id) as live:
                return live
    if run.state == Run.State.RUNNING:
        finish_if_complete(run)
    return None


def _families_stand_apart(run: Run) -> bool:
    """A memory joins all episodes. One real storm's record may hold another's truth, which matters if it is hidden."""
    tasks = run.task_set
    return bool(
        tasks and (tasks.simulated or not tasks.hidden) and run.memory == "frozen" and not run.frontier
    )


def time_out_rest(run: Run, progress: Callable[[int, int], None]) -> None:
    while live := open_next(run):
        with held(live.row.pk) as locked:
            while not locked.episode.closed:
                locked.episode.fail("timed_out", "the run was finished without it")
        progress(live.row.position + 1, run.planned)


def _bytes_of(episode: Episode) -> int:
    ledger = _LEDGER_EXPANSION * sum(len(entry.text) for entry in episode.ledger.entries)
    altered: int = getattr(episode.case.snapshot, "held_bytes", 0)  # Only a twin holds payloads of its own.
    return episode.work.artifact_bytes + ledger + altered


def _restore(row: StoredEpisode) -> tuple[Episode, Staged]:
    kept: tuple[Episode, Staged] | None = _kept.pop(row.pk)
    if kept and kept[0].ledger.head == row.head:
        return kept
    staged = stage(row)
    return Episode.replay(staged.case, row.ledger()) if row.length else Episode(staged.case), staged
