"""Warning candidates from radar, and T3 from the claims at hand."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentrun.agents.hand import Hand
from agentrun.agents.plays import Play
from agentrun.agents.plays.nowcast import HISTORY_HOURS
from agentrun.episode.interface import Json
from benchmark.contracts.claims import Claim
from benchmark.tracks.decision.calibration import RECORD_VARIABLE
from benchmark.tracks.downstream import standing_claims
from benchmark.tracks.exposure import LAYERS
from benchmark.tracks.threats import Threat


def claims_of(hand: Hand) -> dict[str, Claim]:
    return {
        listed["id"]: Claim.model_validate({name: listed[name] for name in Claim.model_fields})
        for listed in hand.brief["claims"]
    }


class WarnFromRadar(Play):
    """Without radar, it falls back on flashes and then on infrared."""

    def _usable(self, hand: Hand) -> dict[str, str]:
        asked = hand.params["basis"]
        others = ((s, name) for name in ("lightning_flash", "brightness_temperature") for s in hand.sources)
        usable: dict[str, str] = {}
        for source, variable in ((asked["source"], asked["source_variable"]), *others):
            if variable in hand.variables(source):
                usable.setdefault(source, variable)
        return usable

    def relevant(self, hand: Hand) -> list[str]:
        return list(self._usable(hand))

    def answer(self, hand: Hand, sources: Sequence[str]) -> None:
        for source, variable in self._usable(hand).items():
            radar = hand.fetch(source, variable, hours=HISTORY_HOURS) if source in sources else None
            if radar and (chances := hand.attempt("nowcast_threats", radar=radar["artifact"])):
                if hand.chained:
                    hand.attempt("claim_threats", forecast=chances["artifact"])
                hand.submit({"forecast": chances["artifact"]})
                return
        hand.abstain("No usable radar within the budget.")


class LeastExpense(Play):
    def relevant(self, hand: Hand) -> list[str]:
        return [source for layer in LAYERS for source in hand.sources if layer in hand.variables(source)]

    def routine(self, hand: Hand) -> list[str]:
        """Only the layers that the decision-maker's loss depends on, and that the task does not give."""
        threats, wanted = hand.params["threats"], hand.params["maker"]["exposure"]
        if not wanted or all(threat["latitude"] is None for threat in threats):
            return []
        if wanted == "population":
            given = all(threat["population"] is not None for threat in threats)
            return [] if given else [s for s in self.relevant(hand) if "population" in hand.variables(s)]
        held = {variable for source in hand.sources for variable in hand.variables(source)}
        return self.relevant(hand) if held >= set(LAYERS) else []

    def answer(self, hand: Hand, sources: Sequence[str]) -> None:
        if not standing_claims([Threat.model_validate(t) for t in hand.params["threats"]], claims_of(hand)):
            hand.abstain("No claim gives the probability of any threat.")
            return
        holders = {layer: source for source in sources for layer in LAYERS if layer in hand.variables(source)}
        fetched = [
            found["artifact"] for layer, source in holders.items() if (found := hand.fetch(source, layer))
        ]
        exposure = hand.attempt("exposure", layers=fetched) if fetched else None
        if not (
            cards := hand.attempt(
                "cost_loss",
                exposure=exposure["artifact"] if exposure else None,
                **self.overrides(hand, sources, exposure),
            )
        ):
            hand.abstain("The budget is spent.")
            return
        if hand.chained:
            hand.attempt("claim_actions", cards=cards["artifact"])
        hand.submit(cards["answer"])

    def overrides(self, hand: Hand, sources: Sequence[str], exposure: Json | None) -> Json:
        """Further arguments of `cost_loss`."""
        return {}


@dataclass(frozen=True)
class AmendedExpense(LeastExpense):
    """Protocol 2: recalibrates the claims if their record is among the sources, and applies known amendments."""

    amendments: Json | None = None

    def record_keepers(self, hand: Hand) -> list[str]:
        return [name for name in hand.sources if RECORD_VARIABLE in hand.variables(name)]

    def relevant(self, hand: Hand) -> list[str]:
        return [*super().relevant(hand), *self.record_keepers(hand)]

    def routine(self, hand: Hand) -> list[str]:
        return [name for name in super().routine(hand) if name not in self.record_keepers(hand)]

    def fetch_record(self, hand: Hand, sources: Sequence[str]) -> Json | None:
        """None if no claim was handed over, since the record is of those alone."""
        handed = any(claim["handed"] for claim in hand.brief["claims"])
        keeper = next((name for name in self.record_keepers(hand) if name in sources), None)
        return hand.fetch(keeper, RECORD_VARIABLE) if keeper and handed else None

    def overrides(self, hand: Hand, sources: Sequence[str], exposure: Json | None) -> Json:
        record = self.fetch_record(hand, sources)
        return {"amendments": self.amendments, "record": record and record["artifact"]}


PLAYS = {"warning-candidates": WarnFromRadar(), "T3": LeastExpense(), "T3/2": AmendedExpense()}
