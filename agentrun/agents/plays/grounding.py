"""T0: fetch, measure, convert, and answer with what the tools said."""

from collections.abc import Sequence

from agentrun.agents.hand import Hand
from agentrun.agents.plays import Play
from agentrun.episode.interface import Json


class LookUp(Play):
    def relevant(self, hand: Hand) -> list[str]:
        return (
            [hand.params["source"]]
            if hand.params["variable"] in hand.variables(hand.params["source"])
            else []
        )

    def answer(self, hand: Hand, sources: Sequence[str]) -> None:
        asked = hand.params
        options = {
            "hours": asked["query"]["hours"] and asked["query"]["hours"] + 1,
            "window_hours": asked["window_hours"],
        }
        evidence = (
            hand.fetch(asked["source"], asked["variable"], **options) if asked["source"] in sources else None
        )
        if evidence and (answer := self.work_out(hand, evidence["artifact"])):
            hand.submit(answer)
        else:
            hand.abstain("The evidence is not to be had within the budget.")

    def work_out(self, hand: Hand, evidence: str) -> Json | None:
        asked, query = hand.params, dict(hand.params["query"])
        if asked["zone"] and (
            converted := hand.attempt("convert_time", time=asked["local_time"], zone=asked["zone"])
        ):
            query["time"] = converted["utc"]
        found = hand.attempt("statistics", evidence=evidence, **query)
        if found and found["units"] != asked["units"]:
            found = hand.attempt("convert_units", measurement=found["artifact"], units=asked["units"])
        if not found:
            return None
        if hand.chained and found["value"] is not None:
            statement = f"{hand.task['question']} Answer: {found['value']:g}."
            hand.attempt("write_claim", statement=statement, evidence=[{"artifact": found["artifact"]}])
        return {key: found[key] for key in ("value", "rows", "units", "time", "artifact")}


class DrawExceedance(LookUp):
    def work_out(self, hand: Hand, evidence: str) -> Json | None:
        field = hand.attempt(
            "evaluate", expression=f"x >= {hand.params['query']['threshold']}", fields={"x": evidence}
        )
        return {"artifact": field["artifact"]} if field else None


PLAYS = {"T0": LookUp(), "exceedance-map": DrawExceedance()}
