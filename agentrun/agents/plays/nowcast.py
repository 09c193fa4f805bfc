"""T1 from radar, and from what can stand in for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentrun.agents.hand import Hand
from agentrun.agents.plays import Play

HISTORY_HOURS = 0.52
_USABLE = {
    "radar": ("precipitation_rate", "reflectivity"),
    "lightning": ("lightning_flash",),
    "satellite": ("brightness_temperature",),
}
_WEIGHTS = {"radar": 8.0, "lightning": 1.0, "satellite": 1.0}


def _variable(hand: Hand, source: str) -> str | None:
    asked = (hand.params["source_variable"],) if source == hand.params["source"] else ()
    usable = (*asked, *_USABLE.get(hand.sources[source]["kind"], ()))
    return next((name for name in usable if name in hand.variables(source)), None)


@dataclass(frozen=True)
class RadarNowcast(Play):
    method: str = "probabilistic"

    def relevant(self, hand: Hand) -> list[str]:
        usable = [source for source in hand.sources if _variable(hand, source)]
        return sorted(
            usable,
            key=lambda name: (name != hand.params["source"], list(_USABLE).index(hand.sources[name]["kind"])),
        )

    def answer(self, hand: Hand, sources: Sequence[str]) -> None:
        weights = {}
        for source in sources:
            frames = hand.fetch(source, _variable(hand, source) or "", hours=HISTORY_HOURS)
            if frames and (
                forecast := hand.attempt("run_nowcast", method=self.method, radar=frames["artifact"])
            ):
                weights[forecast["artifact"]] = _WEIGHTS[hand.sources[source]["kind"]]
        if not weights:
            hand.abstain("No usable radar within the budget.")
            return
        blended = hand.attempt("blend_nowcasts", weights=weights) if len(weights) > 1 else None
        hand.submit({"forecast": blended["artifact"] if blended else next(iter(weights))})


PLAYS = {"T1": RadarNowcast()}
