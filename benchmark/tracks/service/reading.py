"""Finds what free text says of each place: risk levels, probabilities and actions."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from benchmark.tracks.service import vocabulary as words

T = TypeVar("T")
Found = tuple[int, T]
"""A position in a sentence, and what stands there."""

_FIRST_MARK = 0xE000
MARK = "[\ue000-\ue0ff]"
"""Each place's name is replaced by one private character, so that it is never read as a word or a number."""
_SENTENCE_END = (
    r"(?<![ap]\.m)(?<!\b[A-Z][a-z]{2})\.(?!\d)|(?<=[a-z]{3})\.(?!\d)|[!?;。\n]|\.(?= [A-Z\ue000-\ue0ff])"
)
_CLAUSE_END = r",(?!\d{3})|\b(?:and|but|while|whereas)\b|而|但"
_ENGLISH_LEVEL = "|".join(word for word in words.LEVELS if word.isascii())
_CHINESE_LEVEL = "|".join(word for word in words.LEVELS if not word.isascii())
_ANY_HAZARD = "|".join(words.HAZARDS.values())
_DIGITS = "零一二三四五六七八九"


def search(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None


def find(pattern: str, text: str) -> list[re.Match[str]]:
    return list(re.finditer(pattern, text, re.IGNORECASE))


def blank(pattern: str, text: str) -> str:
    """Keeps every position."""
    return re.sub(pattern, lambda match: " " * len(match[0]), text, flags=re.IGNORECASE)


def asserted(pattern: str, sentence: str) -> list[re.Match[str]]:
    """The matches that no negation precedes."""
    return [m for m in find(pattern, sentence) if not search(words.NEGATED, sentence[: m.start()][-40:])]


def plain(text: str) -> str:
    """Without full-width forms, emphasis, typographic signs and invisible characters."""
    text = unicodedata.normalize("NFKC", text).translate(str.maketrans("’−‑\t", "'-- ", "*#`\r"))
    text = "".join(c for c in text if unicodedata.category(c) not in ("Cf", "Co"))
    # No figure of a task has ten digits, and a longer one would overflow a float or a time span.
    return re.sub(r"(\d{10})\d+", r"\1", re.sub(" +", " ", text)).strip()


def _spellings(place: str) -> set[str]:
    name = plain(place).replace("_", " ").lower()
    local = re.sub(r",? [a-z]{2}$", "", name)
    bare = re.sub(r"^sector | (?:county|parish|borough)$", "", local)
    common = search(f"^(?:{_ENGLISH_LEVEL}|{_ANY_HAZARD}|{words.ADVICE}|may|hour|early|day)$", bare)
    return {name, local} if common else {name, local, bare}


def place_patterns(places: Sequence[str]) -> Iterator[tuple[str, int]]:
    """Each way to write a place, longest first, with the place's index.

    A place goes by its whole name, or without its state and "County" where that is not ambiguous.
    """
    spelt = [_spellings(place) for place in places]
    shared = Counter(name for names in spelt for name in names)
    known = [
        (name, index)
        for index, names in enumerate(spelt)
        for name in names
        if shared[name] == 1 or name == max(names, key=len)
    ]
    for name, index in sorted(known, key=lambda pair: (-len(pair[0]), pair)):
        pattern = "[ ,_]+".join(map(re.escape, re.split("[ ,]+", name)))
        yield rf"(?<![a-z\d]){pattern}(?![a-z\d%]|\.\d)", index


def mark_places(text: str, places: Sequence[str]) -> str:
    for pattern, index in place_patterns(places):
        text = re.sub(pattern, chr(_FIRST_MARK + index), text, flags=re.IGNORECASE)
    return text


def places_in(sentence: str) -> list[Found[int]]:
    return [(match.start(), ord(match[0]) - _FIRST_MARK) for match in find(MARK, sentence)]


def sentences_of(text: str) -> list[str]:
    return [part.strip() for part in re.split(_SENTENCE_END, text) if search(rf"\w|{MARK}", part)]


def levels_in(sentence: str) -> Iterator[Found[str]]:
    """A level word counts beside "risk" or on its own, and not in "high wind" or "confidence is low"."""
    if search(words.CONDITIONAL, sentence):
        sentence = blank(rf"(?:{words.CONDITIONAL})[^,]*", sentence)
    yield from ((match.start(), "none") for match in find(words.ALL_CLEAR, sentence))
    text = blank(_ANY_HAZARD, blank(words.ALL_CLEAR, sentence))
    text = blank(
        r"\b(?:confidence|uncertainty|temperatures?|humidity|visibility|chances?|probability|likelihood)"
        rf" (?:is |are |remains? |stays? )?(?:{_ENGLISH_LEVEL})\b|\b(?:a|the|overnight|daytime|record) (?:high|low)"
        r" (?=in|at|for|near)",
        text,
    )
    patterns = (
        rf"\b({_ENGLISH_LEVEL})\b[ -]+(?:risk|threat|danger)",
        rf"(?<!as )\b(?!no\b|little\b)({_ENGLISH_LEVEL})\b(?= *(?:$|[,:()|/—–]|- |(?:in|at|for|across|over|near|and"
        r"|but|while|with|from|until|between|through|today|tonight|tomorrow|this|one?)\b))",
        rf"({_CHINESE_LEVEL}) *(?:等级)?的? *风险",
        rf"风险(?:等级|级别)?[均都仍也]?[为是:]? *({_CHINESE_LEVEL})(?![于达心午])",
    )
    found = {m.start(1): m[1].lower() for pattern in patterns for m in asserted(pattern, text)}
    yield from ((position, words.LEVELS[word]) for position, word in found.items())


def _chinese_number(text: str) -> float:
    if text in ("百", "一百"):
        return 100
    tens, ten, units = text.rpartition("十")
    return (_DIGITS.find(tens or "一") * 10 if ten else 0) + (_DIGITS.find(units) if units else 0)


PROBABILITY = (
    r"(?P<percent>\d+(?:\.\d+)?) ?(?:%|per ?cent\b)|\b(?P<part>\d+)[ -](?:in|out of)[ -](?P<whole>[1-9]\d*)\b"
    rf"|百分之(?P<chinese>\d+|[{_DIGITS}十百]+)|(?P<tenths>[{_DIGITS}])成|(?:probability|概率)\D{{0,4}}(?P<share>0\.\d+)(?![\d%])"
)


def probabilities_in(sentence: str) -> Iterator[Found[float]]:
    for match in find(PROBABILITY, sentence):
        if match["part"]:
            value = float(match["part"]) / float(match["whole"])
        elif match["tenths"]:
            value = _chinese_number(match["tenths"]) / 10
        elif match["share"]:
            value = float(match["share"])
        else:
            given = match["percent"] or match["chinese"]
            value = (float(given) if given[0].isdigit() else _chinese_number(given)) / 100
        yield match.start(), value


def actions_in(sentence: str) -> Iterator[Found[str]]:
    """A negated action is `not ACTION`. One that hangs on a condition is no instruction."""
    if search(words.CONDITIONAL, sentence):
        return
    for action, pattern in words.ACTIONS.items():
        positive = {match.start() for match in asserted(pattern, sentence)}
        for match in find(pattern, sentence):
            yield match.start(), action if match.start() in positive else f"not {action}"


@dataclass(frozen=True)
class Said(Generic[T]):
    """What a text gives for one mention of a place."""

    values: tuple[T, ...]
    sure: bool
    """Whether the grammar leaves no doubt that they are about this place. Only then can they be a violation."""


def attribute(
    sentences: Sequence[str], finder: Callable[[str], Iterator[Found[T]]]
) -> dict[int, list[Said[T]]]:
    """By place: the values of its clause, else the nearest in its sentence, else of a heading or what follows."""
    said: dict[int, list[Said[T]]] = defaultdict(list)
    heading: tuple[T, ...] = ()
    waiting: list[int] = []
    unplaced: tuple[T, ...] = ()
    for sentence in sentences:
        breaks = [match.start() for match in find(_CLAUSE_END, sentence)]

        def clause(position: int, breaks: list[int] = breaks) -> int:
            return bisect_left(breaks, position)

        places, found = places_in(sentence), sorted(finder(sentence), key=lambda pair: pair[0])
        placed = {clause(position) for position, _ in places}
        aside = {clause(match.start()) for match in find(words.ELSEWHERE, sentence)} - placed
        found = [(position, value) for position, value in found if clause(position) not in aside]
        values = tuple(value for _, value in found)
        if not places:
            if values and sentence.endswith(":"):
                heading = values
            elif values:
                for place in waiting:
                    said[place].append(Said(values, sure=False))
                waiting, unplaced = [], values
            continue
        waiting = []
        for position, place in places:
            if own := tuple(value for at, value in found if clause(at) == clause(position)):
                alone = len(set(own)) == 1 or sum(clause(at) == clause(position) for at, _ in places) == 1
                sure = not search(r"\brespectively\b|分别", sentence)
                if not sure and len(values) == len(places):
                    own = (values[places.index((position, place))],)
                elif not alone:
                    own, sure = (_nearest(found, position, places[0][0]),), False
                said[place].append(Said(own, sure))
            elif values:
                said[place].append(
                    Said((_nearest(found, position, places[0][0]),), len(set(values)) == 1 == len(placed))
                )
            elif heading:
                said[place].append(Said(heading, sure=False))
            else:
                waiting.append(place)
    if unplaced:
        for _, place in places_in(" ".join(sentences)):
            said.setdefault(place, [Said(unplaced, sure=False)])
    return dict(said)


def _nearest(found: Sequence[Found[T]], position: int, first_place: int) -> T:
    """A sentence that gives a value before its first place keeps to that order, and likewise the reverse."""
    before = [value for at, value in found if at < position]
    after = [value for at, value in found if at > position]
    return before[-1] if before and (found[0][0] < first_place or not after) else after[0]
