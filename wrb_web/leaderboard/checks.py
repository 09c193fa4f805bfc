"""What must hold before runs are published. Each check yields one message a fault."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from agentrun.ledger.chain import BrokenChain
from agentrun.runs.models import Result, Run, StoredEpisode
from benchmark.evidence.models import StoredObject
from benchmark.tasks import audits
from wrb_web.discovery import app_modules
from wrb_web.leaderboard.disclosure import barred_runs

MOST_SHOWN = 10
Check = Callable[[Sequence[Run]], Iterator[str]]


def complete(runs: Sequence[Run]) -> Iterator[str]:
    """Every run is complete, under one protocol"""
    for run in runs:
        if run.state != Run.State.FINISHED or run.episodes.exclude(state="closed").exists():
            yield f"{run} is {run.state}, not finished"
    if len(numbers := {run.task_set.protocol_id for run in runs if run.task_set}) > 1:
        yield f"the runs are under the protocols {', '.join(map(str, sorted(numbers)))}; choose runs of one"


def no_leakage(runs: Sequence[Run]) -> Iterator[str]:
    """No weather leaks between the splits"""
    for check in audits.CHECKS:
        yield from check()


def dated_evidence(runs: Sequence[Run]) -> Iterator[str]:
    """No answer rests on retrospective evidence"""
    used = (
        Result.objects.filter(run__in=runs)
        .values_list("episode__cube_id", "episode__cube__name", "relied_on")
        .distinct()
    )
    for cube, name, source in sorted(
        {(cube, name, source) for cube, name, sources in used for source in sources}
    ):
        held = StoredObject.objects.filter(cubes=cube, source=source)
        if held.exists() and not held.exclude(available_time=None).exists():
            yield f"an answer on {name} rests on {source}, which is retrospective_only"


def ledgers_intact(runs: Sequence[Run]) -> Iterator[str]:
    """Ledgers are intact"""
    for episode in StoredEpisode.objects.filter(run__in=runs).only("head", "length").iterator():
        try:
            episode.ledger()
        except BrokenChain as broken:
            yield f"episode {episode.pk}: {broken}"


@dataclass(frozen=True)
class Verdict:
    title: str
    faults: list[str]


def run_checks(runs: Sequence[Run]) -> list[Verdict]:
    """Another app adds checks, such as that of the judges, as `CHECKS` in its publication_checks.py."""
    checks: list[Check] = [complete, barred_runs, no_leakage, dated_evidence, ledgers_intact]
    checks += [check for module in app_modules("publication_checks") for check in module.CHECKS]
    return [
        Verdict((check.__doc__ or "").partition("\n")[0], list(islice(check(runs), MOST_SHOWN)))
        for check in checks
    ]
