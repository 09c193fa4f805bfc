"""The informed agent of protocol 2. It is told each task's faults and hidden terms, and sees no outcome."""

from collections.abc import Sequence
from dataclasses import replace

from agentrun.agents.hand import Hand
from agentrun.agents.plays import play_for
from agentrun.agents.plays.decision import AmendedExpense
from agentrun.agents.plays.short_term import BlendModels
from agentrun.agents.plays.wording import FollowSteps
from agentrun.agents.registry import AgentOptions, AgentSpec, Answer
from agentrun.episode.interface import EpisodeInterface
from benchmark.contracts.task import Conditions
from benchmark.tracks.decision.amendments import HiddenTerms


def _answer(episode: EpisodeInterface, told: Sequence[Conditions | None], faulty: frozenset[str]) -> None:
    play = play_for(hand := Hand(episode))
    hidden = told[hand.brief["position"]] or Conditions(seed=0)
    if isinstance(play, FollowSteps):
        play = replace(play, steps=hidden.terms)
    routine, relevant = play.routine(hand), play.relevant(hand)
    if isinstance(play, AmendedExpense):
        terms = HiddenTerms.model_validate(hidden.terms)
        play = replace(play, amendments=terms.amendments.model_dump())
        routine = [name for name in relevant if terms.claim_shift or name not in play.record_keepers(hand)]
    if isinstance(play, BlendModels) and (hidden.fault == "spoilt-record" or faulty - set(relevant)):
        play, faulty = (
            replace(play, trusts_record=False),
            frozenset() if hidden.fault == "spoilt-record" else faulty,
        )
    if play.sifts:
        sound = [source for source in relevant if source not in faulty]
        routine = play.best_of(hand, sound)
    play.answer(hand, routine)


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
