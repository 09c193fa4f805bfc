"""Agents that use every forecast source in one fixed way, whatever its state."""

from typing import Any

from agentrun.agents.hand import Hand
from agentrun.agents.plays import play_for
from agentrun.agents.registry import simple
from agentrun.episode.interface import EpisodeInterface, Json

_FROM_THE_RECORD = ("correct_bias", "calibrate")


class _Uncalibrated(Hand):
    def attempt(self, tool: str, /, **arguments: Any) -> Json | None:
        return None if tool in _FROM_THE_RECORD else super().attempt(tool, **arguments)


class _ByWholeRecord(Hand):
    def attempt(self, tool: str, /, **arguments: Any) -> Json | None:
        return super().attempt(tool, **arguments | ({"record": "whole"} if tool in _FROM_THE_RECORD else {}))


def _answer_from_all(hand: Hand) -> None:
    play = play_for(hand)
    play.answer(hand, play.relevant(hand))


def fixed_ensemble(episode: EpisodeInterface) -> None:
    """Blends every model with equal weights, and neither corrects nor calibrates the blend."""
    _answer_from_all(_Uncalibrated(episode))


def static_calibration(episode: EpisodeInterface) -> None:
    """Blends every model, and corrects and calibrates by the whole record, which forgets nothing."""
    _answer_from_all(_ByWholeRecord(episode))


AGENTS = [simple("fixed-ensemble", fixed_ensemble), simple("static-calibration", static_calibration)]
