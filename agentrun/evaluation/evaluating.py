"""`evaluate`: plays an agent and scores it, with no server and no database."""

import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import Field, NonNegativeInt, PositiveInt, ValidationError

from agentrun.episode.conduct import Host
from agentrun.episode.toolbox import explain
from agentrun.evaluation import weather
from agentrun.evaluation.estimate import describe_estimate
from agentrun.evaluation.interleaving import MOST_AT_ONCE, interleave
from agentrun.evaluation.journal import Journal
from agentrun.evaluation.participants import Agent, Participant
from agentrun.evaluation.playing import PlannedEpisode, PlayedEpisode, batches, plan_episodes, play
from agentrun.evaluation.result import Evaluation
from agentrun.evaluation.staging import PlayRules
from agentrun.evaluation.workers import ProgressBars, Workers
from benchmark.contracts.base import Record, digest
from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import BudgetName, protocol_numbered
from benchmark.contracts.task import Mode
from benchmark.faults import parse_fault
from benchmark.readers.options import parse_time
from benchmark.suites.cache import open_suite
from benchmark.tasks.posed import PosedSet, count_tasks, pose_set
from benchmark.tasks.selection import Progress, Selection


class _Counts(Record):
    seed: NonNegativeInt
    repeats: int = Field(ge=1, le=100)
    workers: PositiveInt | None
    concurrency: int | None = Field(ge=1, le=MOST_AT_ONCE)


def evaluate(
    agent: Agent,
    *,
    suite: str | None = None,
    split: str | None = None,
    draw: int = 0,
    sample: str = "all",
    data: str | Path | Sequence[str | Path] | None = None,
    simulate: int | None = None,
    seed: int = 0,
    tracks: str | Sequence[str] = (),
    limit: int | None = None,
    source: str | None = None,
    latency: str | timedelta | None = None,
    assumed: bool = False,
    bbox: Sequence[float] | None = None,
    at: str | datetime | None = None,
    every_time: bool = False,
    protocol: int | None = None,
    budget: BudgetName = "standard",
    mode: Mode = "oracle",
    fault: str = "",
    severity: float = 0.7,
    repeats: int = 1,
    model: str = "",
    fit: str | Path | None = None,
    workers: int | None = None,
    concurrency: int | None = None,
    out: str | Path | None = None,
    progress: bool = True,
) -> Evaluation:
    """Plays an agent on a `suite`, on your `data` or on `simulate` events, and scores it.

    `agent` is a built-in agent's name, `"module:function"`, or a function that takes an episode and ends its task.
    The other options are those of `wrb eval`: see docs/evaluate.md. Episodes run in `workers` processes, by default
    one a core; with `workers=1` they run here in time order, as an agent that keeps state or a debugger needs.
    An agent that waits for a model plays `concurrency` episodes at once, in threads of this process.
    Results are appended to `out`, and the same call resumes from it. Bad input raises `Refusal`.
    """
    if [suite, data, simulate].count(None) != 2:
        raise Refusal(
            "say what weather to play on: one of a suite, data files, or a number of events to simulate"
        )
    if sample != "all" and not suite:
        raise Refusal("only a suite has samples here; on other weather they need the server")
    if suite and protocol == 1:
        raise Refusal("a suite brings its own protocol")
    if data is None and (source or latency is not None or assumed or bbox):
        raise Refusal("a source, a latency, `assumed` and a box describe data files, and none were given")
    rulebook = protocol_numbered(1 if protocol is None else protocol)
    paths = [data] if isinstance(data, str | Path) else list(data or ())
    try:
        counts = _Counts(seed=seed, repeats=repeats, workers=workers, concurrency=concurrency)
        rules = PlayRules(budget=budget, mode=mode, fault=fault, severity=severity)
        selection = Selection.model_validate(
            {
                "cubes": [Path(path).name for path in paths[:3]] or [f"{simulate} events of seed {seed}"],
                "suite": suite or "",
                "draw": draw,
                "sample": sample,
                "tracks": sorted(
                    {track.upper() for track in ([tracks] if isinstance(tracks, str) else tracks)}
                ),
                "at": None if at is None else parse_time(str(at)),
                "every_time": every_time,
                "limit": limit,
                "seed": seed,
                "mode": mode,
                "splits": [split] if split else [],
                "protocol": rulebook.format,
            }
        )
    except ValidationError as error:
        raise Refusal(explain(error)) from None
    selection.check()
    parse_fault(fault)
    participant = Participant(agent, model, Path(fit) if fit else None, selection.protocol_format)
    participant.check()
    if (concurrency or 1) > 1 and participant.spec.in_order:
        raise Refusal(f"{participant.spec.name} keeps something between episodes, so it plays one at a time")
    if participant.language_model:
        participant.language_model.try_out()
    with (
        tempfile.TemporaryDirectory(prefix="wrb-") as scratch,
        Workers(counts.workers) as pool,
        closing(ProgressBars(shown=progress)) as bars,
    ):
        if suite:
            tasks = open_suite(suite, draw, mapper=pool.map, progress=bars).select(selection)
        elif simulate is None:
            cube = weather.cube_of_files(
                Path(scratch), paths, bars, source=source, latency=latency, assumed=assumed, bbox=bbox
            )
            tasks = pose_set([cube], rulebook, selection, bars, pool.map)
        else:
            cubes = weather.simulated_cubes(Path(scratch), simulate, seed, pool, bars)
            tasks = pose_set(cubes, rulebook, selection, bars, pool.map)
        return play_set(
            participant,
            tasks,
            rules,
            pool,
            seed=seed,
            repeats=repeats,
            out=Path(out) if out else None,
            progress=bars,
            concurrency=concurrency,
            tell=lambda text: print(text, file=sys.stderr) if progress else None,
        )


def play_set(
    participant: Participant,
    tasks: PosedSet,
    rules: PlayRules,
    pool: Workers,
    *,
    seed: int = 0,
    repeats: int = 1,
    out: Path | None = None,
    progress: Progress = lambda *_: None,
    concurrency: int | None = None,
    tell: Callable[[str], None] = lambda text: None,
) -> Evaluation:
    """Plays every episode of a posed set that `out` does not hold yet."""
    planned, name = plan_episodes(tasks, rules, seed=seed, repeats=repeats), participant.spec.name
    named = tasks.suite_digest or tasks.key
    run = digest(tasks.key, participant.fingerprint(), rules.model_dump_json(), seed, repeats)[:16]
    journal = out and Journal(out, run, {"agent": name, "digest": named, "simulated": tasks.simulated})
    done = journal.resume() if journal else {}
    left, model = [e for e in planned if e.id not in done], participant.language_model
    if model and left and not model.settings.replay:
        tell(describe_estimate(model.settings, sum(len(e.tasks) for e in left), tasks.protocol.format))
    concurrency = concurrency or (model.settings.concurrency if model else 1)
    progress(len(done), len(planned), "Playing")
    for played in _play_all(left, tasks, rules, participant, pool, concurrency):
        if journal:
            journal.add(played)
        done |= {episode.id: episode for episode in played}
        progress(len(done), len(planned), "Playing")
    return Evaluation(
        agent=name,
        title=tasks.title,
        digest=named,
        simulated=tasks.simulated,
        protocol=tasks.protocol,
        rules=rules,
        counts=count_tasks([task for episode in planned if not episode.repeat for task in episode.tasks]),
        episodes=[done[episode.id] for episode in planned],
        model=model.settings.model if model else participant.model,
        usage=model.usage if model else None,
    )


def _play_all(
    episodes: Sequence[PlannedEpisode],
    tasks: PosedSet,
    rules: PlayRules,
    participant: Participant,
    pool: Workers,
    concurrency: int,
) -> Iterator[list[PlayedEpisode]]:
    cubes, protocol = tasks.cubes, tasks.protocol

    def play_batch(batch: Sequence[PlannedEpisode], host: Host | None = None) -> list[PlayedEpisode]:
        return [play(one, cubes[one.tasks[0].cube_id], protocol, rules, participant, host) for one in batch]

    # A language model's caps on spending hold within one process.
    if concurrency > 1 or pool.count == 1 or participant.spec.in_order or participant.uses_model:
        at_once = 1 if participant.spec.in_order else concurrency
        return interleave(play_batch, ([episode] for episode in episodes), at_once)
    return pool.as_they_end(play_batch, batches(episodes, pool.count))
