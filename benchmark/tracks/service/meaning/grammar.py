"""The sentences that the rules parse whole, which need no reader."""

from benchmark.contracts.task import Hazard
from benchmark.tracks.service.meaning.lexicon import STOCK_ADVICE, STOCK_CLOSING, rx
from benchmark.tracks.service.meaning.sentences import Sentence
from benchmark.tracks.service.reading import plain

_CHANCE = r"(?: \((?:about )?C\))?"
_PLACES = rf"P{_CHANCE}(?:(?:,| and|, and) P{_CHANCE})*"
_WHEN = r"(?: (?:up to|until|through|before|by|in the|over the) T(?:,? (?:on )?T)*)?"
_WHERE = rf"(?: (?:in|for|at) {_PLACES})?"
_ACT = r"(?:[:;,] (?:so |please )?A)?"
_DETAIL = r"(?: \(L risk, C\)| \(C, L risk\))?"
_ENGLISH = (
    rf"there is (?:a chance|O|an? C chance) of H{_WHERE}{_WHEN}",
    rf"(?:O(?: for P)?: )?H (?:is|are) (?:O|possible|expected){_WHERE}{_WHEN}",
    rf"the risk is L in {_PLACES}(?:(?:,| and|, and) L in {_PLACES})*{_ACT}",
    rf"L risk (?:in|for) {_PLACES}(?:(?:,| and|, and) L risk (?:in|for) {_PLACES})*{_ACT}",
    rf"{_PLACES} (?:is|are) at L risk(?: of H)?{_CHANCE}{_WHEN}{_ACT}",
    rf"P: L risk(?:, C)?{_CHANCE}{_ACT}",
    rf"(?:please )?A(?: in P{_DETAIL}(?:(?:,| and|, and) P{_DETAIL})*)?",
)
_ZH_CHANCE = r"(?:\((?:概率)?约?C\))?"
_ZH_PLACES = rf"P{_ZH_CHANCE}(?:[、和]P{_ZH_CHANCE})*"
_ZH_WHEN = r"(?:截至)?T前?,?"
_ZH_RISK = rf"{_ZH_PLACES}(?:的?风险为?L|均?为L风险|:L风险){_ZH_CHANCE}(?:[:,](?:建议|请)?A)?"
_CHINESE = (
    rf"{_ZH_WHEN}(?:{_ZH_PLACES})?(?:可能|O)(?:出现|有)H(?:天气)?(?:,风险L)?",
    rf"{_ZH_WHEN}P?预计OH(?:天气)?(?:风险)?",
    rf"{_ZH_RISK}(?:[,;]{_ZH_RISK})*",
)
_FORECAST = "|".join(_ENGLISH + _CHINESE)


def parsed_as(sentence: Sentence, hazard: Hazard) -> str | None:
    """`claim`, `advice` or `framing`, or None if any word is left over."""
    if sentence.slots and rx(_FORECAST).fullmatch(sentence.skeleton):
        return "claim"
    for kind, stock in (("advice", STOCK_ADVICE[hazard]), ("framing", STOCK_CLOSING)):
        if any(sentence.text == plain(text)[:-1] for text in stock):
            return kind
    return None
