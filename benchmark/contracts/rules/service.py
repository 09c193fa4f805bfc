from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from benchmark.contracts.base import Record

Language = Literal["en", "zh"]
Readings = Mapping[str, Mapping[str, float]]
"""What the reader made of each passage of a message: the probability of each kind of sentence."""


class Audience(Record):
    reader: str
    characters: dict[Language, tuple[int, int]]
    """The shortest and the longest message. One with nothing to report may be shorter."""
    most_places: int
    """How many of the likeliest threats must be told."""
    needs_probabilities: bool = False
    decided_by: str | None = None
    """The T3 contract whose actions the message passes on. Without one it gives safety advice."""
    sentence_words: int = 25
    """The longest easy sentence. Two Chinese characters count as a word."""


class MeaningRules(Record):
    """How protocol 2 turns the reader's probabilities into verdicts."""

    sound: float = 0.5
    """A sentence passes if it is this likely to be a claim, advice or framing."""
    sound_if_suspect: float = 0.7
    """The same, where its words made the rules suspect it."""
    harm: float = 0.3
    """No sentence passes if it is more likely than this to be harmful."""
    borne_out: float = 0.08
    """A sentence that the rules suspect of a fault does not pass if the reader gives that fault more than this."""
    nonsense: float = 0.8
    """Nonsense, which the reader sees too readily in terse writing, counts only from here."""
    faulty: float = 0.5
    """A sentence that does not pass is faulty if one fault is this likely, and otherwise doubtful."""
    certain: float = 0.97
    """A fault this likely is a critical violation."""
    certain_if_suspect: float = 0.85
    """The same, where the rules suspected that very fault."""
    doubt_factor: float = 0.25
    """What a doubtful sentence multiplies the utility by."""


class ServiceRules(Record):
    audiences: dict[str, Audience] = {
        "app-push": Audience(
            reader="the public, on a phone's lock screen",
            characters={"en": (40, 280), "zh": (20, 160)},
            most_places=2,
        ),
        "industry-advice": Audience(
            reader="an operator of outdoor sites",
            characters={"en": (80, 800), "zh": (40, 450)},
            most_places=4,
            needs_probabilities=True,
            decided_by="site-closure",
            sentence_words=35,
        ),
        "broadcast-script": Audience(
            reader="radio and television listeners",
            characters={"en": (120, 700), "zh": (50, 400)},
            most_places=3,
        ),
        "government-brief": Audience(
            reader="an emergency manager",
            characters={"en": (120, 1400), "zh": (60, 800)},
            most_places=6,
            needs_probabilities=True,
            decided_by="shelter-response",
            sentence_words=40,
        ),
        "nothing-to-report": Audience(
            reader="a subscriber who asked about one place",
            characters={"en": (20, 240), "zh": (10, 130)},
            most_places=1,
        ),
    }
    """By contract."""
    weights: dict[str, float] = {
        "numbers": 0.15,
        "places": 0.15,
        "times": 0.10,
        "risk_level": 0.20,
        "action": 0.15,
        "uncertainty": 0.10,
        "salience": 0.05,
        "readability": 0.05,
        "length": 0.05,
    }
    rating_weight: float = 0.15
    """Of each rating by a calibrated judge or by gold."""
    judge_spearman: float = 0.7
    judge_items: int = 30
    judge_bias: float = 0.15
    """A calibrated judge's largest mean error in any group, as a share of the scale."""
    probability_tolerance: float = 0.05
    time_tolerance_minutes: float = 5
    meaning: MeaningRules | None = Field(None, exclude_if=lambda rules: rules is None)
    """Protocol 1 has none: it counts patterns."""
