"""From tasks on a cube to what an episode is played in, and what it is scored against."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import Field

from agentrun.episode.conduct import standard_claims
from agentrun.episode.engine import Episode
from agentrun.episode.workspace import Case, Service
from agentrun.ledger.tally import tally
from benchmark.conditions.twins import twin_for
from benchmark.contracts.base import Record
from benchmark.contracts.protocol import BudgetName, Protocol
from benchmark.contracts.snapshot import Cube, Truth
from benchmark.contracts.task import Mode, Score, Task
from benchmark.tracks.contract import Setting
from benchmark.tracks.scoring import score_task

Manifest = dict[str, Any] | None
"""What a fault changed. It is truth."""


class PlayRules(Record):
    """What a run fixes for all its episodes."""

    budget: BudgetName = "standard"
    mode: Mode = "oracle"
    fault: str = ""
    severity: float = Field(0.7, gt=0, le=1)


@dataclass(frozen=True)
class Staged:
    case: Case
    """All that the participant's side may be given."""
    setting: Setting
    manifest: Manifest = None


def stage(
    cube: Cube,
    tasks: Sequence[Task],
    protocol: Protocol,
    rules: PlayRules,
    *,
    seed: int,
    services: Callable[[Manifest], Mapping[str, Service]],
    truth: Truth | None = None,
) -> Staged:
    """Takes the snapshot, injects the fault and hands over the standard claims. `truth` is the cube's by default."""
    clean = cube.at(tasks[0].decision_time)
    twin = twin_for(clean, tasks, protocol, rules.fault, severity=rules.severity, seed=seed)
    case = Case(
        tasks,
        twin.snapshot,
        protocol,
        budget=rules.budget,
        mode=rules.mode,
        seed=seed,
        terms=twin.terms,
        handed=standard_claims(tasks, clean, protocol, rules.mode),
        services=services(twin.manifest),
    )
    return Staged(case, Setting(clean, truth or cube.truth(), protocol), twin.manifest)


class EpisodeScores(NamedTuple):
    scores: list[Score]
    """One for each task."""
    tally: dict[str, int]
    """The episode's share of the diagnostics."""


def score_episode(episode: Episode, staged: Staged) -> EpisodeScores:
    """Scores a closed episode."""
    scores = [score_task(c.task, c.outcome, c.submission, staged.setting) for c in episode.closures]
    # A loss of nothing is -0.0, which would be shown with its sign.
    scores = [
        score.model_copy(update={name: getattr(score, name) + 0.0 for name in ("utility", "floor", "oracle")})
        for score in scores
    ]
    return EpisodeScores(scores, tally(episode.ledger, staged.case.tasks, scores, staged.manifest))
