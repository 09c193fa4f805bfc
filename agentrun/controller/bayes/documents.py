"""What bulletins and notices are worth as evidence."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from agentrun.agents.hand import Hand
from agentrun.agents.keywords import last_notes, logged_notices
from agentrun.controller.fit import Values
from agentrun.controller.reading.notices import amendment
from agentrun.controller.reading.verdicts import standing
from agentrun.episode.interface import Json
from benchmark.tracks.decision.calibration import shifted

REPORTED_SHARE = 0.6
_SURE, _SURE_RATIO = 0.75, 50.0
"""A reading this sure is that much likelier to be right than wrong. Weaker ones were guesses on dev."""


def _ratio(reading: float) -> float:
    return float(_SURE_RATIO**reading) if abs(reading) >= _SURE else 1.0


def bulletin_ratios(hand: Hand, sources: Sequence[str | None]) -> Values:
    """For each source, how much likelier the status board's last note on it is if its report stands."""
    notes, now = last_notes(hand), datetime.fromisoformat(hand.task["decision_time"])
    return np.array([_ratio(standing(notes[one], now)) if one and one in notes else 1.0 for one in sources])


def notices(hand: Hand) -> list[tuple[Json, float]]:
    """What each notice would amend, and how much likelier the duty log's entry is if the notice holds."""
    now = datetime.fromisoformat(hand.task["decision_time"])
    return [
        (amendment(text, hand.params), _ratio(standing(entry, now, of="log")))
        for text, entry in logged_notices(hand)
    ]


class ClaimRecord(NamedTuple):
    artifact: str
    rows: list[tuple[float, int, int]]
    """What earlier claims said, how many came true, and of how many."""

    def ratio(self, shift: float) -> float:
        """How much likelier the record is if the claims need this shift of their log-odds."""
        said, events, cases = np.array(self.rows).T
        moved = np.array([shifted(chance, shift) for chance in said])
        return float(np.prod((moved / said) ** events * ((1 - moved) / (1 - said)) ** (cases - events)))


def claim_record(found: Json) -> ClaimRecord:
    """From the fetched record's text."""
    rows = re.findall(r"(\d+)%: (\d+) of (\d+)", found["texts"][0]["text"])
    return ClaimRecord(found["artifact"], [(int(said) / 100, int(hit), int(of)) for said, hit, of in rows])
