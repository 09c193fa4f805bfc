"""T1 from radar."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentrun.agents.hand import Hand
from agentrun.agents.plays import Play

HISTORY_HOURS = 0.52


@dataclass(frozen=True)
class RadarNowcast(Play):
    method: str = "probabilistic"

    def relevant(self, hand: Hand) -> list[str]:
        source = hand.params["source"]
        return [source] if hand.params["source_variable"] in hand.variables(source) else []

    def answer(self, hand: Hand, sources: Sequence[str]) -> None:
        for source in sources:
            radar = hand.fetch(source, hand.params["source_variable"], hours=HISTORY_HOURS)
            if radar and (
                forecast := hand.attempt("run_nowcast", method=self.method, radar=radar["artifact"])
            ):
                hand.submit({"forecast": forecast["artifact"]})
                return
        hand.abstain("No usable radar within the budget.")


PLAYS = {"T1": RadarNowcast()}
