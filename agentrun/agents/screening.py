"""A screen that checks what is fetched, and mends it or does without."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from agentrun.agents import sifting
from agentrun.agents.hand import Hand
from agentrun.agents.plays import play_for
from agentrun.agents.registry import simple
from agentrun.episode.interface import EpisodeInterface, Json

_ROUNDS = 6


@dataclass(frozen=True)
class QualityScreen:
    suspicions: frozenset[str] = frozenset({"duplicate", "clutter"})
    """The checks on which it acts without proof."""

    def __call__(self, hand: Hand, fetched: Json) -> Json | None:
        """Evidence that the budget leaves unchecked is used, unless it has been found faulty before."""
        evidence, proved = fetched, False
        for _ in range(_ROUNDS):
            if not (report := hand.attempt("check_quality", evidence=evidence["artifact"])):
                return None if proved else evidence
            due = [f for f in report["findings"] if f["grade"] != "suspect" or f["check"] in self.suspicions]
            if not due:
                return evidence
            proved, mend = due[0]["grade"] != "suspect", due[0].get("correction")
            if mend and mend["action"] == "drop_objects" and len(mend["objects"]) == evidence["objects"]:
                mended = _earlier(hand, evidence)
            else:
                mended = mend and hand.attempt("correct", evidence=evidence["artifact"], **mend)
            if not mended:
                return None if proved else evidence
            evidence = mended
        return None


def _earlier(hand: Hand, spoilt: Json) -> Json | None:
    """The run before, or as long a stretch of observations before these."""
    first, last = (datetime.fromisoformat(spoilt[key]) for key in ("first_valid_time", "valid_time"))
    issued = spoilt["issue_time"]
    until = (datetime.fromisoformat(issued) if issued else first) - timedelta(seconds=1)
    hours = 0 if issued else (last - first) / timedelta(hours=1)
    return hand.attempt(
        "fetch", source=spoilt["source"], variable=spoilt["variable"], until=until, hours=hours
    )


def _screened(episode: EpisodeInterface, *, every_source: bool) -> None:
    if (hand := Hand(episode)).protocol > 1:
        sifting.screened(hand, every_source=every_source)
        return
    hand.screen, play = QualityScreen(), play_for(hand)
    play.answer(hand, play.relevant(hand) if every_source else play.routine(hand))


def screened_sop(episode: EpisodeInterface) -> None:
    """Follows the standard procedure, but checks all that it fetches, and mends it or does without."""
    _screened(episode, every_source=False)


def screened_all(episode: EpisodeInterface) -> None:
    """Buys the sources in order of their usual skill until the budget ends, behind the same screen."""
    _screened(episode, every_source=True)


AGENTS = [simple("screened-sop", screened_sop), simple("screened-all", screened_all)]
