"""Plays and scores episodes on cube folders."""

import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from agentrun.episode.conduct import Host, conduct
from agentrun.episode.engine import Episode
from agentrun.episode.interface import PlatformFault
from agentrun.episode.simulated_expert import simulated_expert
from agentrun.evaluation.participants import Participant
from agentrun.evaluation.staging import PlayRules, Staged, score_episode, stage
from agentrun.ledger.chain import Entry, Ledger
from benchmark.contracts.errors import Refusal, StoreFault
from benchmark.contracts.protocol import Protocol
from benchmark.evidence.folders import CubeFolder
from benchmark.ranking.item import Costs, ScoredItem
from benchmark.tasks.episodes import episode_seed, group_tasks
from benchmark.tasks.posed import PosedSet, PosedTask

_LARGEST_BATCH, _BATCHES_A_WORKER = 128, 4


class PlannedEpisode(NamedTuple):
    position: int
    repeat: int
    seed: int
    tasks: Sequence[PosedTask]

    @property
    def id(self) -> str:
        return f"{self.tasks[0].id}-{self.repeat}"


class PlayedTask(NamedTuple):
    """A scored item, with what a reader needs to understand it."""

    item: ScoredItem
    decision_time: datetime
    reason: str
    """Why it was declined, or how it failed."""


@dataclass(frozen=True)
class PlayedEpisode:
    id: str
    tasks: Sequence[PlayedTask]
    packed_ledger: bytes

    @staticmethod
    def pack(texts: Iterable[str]) -> bytes:
        """Ledgers repeat themselves, and a long run has many."""
        return zlib.compress("\n".join(texts).encode(), 1)

    def ledger_texts(self) -> list[str]:
        return zlib.decompress(self.packed_ledger).decode().split("\n")

    def ledger(self) -> Ledger:
        texts = self.ledger_texts()
        return Ledger.read(texts, Entry(texts[-1]).hash)


def plan_episodes(tasks: PosedSet, rules: PlayRules, *, seed: int, repeats: int) -> list[PlannedEpisode]:
    """In time order, with the seeds that the server gives them."""
    attempts = (
        (group, repeat)
        for group in group_tasks(tasks.tasks, rules.mode, tasks.protocol.format)
        for repeat in range(repeats)
    )
    return [
        PlannedEpisode(position, repeat, episode_seed(group[0], seed, repeat), group)
        for position, (group, repeat) in enumerate(attempts)
    ]


def batches(episodes: Sequence[PlannedEpisode], workers: int) -> Iterator[list[PlannedEpisode]]:
    """Neighbours in one cube go together, so that a process reads each frame once."""
    size = min(len(episodes) // (_BATCHES_A_WORKER * workers) + 1, _LARGEST_BATCH)

    def cube_of(episode: PlannedEpisode) -> str:
        return episode.tasks[0].cube_id

    for _, of_cube in groupby(sorted(episodes, key=cube_of), cube_of):
        own = list(of_cube)
        yield from (own[first : first + size] for first in range(0, len(own), size))


def stage_planned(planned: PlannedEpisode, cube: CubeFolder, protocol: Protocol, rules: PlayRules) -> Staged:
    return stage(
        cube.open(),
        [posed.task for posed in planned.tasks],
        protocol,
        rules,
        seed=planned.seed,
        services=lambda manifest: {"expert": simulated_expert(planned.seed, cube.family, manifest)},
    )


def play(
    planned: PlannedEpisode,
    cube: CubeFolder,
    protocol: Protocol,
    rules: PlayRules,
    participant: Participant,
    host: Host | None = None,
) -> PlayedEpisode:
    """A failure of the platform is raised, and never scored."""
    host, model = host or Host(), participant.model_for_episode()
    staged = host.run(lambda: stage_planned(planned, cube, protocol, rules))
    answer, started = participant.for_episode(staged, model), time.monotonic()
    try:
        episode = conduct(staged.case, answer, host)
    except PlatformFault as fault:
        if isinstance(fault.__cause__, Refusal | StoreFault):
            raise fault.__cause__ from None
        raise RuntimeError(f"episode {planned.id} was not scored: {fault}") from fault
    seconds = time.monotonic() - started
    if model:  # Under protocol 1, an episode that is out of calls takes no report.
        episode.spent.tokens = model.usage.input_tokens + model.usage.output_tokens
    return host.run(lambda: score_planned(planned, staged, episode, seconds))


def score_planned(
    planned: PlannedEpisode, staged: Staged, episode: Episode, wall_seconds: float
) -> PlayedEpisode:
    costs = Costs(**asdict(episode.spent), wall_seconds=wall_seconds)
    scores, tally = score_episode(episode, staged)
    manifest, tasks = staged.manifest, []
    for posed, closure, score in zip(planned.tasks, episode.closures, scores, strict=True):
        submission = closure.submission
        item = ScoredItem(
            task=posed.id,
            family=posed.family,
            track=posed.task.track,
            contract=posed.contract,
            outcome=closure.outcome,
            episode=planned.id,
            repeat=planned.repeat,
            violations=sorted(submission.violations) if submission else [],
            confidence=closure.confidence,
            traced=not submission or submission.traced,
            fault=manifest["kind"] if manifest and manifest["applied"] else "",
            costs=costs,
            tasks_in_episode=len(scores),
            tally=tally,
            **score.model_dump(mode="json"),
        )
        tasks.append(PlayedTask(item, posed.decision_time, closure.reason))
    return PlayedEpisode(
        planned.id, tasks, PlayedEpisode.pack(entry.text for entry in episode.ledger.entries)
    )
