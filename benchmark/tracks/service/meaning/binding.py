"""Works out which places a sentence's levels, chances and actions are about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from benchmark.tracks.service.meaning import lexicon as words
from benchmark.tracks.service.meaning.lexicon import rx
from benchmark.tracks.service.meaning.sentences import PLACE, Sentence, Slot

_LEADS_ON = (
    r"(?:(?!\b(?:and|but|while|with)\b)[^,;(])*\b(?:in|for|at|across|over) (?:both |the )?"
    r"|[^,;()]{0,8}:[ ]?|[^,;()]{0,4}的?[有是]"
)
_LIST = r"(?: ?\([^()]*\))?(?:,|,? and|,? or| &|、|和|与|以?及|/) ?(?:in |at )?"
_BUT_FOR = (
    r"\b(?:outside(?: of)?|except(?: in| for)?|other than|apart from) P+(?:(?:, P+)*,? (?:and|or) P+)?"
    r"|P[P、和与及]*[以之]外"
)


@dataclass
class Binding:
    """A value, with the places that it is surely about, and those that it may be about."""

    slot: Slot
    firm: list[str] = field(default_factory=list)
    loose: list[str] = field(default_factory=list)


def _listed(sentence: Sentence, places: Sequence[Slot]) -> list[list[str]]:
    """The places, in the lists that they form."""
    lists = [[slot.value] for slot in places[:1]]
    for one, other in pairwise(places):
        if not rx(_LIST).fullmatch(sentence.masked, one.end, other.start):
            lists.append([])
        lists[-1].append(other.value)
    return lists


def _names(places: Sequence[Slot]) -> list[str]:
    return [slot.value for slot in places]


def left_out(sentence: Sentence) -> set[str]:
    """The places that a sentence says it is not about, as in "outside Dallas, the risk is low"."""
    spans = [match.span() for match in rx(_BUT_FOR).finditer(sentence.masked)]
    return {place.value for place in sentence.of(PLACE) if any(a <= place.start < b for a, b in spans)}


def bindings(sentence: Sentence, kind: str) -> Iterator[Binding]:
    """A value goes with the places before it, unless it leads on to those after it, as "high in Dallas" does."""
    text, values, places = sentence.masked, sentence.of(kind), sentence.of(PLACE)
    in_a_row = len(values) == len(places) and all(
        text[one.end : other.start] in ("/", "、", "和") for one, other in pairwise(values)
    )
    if len(values) > 1 and (in_a_row or rx(r"\brespectively\b|分别").search(text)):
        for n, value in enumerate(values):
            yield Binding(
                value, _names(places[n : n + 1]) if len(values) == len(places) else [], _names(places)
            )
        return
    edges = [0, *(value.start for value in values), len(text)]
    between = [[place for place in places if a <= place.start < b] for a, b in pairwise(edges)]
    found: list[Binding] = []
    taken = False
    for value, before, after in zip(values, between, between[1:], strict=False):
        start, end = next(
            span for span in (*sentence.clauses(), (0, len(text))) if span[0] <= value.start < span[1]
        )
        elsewhere = rx(words.ELSEWHERE).search(text, start, end) and PLACE not in text[start:end]
        if elsewhere or rx(words.EARLIER).match(text, value.end):
            taken = False
            continue
        free = [] if taken else before
        gap = text[value.end : after[0].start] if after else ""
        bracketed = bool(free) and rx(r" ?\([^()]*").fullmatch(text, free[-1].end, value.start)
        leads = bool(after) and not bracketed and rx(_LEADS_ON).fullmatch(gap) and not (free and ":" in gap)
        if leads or (after and not before and (not found or not rx("[,;)]").search(gap))):
            found.append(Binding(value, _listed(sentence, after)[0], _names([*free, *after])))
            taken = True
            continue
        if free:
            last = _listed(sentence, free)[-1]
            # In "A (70%) and B (40%)", and in "A, B is high", the value may be the last place's alone.
            alone = bracketed or rx(r"[^、和与及]*, ?P+").fullmatch(text, free[0].start, free[-1].end)
            likewise = after if rx(words.LIKEWISE).search(text, value.end) and value is values[-1] else []
            trailing = after if value is values[-1] else []
            firm = (last[-1:] if alone else last) + (_names(likewise) if kind != "C" else [])
            found.append(Binding(value, firm, _names([*free, *trailing])))
        elif before:
            # The last value led on to these places, and where its list ends is unclear.
            found[-1].firm = [name for name in found[-1].firm[:1] if len(before) > 1] or found[-1].firm
            found.append(Binding(value, [], _names(before)))
        else:
            found.append(Binding(value, [], found[-1].loose if found else []))
        taken = False
    yield from found
