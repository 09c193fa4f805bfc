"""The informed agent of protocol 2. It is told each task's faults and hidden terms, and sees no outcome."""

from collections.abc import Sequence
from dataclasses import replace

from agentrun.agents.hand import Hand
from agentrun.agents.mending import Mender
from agentrun.agents.plays import play_for
from agentrun.agents.plays.decision import AmendedExpense
from agentrun.agents.plays.gauges import MedianOfGauges
from agentrun.agents.plays.short_term import BlendModels
from agentrun.agents.plays.wording import FollowSteps
from agentrun.agents.registry import AgentOptions, AgentSpec, Answer
from agentrun.episode.interface import EpisodeInterface
from benchmark.contracts.task import Conditions
from benchmark.tracks.decision.amendments import HiddenTerms

_STILL_OF_USE = ("calibration-error", "coordinate-shift", "beam-blockage", "attenuation")
"""A radar with one of these, mended as far as can be, beats the floor."""
_OF_THE_RECORD = ("spoilt-record", "sensor-drift")


def _answer(episode: EpisodeInterface, told: Sequence[Conditions | None], faulty: frozenset[str]) -> None:
    play = play_for(hand := Hand(episode))
    hidden = told[hand.brief["position"]] or Conditions(seed=0)
    if isinstance(play, FollowSteps):
        play = replace(play, steps=hidden.terms)
    elif isinstance(play, MedianOfGauges):
        play = replace(play, errors=hidden.terms["errors"])
    elif isinstance(play, BlendModels) and hidden.fault in _OF_THE_RECORD:
        play, faulty = replace(play, trusts_record=False), frozenset()
    chosen, relevant = play.routine(hand), play.relevant(hand)
    if isinstance(play, AmendedExpense):
        terms = HiddenTerms.model_validate(hidden.terms)
        play = replace(play, amendments=terms.amendments.model_dump())
        chosen = [name for name in relevant if terms.claim_shift or name not in play.record_keepers(hand)]
    elif play.sifts:
        sound = play.best_of(hand, [source for source in relevant if source not in faulty])
        if not sound and hidden.fault in _STILL_OF_USE:
            hand.screen = Mender(scales=hidden.fault == "calibration-error")
        else:
            chosen = sound
    play.answer(hand, chosen)


def _make(options: AgentOptions) -> Answer:
    return lambda episode: _answer(
        episode, options.resources["conditions"], options.resources["faulty_sources"]
    )


INFORMED = AgentSpec(
    "oracle-health",
    "Oracle: told each task's faults and hidden terms, it does without the faulty sources.",
    _make,
    needs=("faulty_sources",),
)
