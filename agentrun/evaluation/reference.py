"""A suite's reference table: the scripts, the informed agent, and the room between them."""

from collections.abc import Iterator, Mapping, Sequence

from agentrun.evaluation.evaluating import play_set
from agentrun.evaluation.participants import Participant
from agentrun.evaluation.result import Evaluation
from agentrun.evaluation.staging import PlayRules
from agentrun.evaluation.workers import Workers
from benchmark.ranking import estimator
from benchmark.suites.reference import INFORMED, SCRIPTS, Figure, ReferenceTable, Room, SplitTable
from benchmark.suites.suite import Suite
from benchmark.tasks.selection import Progress, Selection

TOLERANCE = 0.005
"""Libraries round differently on other processors."""


def play_agents(
    suite: Suite, split: str, agents: Sequence[str], pool: Workers, progress: Progress = lambda *_: None
) -> dict[str, Evaluation]:
    tasks, played = suite.select(Selection(splits=(split,))), {}
    for agent in agents:
        played[agent] = play_set(
            Participant(agent, protocol=suite.protocol.format),
            tasks,
            PlayRules(),
            pool,
            progress=lambda done, total, _: progress(done, total, f"{agent} on {split}"),  # noqa: B023
        )
    return played


def tabulate(played: Mapping[str, Evaluation]) -> SplitTable:
    """The room is given only if every script and the informed agent played."""
    scores = {
        agent: {
            name: Figure.rounded(track.score, track.interval) for name, track in result.summary.tracks.items()
        }
        for agent, result in played.items()
    }
    costs = {agent: round(result.summary.mean_costs.cost, 2) for agent, result in played.items()}
    room = {}
    for track in scores[INFORMED] if played.keys() >= {*SCRIPTS, INFORMED} else ():
        best = max(SCRIPTS, key=lambda script: scores[script][track].score or 0)
        rows = estimator.compare(
            played[best].scored, [(INFORMED, played[INFORMED].scored)], played[best].protocol
        ).rows
        [row] = [row for row in rows if row.score == track]
        room[track] = Room(**dict(Figure.rounded(row.difference, row.interval)), best_script=best)
    conditions = {
        agent: {
            name: {track: round(score, 3) for track, score in own.items() if score is not None}
            for name, own in result.conditions.items()
        }
        for agent, result in played.items()
    }
    return SplitTable(scores=scores, costs=costs, conditions=conditions, room=room)


def differences(measured: ReferenceTable, shipped: ReferenceTable) -> Iterator[str]:
    if measured.digest != shipped.digest:
        yield f"the digest is {measured.digest[:16]}, and the table's is {shipped.digest[:16]}"
    for split, table in measured.splits.items():
        for agent, tracks in table.scores.items():
            for track, found in tracks.items():
                known = shipped.splits[split].scores.get(agent, {}).get(track)
                if not known or abs((found.score or 0) - (known.score or 0)) > TOLERANCE:
                    yield f"{agent} scores {found.score} on {track} of {split}, not {known and known.score}"
