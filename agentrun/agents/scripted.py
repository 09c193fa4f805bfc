"""Agents that follow a fixed rule."""

from dataclasses import replace

from agentrun.agents.hand import Hand
from agentrun.agents.plays import play_for
from agentrun.agents.plays.nowcast import RadarNowcast
from agentrun.agents.registry import simple
from agentrun.episode.interface import EpisodeInterface


def always_abstain(episode: EpisodeInterface) -> None:
    """Buys nothing and earns the floor."""
    episode.call("abstain", reason="It always does.")


def fixed_sop(episode: EpisodeInterface) -> None:
    """Follows each track's standard operating procedure, whatever the state of the evidence."""
    hand = Hand(episode)
    play = play_for(hand)
    play.answer(hand, play.routine(hand))


def all_sources(episode: EpisodeInterface) -> None:
    """Buys every source that bears on the task, until the budget is spent."""
    hand = Hand(episode)
    play = play_for(hand)
    play.answer(hand, play.relevant(hand))


def _nowcast_by(method: str, episode: EpisodeInterface) -> None:
    hand = Hand(episode)
    if isinstance(play := play_for(hand), RadarNowcast):
        replace(play, method=method).answer(hand, play.routine(hand))
    else:
        hand.abstain("It answers radar nowcasts only.")


def persistence(episode: EpisodeInterface) -> None:
    """Forecasts that the newest radar frame stays as it is."""
    _nowcast_by("persistence", episode)


def extrapolation(episode: EpisodeInterface) -> None:
    """Moves the newest radar frame with the optical flow."""
    _nowcast_by("extrapolation", episode)


AGENTS = [
    simple("always-abstain", always_abstain),
    simple("fixed-sop", fixed_sop),
    simple("all-sources", all_sources),
    simple("persistence", persistence),
    simple("extrapolation", extrapolation),
]
