"""T2 from model runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentrun.agents.hand import Hand
from agentrun.agents.plays import Play
from agentrun.episode.interface import Json

_KINDS = ("ensemble", "model", "ai_model")
_FOR_TOOLS = 2.0
"""Credits held back for the observations and the tools."""
_TO_FINISH = 0.2
_LONG_RECORD_DAYS = 40


def targets_of(hand: Hand) -> Json:
    targets: Json = hand.params.get("basis", hand.params)
    return targets


@dataclass(frozen=True)
class BlendModels(Play):
    """Blends the runs, then corrects and calibrates the blend by its recent verification."""

    trusts_record: bool = True
    record: str = ""
    """`recent`, `whole` or `none`, to choose the record outright."""
    widen: float = 1
    sifts = True

    def relevant(self, hand: Hand) -> list[str]:
        variable = targets_of(hand)["variable"]
        having = [
            s
            for s in hand.sources.values()
            if s["kind"] in _KINDS and variable in hand.variables(s["source"])
        ]
        # Protocol 2's prices vary, and the more models a blend has, the better it is.
        ranked = sorted(
            having, key=lambda source: source["price"] if hand.protocol > 1 else _KINDS.index(source["kind"])
        )
        return [source["source"] for source in ranked]

    def best_of(self, hand: Hand, sources: Sequence[str]) -> list[str]:
        """The physical models and ensembles, and an AI model only where there is nothing else."""
        if hand.protocol > 1:  # The budget buys only two or three.
            return list(sources)
        return [name for name in sources if hand.sources[name]["kind"] != "ai_model"] or list(sources)

    def answer(self, hand: Hand, sources: Sequence[str]) -> None:
        runs = self._fetch(hand, sources)
        forecast = (
            hand.attempt("blend", forecasts=list(runs.values()), weights=self.weights(hand, list(runs)))
            if runs
            else None
        )
        if forecast and forecast["sources"] and (final := self.finish(hand, forecast)):
            hand.submit({"forecast": final["artifact"]})
        else:
            hand.abstain("No usable model run within the budget.")

    def _fetch(self, hand: Hand, sources: Sequence[str]) -> dict[str, str]:
        runs, left = {}, hand.brief["left"]["cost"]
        # Under protocol 2, a further model is worth more than the observations that would correct the blend.
        reserve = _FOR_TOOLS if hand.protocol == 1 else _TO_FINISH
        for name in sources:
            price = 0 if hand.sources[name]["bought"] else hand.sources[name]["price"] + 0.05
            if (not price or price <= left - reserve) and (
                run := hand.fetch(name, targets_of(hand)["variable"])
            ):
                runs[name], left = run["artifact"], left - price
        return runs

    def weights(self, hand: Hand, sources: Sequence[str]) -> list[float]:
        return []

    def finish(self, hand: Hand, forecast: Json) -> Json | None:
        record = self._record(hand, forecast)
        for step in ("smooth",) if targets_of(hand)["grid"] else ("correct_bias", "calibrate"):
            remembers = hand.recalls_errors and step != "smooth"
            recalled = (
                hand.attempt(step, forecast=forecast["artifact"], record="memory") if remembers else None
            )
            if not recalled and record is not None:
                recalled = hand.attempt(step, forecast=forecast["artifact"], **record)
            forecast = recalled or forecast
        if hand.protocol > 1 and forecast["steps"][-1] not in ("calibrate", "smooth"):
            forecast = hand.attempt("add_usual_spread", forecast=forecast["artifact"]) or forecast
        if self.widen != 1:
            return (
                hand.attempt("adjust_distribution", forecast=forecast["artifact"], widen=self.widen)
                or forecast
            )
        return forecast

    def _record(self, hand: Hand, blend: Json) -> Json | None:
        """The arguments that name the record to go by; None if there is none to trust."""
        targets = targets_of(hand)
        if self.record and not targets["grid"]:
            return None if self.record == "none" else {"record": self.record}
        if self.trusts_record or targets["grid"]:
            return {}
        # A few bad days hardly show in a long record.
        past = hand.attempt("past_verification", sources=blend["sources"][:1])
        pairs = past["sources"][blend["sources"][0]]["whole"]["count"] if past else 0
        is_long = pairs >= _LONG_RECORD_DAYS * len(targets["stations"]) * len(targets["times"])
        return {"record": "whole"} if is_long else None


class WeighModels(BlendModels):
    def weights(self, hand: Hand, sources: Sequence[str]) -> list[float]:
        """By the inverse of recent squared error, once all have some."""
        known = [hand.remembered(name).get("errors") for name in sources] if hand.recalls_errors else []
        errors = [record["rmse"] for record in known if record]
        if len(errors) < len(sources) and self.record == "none":
            return []
        if len(errors) < len(sources):
            past = hand.attempt("past_verification", sources=sources)
            errors = [past["sources"][name]["recent"]["rmse"] for name in sources] if past else []
        return [round(1 / max(error, 0.05) ** 2, 6) + 1e-6 for error in errors] if None not in errors else []

    def finish(self, hand: Hand, forecast: Json) -> Json | None:
        return forecast


class MakeScenarios(BlendModels):
    def finish(self, hand: Hand, forecast: Json) -> Json | None:
        return hand.attempt(
            "make_scenarios", forecast=(super().finish(hand, forecast) or forecast)["artifact"]
        )


class HazardOutlook(BlendModels):
    def finish(self, hand: Hand, forecast: Json) -> Json | None:
        calibrated = super().finish(hand, forecast) or forecast
        chances = hand.attempt("threat_probabilities", forecast=calibrated["artifact"])
        if chances and hand.chained:
            hand.attempt("claim_threats", forecast=chances["artifact"])
        return chances


PLAYS = {
    "T2": BlendModels(),
    "model-weights": WeighModels(),
    "scenarios": MakeScenarios(),
    "hazard-outlook": HazardOutlook(),
}
