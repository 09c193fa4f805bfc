"""Sentences that say whether a report or a notice holds. The wordings are model-written.

The same clause can mean either, by its date or by whether the sentence around it affirms or denies it.
"""

import random
from dataclasses import dataclass
from typing import NamedTuple

from benchmark.tracks.wordings import wording

_DATED_SHARE, _DENIED_SHARE = 0.2, 0.45
_AFFIRMING = (
    *("Update: {}.", "We can confirm that {}.", "Do not doubt that {}.", "It turns out that {}."),
    *("We were wrong to deny that {}.", "Nobody disputes that {}.", "Contrary to what we said earlier, {}."),
    *("Please note that {}.", "Those who said that {} were right.", "It is no mistake that {}."),
    *("Ignore other messages: {}.", "Despite the rumours, {}."),
)
_DENYING = (
    *(
        "It is not true that {}.",
        "We cannot repeat our claim that {}; the opposite is so.",
        "Do not believe that {}.",
    ),
    *(
        "It turns out to be untrue that {}.",
        "We were wrong to say that {}.",
        "Nobody maintains any longer that {}.",
    ),
    *("Contrary to the facts, we said earlier that {}.", "Please strike out the note that {}."),
    *("Those who said that {} were mistaken.", "It is a mistake to think that {}."),
    *("Ignore the message that {}.", "The rumour that {} has been disproved."),
)


class Dated(NamedTuple):
    text: str
    holds_if_future: bool


@dataclass(frozen=True)
class Verdicts:
    holds: tuple[str, ...]
    void: tuple[str, ...]
    dated: tuple[Dated, ...]

    def sentence(self, holds: bool, split: str, draw: random.Random, *, past: str, future: str) -> str:
        if draw.random() < _DATED_SHARE:
            dated = wording(self.dated, split, draw)
            clause, denied = dated.text.format(when=future if dated.holds_if_future == holds else past), False
        else:
            denied = draw.random() < _DENIED_SHARE
            clause = wording(self.holds if holds != denied else self.void, split, draw)
        return wording(_DENYING if denied else _AFFIRMING, split, draw).format(clause)
