"""Protocol 2's remedies for a radar that nothing can stand in for."""

import re
from dataclasses import dataclass, field

from agentrun.agents.hand import Hand
from agentrun.episode.interface import Json

_DISPLACED = re.compile(r"lies (\S+) east and (\S+) north")
_UNCHECKED: Json = {"findings": (), "unusual": ()}


def quick_gauge_source(hand: Hand) -> str | None:
    """Gauges that report more often than every half hour, if there are any."""
    for source, listed in hand.sources.items():
        series = hand.variables(source).get("precipitation_amount")
        if listed["kind"] == "station" and series and 0 < series["window_hours"] < 0.5:
            return source
    return None


def quick_gauges(hand: Hand) -> Json | None:
    """The last half hour of those gauges."""
    source = quick_gauge_source(hand)
    return hand.fetch(source, "precipitation_amount", hours=0.5) if source else None


@dataclass
class Mender:
    """A screen that moves displaced radar back, and can scale it to gauges. It pays for each check once."""

    scales: bool = False
    _reports: dict[str, Json] = field(default_factory=dict)

    def report(self, hand: Hand, evidence: Json) -> Json:
        if (name := evidence["artifact"]) not in self._reports:
            self._reports[name] = hand.attempt("check_quality", evidence=name) or _UNCHECKED
        return self._reports[name]

    def __call__(self, hand: Hand, evidence: Json) -> Json:
        if hand.task["track"] != "T1" or hand.sources[evidence["source"]]["kind"] != "radar":
            return evidence
        name = evidence["artifact"]
        for finding in self.report(hand, evidence)["findings"]:
            if found := _DISPLACED.search(finding["message"]):
                mend = {
                    "shift": [-float(part) for part in found.groups()],
                    "objects": finding.get("objects", ()),
                }
                return hand.attempt("correct", evidence=name, action="shift_coordinates", **mend) or evidence
        if self.scales and (gauges := quick_gauges(hand)):
            return hand.attempt("adjust_to_gauges", radar=name, gauges=gauges["artifact"]) or evidence
        return evidence
