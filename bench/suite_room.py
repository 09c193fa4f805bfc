"""sim-1 on its dev split and on a fresh draw: the room, the cheap tricks that must fail, and the times.

The weather is simulated. The suite is built in an empty home.
"""

import os
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from agentrun.agents.hand import Hand
from agentrun.episode.interface import EpisodeInterface
from agentrun.evaluation.evaluating import play_set
from agentrun.evaluation.participants import Agent, Participant
from agentrun.evaluation.reference import play_agents, tabulate
from agentrun.evaluation.staging import PlayRules
from agentrun.evaluation.workers import Workers
from benchmark.contracts.protocol import PROTOCOL_2, BudgetName
from benchmark.ranking import estimator
from benchmark.ranking.item import ScoredItem
from benchmark.suites.cache import open_suite
from benchmark.suites.reference import INFORMED, SCRIPTS
from benchmark.suites.sim1 import Sim1, contents_of, events_of
from benchmark.suites.suite import Build, Suite
from benchmark.tasks.selection import Selection

FRESH_DRAW = 7


def blind_to_wording(episode: EpisodeInterface) -> None:
    """Answers T0 with the newest highest value of the first source whose name the question holds."""
    hand = Hand(episode)
    source = next(name for name in hand.sources if f'"{name}"' in hand.task["question"])
    for variable in hand.variables(source):
        evidence = hand.fetch(source, variable)
        if evidence and evidence["form"] in ("grid", "table"):
            found = hand.call("statistics", evidence=evidence["artifact"], statistic="max")
            return hand.submit({key: found[key] for key in ("value", "units", "artifact")})
    return hand.abstain("Nothing to measure.")


def _scores(items: Sequence[ScoredItem]) -> dict[str, float]:
    return {name: track.score or 0 for name, track in estimator.score(items, PROTOCOL_2).tracks.items()}


def _largest_family_effect(items: Sequence[ScoredItem]) -> dict[str, float]:
    whole = _scores(items)
    without = [_scores([i for i in items if i.family != left]) for left in {item.family for item in items}]
    return {
        track: round(max(abs(one[track] - score) for one in without), 3) for track, score in whole.items()
    }


def report(suite: Suite, pool: Workers) -> None:
    def play(agent: Agent, *tracks: str, budget: BudgetName = "standard") -> list[ScoredItem]:
        tasks = suite.select(Selection.model_validate({"tracks": tracks}))
        return play_set(Participant(agent, protocol=2), tasks, PlayRules(budget=budget), pool).scored

    print(f"\n{suite.name}, dev")
    played = play_agents(suite, "dev", (*SCRIPTS, INFORMED), pool)
    table = tabulate(played)
    for agent, tracks in table.scores.items():
        print(
            f"{agent:<20}", "  ".join(f"{track} {one}" for track, one in tracks.items()), table.costs[agent]
        )
    for track, room in table.room.items():
        print(f"Room on {track}: {room} over {room.best_script}")
    for agent in ("fixed-sop", "cross-checked", INFORMED):
        print(f"Most that one family moves {agent}:", _largest_family_effect(played[agent].scored))
    routine = played["fixed-sop"].items
    print(
        "Share with no range:",
        (routine.oracle - routine.floor < 1e-9).groupby(routine.track).mean().round(2).to_dict(),
    )
    alike = {
        t.id for t in suite.tasks if t.task.hidden and t.task.hidden.state == "look-alike" and t.track != "T3"
    }
    wary, usual = (
        [i for i in items if i.task in alike]
        for items in (play("drop-suspect", "T1", "T2"), played["fixed-sop"].scored)
    )
    for row in estimator.compare(usual, [("drop-suspect", wary)], PROTOCOL_2).rows:
        print(
            f"drop-suspect less fixed-sop on the look-alikes of {row.score}: {row.difference:.3f}",
            row.interval,
        )
    high, standard = play("screened-all", budget="high"), played["screened-all"].scored
    ratio = sum(item.credits for item in high) / sum(item.credits for item in standard)
    print(f"screened-all spends {ratio:.2f} times as much at High as at Standard")
    print("Blind to the wording:", _scores(play(blind_to_wording, "T0")))
    gates = {track.gate for track in estimator.score(play("always-abstain"), PROTOCOL_2).tracks.values()}
    print("Abstaining on everything:", *gates, flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="wrb-bench-") as home:
        os.environ["WRB_HOME"] = home
        with Workers() as pool:
            started = time.perf_counter()
            suite = open_suite(Sim1.name, mapper=pool.map)
            print(
                f"Built on {pool.count} cores in {time.perf_counter() - started:.0f} s; digest {suite.digest[:16]}"
            )
        started = time.perf_counter()
        with Workers() as pool:
            play_agents(suite, "dev", ["screened-sop"], pool)
            print(f"screened-sop on dev, in fresh processes: {time.perf_counter() - started:.0f} s")
            report(suite, pool)
            build = Build(Path(home) / "draw", FRESH_DRAW, mapper=pool.map)
            report(Sim1().suite(contents_of(events_of("dev", FRESH_DRAW), build), FRESH_DRAW), pool)
