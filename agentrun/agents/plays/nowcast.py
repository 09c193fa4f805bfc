"""T1 from radar, and from what can stand in for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentrun.agents.hand import Hand
from agentrun.agents.plays import Play
from agentrun.episode.interface import Json

HISTORY_HOURS = 0.52
_USABLE = {
    "radar": ("precipitation_rate", "reflectivity"),
    "lightning": ("lightning_flash",),
    "satellite": ("brightness_temperature",),
}
_WEIGHTS = {"radar": 8.0, "lightning": 1.0, "satellite": 1.0}
# Protocol 2's nowcast also reads a model's rain. The weights did best on clean training tasks.
_MODEL_RAIN = dict.fromkeys(("model", "ensemble", "ai_model"), ("precipitation_rate",))
_SECOND_RADAR_WEIGHT = 0.5


def rain_variable(hand: Hand, source: str) -> str | None:
    """The variable of a source from which a nowcast can be made."""
    basis, kinds = hand.params.get("basis", hand.params), _USABLE | (_MODEL_RAIN if hand.protocol > 1 else {})
    asked = (basis["source_variable"],) if source == basis["source"] else ()
    usable = (*asked, *kinds.get(hand.sources[source]["kind"], ()))
    return next((name for name in usable if name in hand.variables(source)), None)


@dataclass(frozen=True)
class RadarNowcast(Play):
    method: str = "probabilistic"
    sifts = True

    def relevant(self, hand: Hand) -> list[str]:
        usable = [source for source in hand.sources if rain_variable(hand, source)]
        asked, order = hand.params.get("basis", hand.params)["source"], [*_MODEL_RAIN, *_USABLE]
        if hand.task["contract"] == "storm-tracks":
            usable = [name for name in usable if hand.sources[name]["kind"] not in _MODEL_RAIN]
        if hand.protocol > 1:  # Infrared and flashes add nothing to radar, and alone do worse than the floor.
            usable = [
                name for name in usable if hand.sources[name]["kind"] in ("radar", *_MODEL_RAIN)
            ] or usable
        return sorted(usable, key=lambda name: (name != asked, order.index(hand.sources[name]["kind"])))

    def best_of(self, hand: Hand, sources: Sequence[str]) -> list[str]:
        """The first radar, and a model's rain where there is one."""
        of_kind = {hand.sources[name]["kind"]: name for name in reversed(sources)}
        chosen = [of_kind[kind] for kind in ("radar", *_MODEL_RAIN) if kind in of_kind]
        return chosen[:2] if hand.protocol > 1 and chosen else list(sources[:1])

    def answer(self, hand: Hand, sources: Sequence[str]) -> None:
        weights = {}
        for source in sources:
            if (frames := recent_rain(hand, source)) and (
                forecast := self.forecast(hand, frames["artifact"])
            ):
                weights[forecast["artifact"]] = _weight(hand, source)
        if not weights:
            hand.abstain("No usable radar within the budget.")
            return
        blended = hand.attempt("blend_nowcasts", weights=weights) if len(weights) > 1 else None
        self.hand_in(hand, blended["artifact"] if blended else next(iter(weights)))

    def forecast(self, hand: Hand, frames: str) -> Json | None:
        return hand.attempt("run_nowcast", method=self.method, radar=frames)

    def hand_in(self, hand: Hand, forecast: str) -> None:
        hand.submit({"forecast": forecast})


def recent_rain(hand: Hand, source: str) -> Json | None:
    """Half an hour of a source's frames, or a model's newest run."""
    hours = 0 if hand.sources[source]["kind"] in _MODEL_RAIN else HISTORY_HOURS
    return hand.fetch(source, rain_variable(hand, source) or "", hours=hours)


def _weight(hand: Hand, source: str) -> float:
    kind = hand.sources[source]["kind"]
    if hand.protocol == 1:
        return _WEIGHTS[kind]
    return (
        _SECOND_RADAR_WEIGHT
        if kind == "radar" and source != hand.params.get("basis", hand.params)["source"]
        else 1.0
    )


class BlendedWarnings(RadarNowcast):
    """Protocol 2's warning candidates, from as many sources as a grid."""

    def forecast(self, hand: Hand, frames: str) -> Json | None:
        return hand.attempt("nowcast_threats", radar=frames)

    def hand_in(self, hand: Hand, forecast: str) -> None:
        if hand.chained:
            hand.attempt("claim_threats", forecast=forecast)
        super().hand_in(hand, forecast)


PLAYS = {"T1": RadarNowcast(), "warning-candidates/2": BlendedWarnings()}
