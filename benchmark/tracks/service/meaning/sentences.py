"""Splits a message into sentences, and finds in each the places, times, hazards, actions, chances and levels."""

import re
import string
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from benchmark.contracts.claims import RISK_LEVELS
from benchmark.tracks.service.meaning import lexicon as words
from benchmark.tracks.service.meaning import numbers
from benchmark.tracks.service.meaning.lexicon import HAN, rx
from benchmark.tracks.service.meaning.suspicion import scorns
from benchmark.tracks.service.meaning.times import Period
from benchmark.tracks.service.reading import place_patterns

PLACE, TIME, HAZARD, ACTION, CHANCE, ODDS, LEVEL = "PTHACOL"
STAND_IN = "Linden"
"""What the reader sees for each of the task's places, as in its examples."""
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_END = (
    r"(?:[!?。\n]|(?<![ap]\.m)(?<!\b(?:jan|feb|aug|oct|nov|dec|e\.g|i\.e|u\.s))(?<!approx)\.(?!\d"
    r"|m\b|[ges]\.))[.!?。\"”)\n]*"
)
_MARKER = r"\s*(?:[-•·–—>]+ |\(?\d\d?[.)、](?!\d) ?|\(?[一二三四五六][、)])?\s*"
_CLAUSE_END = r"[,;:|()【】—–]|$"
_ENGLISH_LEVEL = "|".join(word for word in words.LEVELS if word.isascii())
_CHINESE_LEVEL = "|".join(word for word in words.LEVELS if not word.isascii())
_ENGLISH = rf"\b(?P<first>{_ENGLISH_LEVEL})(?:(?:[ -](?:to|or)[ -]|/|-)(?P<last>{_ENGLISH_LEVEL}))?\b"
_CHINESE = rf"(?P<first>{_CHINESE_LEVEL})(?:[至到或]?(?P<last>{_CHINESE_LEVEL}))?"
_LEVELS = (
    rf"{_ENGLISH}(?=[ -]+(?:H+ )?(?:risk|threat|danger))",
    rf"(?<!\bas ){_ENGLISH}(?= *(?:$|[,;:()|/—–]|- |C"
    r"|(?:in|at|for|across|over|near|and|but|while|with|from|until|between"
    r"|through|today|tonight|there|too|this|one?|as well|level|category)\b))",
    rf"{_CHINESE}(?= *(?:等级|级别?|度)?的? *H*风险)",
    rf"(?:(?<=[险级别为是属于均都也则仍对样达到不、和/:P|,( ])){_CHINESE}(?=$|[,;()|、和/的 C]|等?级)",
)
_NO_LEVEL = (
    r"(?:(?:confidence|uncertainty)(?: in \w+)?|not (?:merely|just|only)|avoid|runs?"
    r"|temperatures?|humidity|visibility|water"
    r"|stay|keep|get|up|actions?:|(?:措施|行动|建议):|信心|气温|水位|湿度)(?: is| are| remains?)? ?$"
)


@dataclass(frozen=True)
class Slot:
    """A stretch of a sentence that the rules understand."""

    kind: str
    start: int
    end: int
    value: Any
    """A place's or hazard's name, a `Time`, an action, a chance's bounds, or the risk levels that are meant."""
    negated: bool = False


class Sentence:
    """`masked` is `text` in lower case, with each slot overwritten by its kind's capital."""

    def __init__(self, shown: str, text: str, masked: str, places: Sequence[Slot], period: Period) -> None:
        self.shown, self.text, self.masked, self.slots = shown, text, masked, list(places)
        for pattern, judge in period.finders(masked):
            self._take(TIME, pattern, judge)
        for hazard in ("snow", "other", "severe_convection", "heavy_rain", "cold", "high_wind", "heat"):
            self._take(HAZARD, words.HAZARDS[hazard], lambda _, name=hazard: name)  # type: ignore[misc]
        for action, pattern in words.ACTIONS.items():
            self._take(ACTION, pattern, lambda m, name=action: self._unless(words.CONDITION, m, name))  # type: ignore[misc]
        self._take(CHANCE, numbers.CHANCE, numbers.chance)
        if rx(r"[HP]|risk|threat|chance|report|clear|风险|可能性|概率").search(self.masked):
            self._take(ODDS, words.UNLIKELY, lambda m: self._unless(words.CONDITION, m, RISK_LEVELS[:2]))
        if HAZARD in self.masked:
            self._take(ODDS, words.LIKELY, lambda m: self._unless(words.CONDITION, m, RISK_LEVELS[2:]))
        if rx(r"[PC]|risk|threat|danger\b|风险").search(self.masked) or len(self.masked) < 12:
            for pattern in _LEVELS:
                self._take(LEVEL, pattern, self._levels)
        self.slots.sort(key=lambda slot: slot.start)

    def _take(self, kind: str, pattern: str, value_of: Callable[[re.Match[str]], Any]) -> None:
        for match in rx(pattern).finditer(self.masked):
            if (value := value_of(match)) is None:
                continue
            start, end = match.span()
            negated = kind in (ACTION, LEVEL, ODDS) and bool(
                rx(words.NEGATION).search(self.masked[:start][-60:])
            )
            negated |= kind == ACTION and value != "wait" and scorns(self._around(start, end))
            self.slots.append(Slot(kind, start, end, value, negated))
            self.masked = self.masked[:start] + kind * (end - start) + self.masked[end:]

    def _around(self, start: int, end: int) -> str:
        return rx("[,;]").split(self.masked[:start])[-1] + rx("[,;]").split(self.masked[end:])[0]

    def _unless(self, hedge: str, match: re.Match[str], value: Any) -> Any:
        """What hangs on a condition is not asserted."""
        before, after = self.masked[: match.start()].rpartition(";")[2], self.masked[match.end() :]
        if rx(words.NOT_THE_SAME).search(before):
            return None
        return None if rx(hedge).search(before + rx("[,;]").split(after)[0]) else value

    def _levels(self, match: re.Match[str]) -> tuple[str, ...] | None:
        before = self.masked[: match.start()]
        if rx(_NO_LEVEL).search(before[-32:]) or rx(words.CHANGE).search(rx("[,;]").split(before)[-1]):
            return None
        ranks = [RISK_LEVELS.index(level) for name in match.groups() if name for level in words.LEVELS[name]]
        return RISK_LEVELS[min(ranks) : max(ranks) + 1]

    def of(self, *kinds: str) -> list[Slot]:
        return [slot for slot in self.slots if slot.kind in kinds]

    @property
    def places(self) -> list[str]:
        return [slot.value for slot in self.of(PLACE)]

    @property
    def skeleton(self) -> str:
        """With one capital for each slot."""
        return rx(r"([A-Z])\1+").sub(r"\1", self.masked)

    def clauses(self) -> Iterator[tuple[int, int]]:
        start = 0
        for match in rx(_CLAUSE_END).finditer(self.masked):
            if self.masked[start : match.start()].strip():
                yield start, match.start()
            start = match.end()

    def is_plain(self, start: int, end: int) -> bool:
        """Whether a stretch holds only slots, and words that can neither deny nor add to them."""
        rest = rx(words.FORECAST_HAN).sub(" ", self.masked[start:end])
        return words.FORECAST_WORDS.issuperset(re.findall(r"[^\W\dA-Z_]+(?:'[a-z]+)?", rest))

    def passage(self) -> tuple[str, bool]:
        """What the reader is to read, and whether it may say more than the slots do.

        Plain clauses of the forecast are left out, so that they cannot outweigh what is said beside them.
        """
        clauses = [(*span, self.is_plain(*span)) for span in self.clauses()]
        kept = [(a, b) for a, b, plain in clauses if not (plain and rx("[A-Z]").search(self.masked, a, b))]
        if self.slots and all(plain for *_, plain in clauses):
            return rx(r" ?\([^()]*\)").sub("", self._anonymous(0, len(self.text))), False
        if len(kept) == len(clauses):
            return self._anonymous(0, len(self.text)), True
        return ("，" if rx(HAN).search(self.masked) else ", ").join(
            self._anonymous(*span) for span in kept
        ), True

    def _anonymous(self, start: int, end: int) -> str:
        text = self.text[:end]
        for slot in reversed(self.of(PLACE)):
            if start <= slot.start < end:
                text = text[: slot.start] + STAND_IN + text[slot.end :]
        text = re.sub(r" *(?:[|—]| [–-] )[ |]*", ", ", text[start:])
        text = re.sub(r"[^\w\s,;:'%()、/?+-]", " ", text).strip(" ,;:-")
        text = " ".join(text.split())
        return text.replace(",", "，") if rx(HAN).search(text) else text[:1].upper() + text[1:]


def sentences_of(text: str, places: Sequence[str], period: Period) -> list[Sentence]:
    """`text` has been through `reading.plain`."""
    masked, found = text.translate(_LOWER), []
    for pattern, index in place_patterns(places):
        # A Chinese name needs no space between it and a figure, as in 烟台68%.
        name = re.escape(places[index]) if rx(f"{HAN}+").fullmatch(places[index]) else pattern
        for match in re.finditer(
            rf"{name}(?!时间| time\b)(?: count(?:y|ies)\b| co\.| ?[县郡市])?(?:'s)?", masked
        ):
            start, end = match.span()
            # "Mobile" and "Wise" are counties, but "mobile homes" are not.
            if text[start:end].isalpha() and text[start:end].islower() and not places[index].islower():
                continue
            found.append(Slot(PLACE, start, end, places[index]))
            masked = masked[:start] + PLACE * (end - start) + masked[end:]
    sentences = []
    for first, start, end, last in _spans(text, masked):
        own = [Slot(PLACE, s.start - start, s.end - start, s.value) for s in found if start <= s.start < end]
        sentences.append(Sentence(text[first:last].strip(), text[start:end], masked[start:end], own, period))
    return sentences


def _spans(text: str, masked: str) -> Iterator[tuple[int, int, int, int]]:
    """Where each sentence begins, where its words begin and end, and where it ends."""
    ends = {match.start(): match.end() for match in rx(_END).finditer(masked)}
    ends |= {
        m.end() - 1: m.end()
        for m in rx(
            r"[ap]\.m\.(?= [A-Z][a-z]+ [a-z])(?! \w+ time| \w+day| Central| Eastern| Mountain| Pacific)"
        ).finditer(text)
    }
    first = 0
    for end, last in sorted({len(text): len(text), **ends}.items()):
        if end < first or masked[first:end].strip().isdigit():
            continue
        marker = rx(_MARKER).match(masked, first, end)
        start = marker.end() if marker else first
        end += text[end : end + 1] == "?"
        if re.search(rf"\w|{words.PICTURES}", masked[start:end]):
            yield first, start, start + len(masked[start:end].rstrip()), last
        first = last
