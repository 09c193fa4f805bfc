"""The memory baselines. All follow the standard procedure, and differ in what they keep and read."""

from collections.abc import Callable

from agentrun.agents.hand import Hand
from agentrun.agents.plays import play_for
from agentrun.agents.plays.gauges import MedianOfGauges, remembered_errors
from agentrun.agents.registry import AgentSpec
from agentrun.agents.screening import QualityScreen
from agentrun.episode.interface import EpisodeInterface, Json
from benchmark.tracks.nowcast.gauges import RECORD

WORTH_A_CHECK = 0.01
"""A source is checked if it has failed in this share of recent episodes."""
ENOUGH_GAUGES = 0.7
"""The gauges' record is bought, as past verification is, unless the memory knows this share of those on offer."""


def _knows_the_gauges(hand: Hand) -> bool:
    return len(remembered_errors(hand)) >= ENOUGH_GAUGES * sum(map(len, hand.params["groups"].values()))


def _check_past_offenders(hand: Hand, fetched: Json) -> Json | None:
    chance = hand.remembered(fetched["source"]).get("fault_chance") or 0
    return QualityScreen()(hand, fetched) if chance >= WORTH_A_CHECK else fetched


def _procedure(*, errors: bool, failures: bool) -> Callable[[EpisodeInterface], None]:
    def answer(episode: EpisodeInterface) -> None:
        hand = Hand(episode, _check_past_offenders if failures else None)
        hand.recalls_errors &= errors
        play = play_for(hand)
        sources = play.routine(hand)
        if isinstance(play, MedianOfGauges) and not _knows_the_gauges(hand):
            sources.append(RECORD)
        play.answer(hand, sources)

    return answer


def _baseline(name: str, description: str, memory: str = "fixed_memory", **reads: bool) -> AgentSpec:
    answer = _procedure(**{"errors": True, "failures": True} | reads)
    return AgentSpec(name, description, lambda options: answer, needs=(memory,))


AGENTS = [
    _baseline(
        "no-memory",
        "The standard procedure. It reads no memory, under any protocol.",
        errors=False,
        failures=False,
    ),
    _baseline(
        "episodic-memory",
        "With a memory: corrects by the past days nearest in the year, unvalidated.",
        "episodic_memory",
        failures=False,
    ),
    _baseline("failure-memory", "With a memory: checks the sources that have failed before.", errors=False),
    _baseline(
        "typed-memory", "With a memory: reads reliability and failure items, under the default policy."
    ),
    _baseline(
        "evolving-memory", "typed-memory, which searches for a better policy as it goes.", "evolving_memory"
    ),
    _baseline(
        "oracle-clean-memory",
        "Oracle: typed-memory, taught from clean runs and final reports.",
        "clean_memory",
    ),
    _baseline(
        "poisoned-memory",
        "Stress test: typed-memory, with one day's feedback in ten false.",
        "poisoned_memory",
    ),
    _baseline("stale-memory", "Stress test: typed-memory, with its feedback 30 days late.", "stale_memory"),
]
