"""An answer from some sources, with a remedy."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from agentrun.agents.mending import quick_gauges
from agentrun.agents.plays.short_term import BlendModels
from agentrun.controller.bayes.checks import Inspector

_WIDER = 1.8


class Remedy(NamedTuple):
    uses: Literal["nothing", "gauges", "recent", "whole"] = "nothing"
    """Of the observations: gauges to scale radar, or the recent or whole record to correct and calibrate models."""
    wide: bool = False

    def __str__(self) -> str:
        """A fit's terms are named with these words, so they cannot change within its format."""
        words = {
            "nothing": [],
            "gauges": ["scaled to the gauges"],
            "recent": ["corrected by the recent record"],
            "whole": ["corrected by the whole record"],
        }
        return " and ".join([*words[self.uses], *["widened"] * self.wide]) or "uncorrected"


def remedies(desk: Inspector) -> list[Remedy]:
    if desk.track == "T1":
        return [Remedy(), *[Remedy("gauges")] * bool(desk.observer)]
    plain = [Remedy(), *[Remedy("recent"), Remedy("whole")] * bool(desk.observer)]
    if desk.task["contract"] == "model-weights":
        return plain[:2]
    return [*plain, *(remedy._replace(wide=True) for remedy in plain)]


def finishing_cost(track: str, sources: int, remedy: Remedy) -> float:
    """Of the tools that make the answer, in credits."""
    observed = remedy.uses != "nothing"
    if track == "T1":
        return sources * (0.5 + 0.05 * observed) + 0.05 * (sources > 1)
    return 0.15 + 0.35 * observed + 0.05 * remedy.wide


def answer(desk: Inspector, sources: Sequence[str], remedy: Remedy) -> None:
    play, fetched = desk.play, dict(desk.evidence)
    if isinstance(play, BlendModels):
        record = remedy.uses if remedy.uses in ("recent", "whole") else "none"
        play = replace(play, record=record, widen=_WIDER if remedy.wide else 1)
    elif remedy.uses == "gauges" and (gauges := quick_gauges(desk)):
        for source in sources:
            if desk.sources[source]["kind"] == "radar" and (radar := desk.newest(source)):
                scaled = desk.attempt("adjust_to_gauges", radar=radar["artifact"], gauges=gauges["artifact"])
                desk.evidence[source, desk.variable(source)] = scaled or radar
    play.answer(desk, sources)
    desk.evidence |= fetched
