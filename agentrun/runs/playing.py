"""Plays stored episodes with a built-in agent."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing

from django.db import Error as DatabaseError
from django.utils import timezone

from agentrun.agents.registry import AgentOptions, AgentSpec, find_agent
from agentrun.episode.conduct import Host, conduct
from agentrun.episode.interface import PlatformFault
from agentrun.evaluation.interleaving import interleave
from agentrun.runs.cases import stage
from agentrun.runs.equipment import equip, prepare
from agentrun.runs.models import Run, StoredEpisode
from agentrun.runs.recording import Addition, addition, save
from agentrun.runs.spending import episodes_at_once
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
    stop, in_order = min(stop, run.planned), spec.in_order or run.memory != "frozen"
    pending: list[Addition] = []
    saved_at = time.monotonic()
    played = interleave(
        lambda job, host: _play_with_retries(*job, spec, host),
        _unclosed(run, first, stop),
        1 if in_order else episodes_at_once(run),
    )
    with closing(played):
        for done, added in enumerate(played, start=1):
            pending.append(added)
            # What a language model has played is paid for, and must outlast a failure of the next episode.
            if (
                in_order
                or "language_model" in run.details
                or time.monotonic() - saved_at > SAVE_EVERY_SECONDS
            ):
                save(pending)
                pending, saved_at = [], time.monotonic()
                progress(done, stop - first)
    save(pending)
    progress(stop - first, stop - first)


def _unclosed(run: Run, first: int, stop: int) -> Iterator[tuple[StoredEpisode, list[StoredTask]]]:
    unclosed = (
        run.episodes.exclude(state=StoredEpisode.State.CLOSED).select_related("cube").order_by("position")
    )
    for start in range(first, stop, _PAGE):
        rows = list(unclosed.filter(position__gte=start, position__lt=min(start + _PAGE, stop)))
        tasks = StoredTask.objects.select_related("protocol").in_bulk(
            [pk for row in rows for pk in row.task_ids]
        )
        yield from ((row, [tasks[pk] for pk in row.task_ids]) for row in rows)


def _play_with_retries(
    row: StoredEpisode, tasks: Sequence[StoredTask], spec: AgentSpec, host: Host
) -> Addition:
    """A failure of the platform is never scored: it is tried again, and in the end stops the run."""
    for attempt in range(1, ATTEMPTS + 1):
        try:
            return _play(row, tasks, spec, host)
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
            host.run(row.refresh_from_db)
            cause = fault
    raise RuntimeError(f"episode {row.position + 1} failed {ATTEMPTS} times, and was not scored: {cause}")


def _play(row: StoredEpisode, tasks: Sequence[StoredTask], spec: AgentSpec, host: Host) -> Addition:
    staged = host.run(lambda: stage(row, tasks))
    with ExitStack() as stack:
        equipment = equip(row, staged, spec)
        resources = host.run(equipment.__enter__)
        stack.push(lambda *ending: host.clean_up(lambda: equipment.__exit__(*ending)))
        answer = spec.make(AgentOptions(seed=row.seed, model=row.run.model, resources=resources))
        row.opened_at, started = timezone.now(), time.monotonic()
        episode = conduct(staged.case, answer, host)
    row.wall_seconds = time.monotonic() - started
    return host.run(lambda: addition(row, episode, staged))
