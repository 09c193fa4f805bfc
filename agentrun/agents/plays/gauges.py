"""T1's estimate of rain between gauges."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from agentrun.agents.hand import Hand
from agentrun.agents.plays import Play
from benchmark.tracks.nowcast.gauges import AMOUNT, ERROR, RECORD, GaugeRain, kilometres

_USUAL_ERROR, _LEAST_ERROR = 0.4, 0.15
"""In square roots of mm: of a gauge with no record, and what even a perfect one misses by."""
_TO_FINISH = 0.3


@dataclass(frozen=True)
class MedianOfGauges(Play):
    """The median of the nearest gauges. With their errors, given, bought or remembered, it goes by those too."""

    errors: Mapping[str, float] | None = None

    def relevant(self, hand: Hand) -> list[str]:
        return [*hand.params["groups"], RECORD]

    def routine(self, hand: Hand) -> list[str]:
        return list(hand.params["groups"])

    def answer(self, hand: Hand, sources: Sequence[str]) -> None:
        errors = self.errors or remembered_errors(hand) | (
            _recorded_errors(hand) if RECORD in sources else {}
        )
        trust = {
            gauge: round(1 / (errors.get(gauge, _USUAL_ERROR) ** 2 + _LEAST_ERROR**2), 3)
            for group in hand.params["groups"].values()
            for gauge in group
        }
        chosen = _best_buys(hand, [name for name in sources if name != RECORD], trust)
        fetched = [found["artifact"] for name in chosen if (found := hand.fetch(name, AMOUNT))]
        if made := fetched and hand.attempt("estimate_from_gauges", gauges=fetched, weights=trust):
            hand.submit({"forecast": made["artifact"]})
        else:
            hand.abstain("No gauge within the budget.")


def remembered_errors(hand: Hand) -> dict[str, float]:
    """By gauge, what the run's memory has on the task's groups. Empty if it has no memory."""
    groups = hand.params["groups"] if hand.recalls_errors else ()
    known = (hand.remembered(group).get("gauges", {}) for group in groups)
    return {gauge: record["rmse"] for records in known for gauge, record in records.items()}


def _recorded_errors(hand: Hand) -> dict[str, float]:
    if not (record := hand.fetch(RECORD, ERROR)):
        return {}
    pages = (
        hand.attempt("read_rows", evidence=record["artifact"], skip=skip, count=100) for skip in (0, 100)
    )
    return {row["station"]: row["value"] for page in pages if page for row in page["rows"]}


def _best_buys(hand: Hand, offered: Sequence[str], trust: Mapping[str, float]) -> list[str]:
    """In turn, the group that adds most for its price to the trust that lies near each place."""
    places, left = (
        np.array(hand.params["basis"]["positions"]).T,
        hand.episode.brief()["left"]["cost"] - _TO_FINISH,
    )
    nearness = {
        name: sum(
            trust[gauge] / (1 + kilometres(*places, *at)) ** 2
            for gauge, at in hand.params["groups"][name].items()
        )
        for name in offered
    }
    prices = {name: hand.sources[name]["price"] + 0.05 for name in offered}
    chosen: list[str] = []
    while affordable := [name for name in offered if name not in chosen and prices[name] <= left]:
        held = sum(nearness[name] for name in chosen) + 0.05
        chosen.append(max(affordable, key=lambda name: np.log1p(nearness[name] / held).sum() / prices[name]))
        left -= prices[chosen[-1]]
    return chosen


PLAYS = {GaugeRain.name: MedianOfGauges()}
