"""Plays stored episodes with a built-in agent."""

import logging
import time
from collections.abc import Callable, Sequence

from django.db import Error as DatabaseError
from django.utils import timezone

from agentrun.agents.registry import AgentOptions, AgentSpec, find_agent
from agentrun.episode.conduct import conduct
from agentrun.episode.interface import PlatformFault
from agentrun.runs.cases import stage
from agentrun.runs.equipment import equip, prepare
from agentrun.runs.models import Run, StoredEpisode
from agentrun.runs.recording import Addition, addition, save
from benchmark.contracts.errors import StoreFault
from benchmark.tasks.models import StoredTask
from wrb_web.outages import lost_database

ATTEMPTS = 3
SAVE_EVERY_SECONDS = 1.0
_PAGE = 200
log = logging.getLogger(__name__)


def play_batch(run: Run, first: int, stop: int, progress: Callable[[int, int], None]) -> None:
    assert run.task_set
    spec = find_agent(run.agent).under(run.task_set.protocol.rules.format)
    prepare(run, spec)
    pending: list[Addition] = []
    saved_at = time.monotonic()
    unclosed = (
        run.episodes.exclude(state=StoredEpisode.State.CLOSED).select_related("cube").order_by("position")
    )
    stop = min(stop, run.planned)
    for start in range(first, stop, _PAGE):
        rows = list(unclosed.filter(position__gte=start, position__lt=min(start + _PAGE, stop)))
        tasks = StoredTask.objects.select_related("protocol").in_bulk(
            [pk for row in rows for pk in row.task_ids]
        )
        for row in rows:
            pending.append(_play_with_retries(row, [tasks[pk] for pk in row.task_ids], spec))
            if spec.in_order or run.memory != "frozen" or time.monotonic() - saved_at > SAVE_EVERY_SECONDS:
                save(pending)
                pending, saved_at = [], time.monotonic()
                progress(row.position + 1 - first, stop - first)
    save(pending)
    progress(stop - first, stop - first)


def _play_with_retries(row: StoredEpisode, tasks: Sequence[StoredTask], spec: AgentSpec) -> Addition:
    """A failure of the platform is never scored: it is tried again, and in the end stops the run."""
    for attempt in range(1, ATTEMPTS + 1):
        try:
            return _play(row, tasks, spec)
        except DatabaseError:
            raise
        except (PlatformFault, StoreFault, OSError) as fault:
            if lost_database(fault):
                raise DatabaseError(str(fault)) from fault
            if isinstance(
                stored := fault.__cause__ if isinstance(fault, PlatformFault) else fault, StoreFault
            ):
                advice = f"Episode {row.position + 1} was not scored; `wrb resume {row.run_id}` goes on"
                raise StoreFault(f"{stored}. {advice}") from fault
            log.warning("Episode %s failed on attempt %s", row.pk, attempt, exc_info=True)
            row.refresh_from_db()
            cause = fault
    raise RuntimeError(f"episode {row.position + 1} failed {ATTEMPTS} times, and was not scored: {cause}")


def _play(row: StoredEpisode, tasks: Sequence[StoredTask], spec: AgentSpec) -> Addition:
    staged = stage(row, tasks)
    with equip(row, staged, spec) as resources:
        answer = spec.make(AgentOptions(seed=row.seed, model=row.run.model, resources=resources))
        row.opened_at, started = timezone.now(), time.monotonic()
        episode = conduct(staged.case, answer)
    row.wall_seconds = time.monotonic() - started
    return addition(row, episode, staged)
