"""Numbers that are no times: thresholds, lengths, ranks, percentiles and return periods."""

# ruff: noqa: E501  # Patterns and outlines stay on one line each.

import re
from typing import NamedTuple

from agentrun.analyst.language import vocabulary as words
from agentrun.analyst.language.scanning import NUMBER, Scan

UNIT = "|".join(f"(?:{pattern})" for pattern in words.UNITS.values())
_MEASURE = rf"(?:{UNIT}|degrees?|deg\b|°|度)"
_BOUND = "|".join(words.BOUNDS.values())
_AFTER = "|".join(words.AFTERWORDS.values())
_FREEZING = r"(?:the )?freezing(?: point| mark)?|zero(?! (?:rain|prec))|冰点"
_NO_AMOUNT = r"(?![\d.]*(?:[- ]?(?:years?|decades?|months?|s\b|st\b|nd\b|rd\b|th\b)|[年月天个])|\.?\d)"
_NO_YEAR = rf"(?!(?:1[6-9]|2[0-3])\d\d(?! ?{_MEASURE}))"
_AMOUNT = rf"(?:(?P<before>华氏|摄氏)?{_NO_YEAR}(?<![\d.])(?P<number>{NUMBER}){_NO_AMOUNT}(?:[- ]?(?P<unit>{_MEASURE}))?|{_FREEZING})"
_SUPERLATIVE = r"(?:\w+est|most|least)\b"
_MOST_OF_A_QUANTITY = r"\b(most|heaviest|highest|greatest|largest|max\w*) (total )?(rain(fall)?|precip\w*)\b(?! days| spell)|\b(wettest|hottest|coldest)"
_ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_RETURNS = (
    r"(?:1|once)[- ]in[- ](?:a |every )?(\d+)(?:[- ]years?)?|once every (\d+) years|(?:平均)?每?(\d+) ?年(?:[一1]遇|才?会?(?:出现|发生|有)?一次)|"
    r"return period (?:of )?(\d+)(?: years)?|重现期[为是]?(\d+)年|(\d+) ?年的?重现期?|(\d+)[- ](?:year|yr)s? return(?: period| level| value)?|"
    r"(?<!last )(?<!past )(?<!next )\b(\d+)[- ](?:year|yr)\b(?! (?:trend|mean|average|period|change|span|stretch))(?: storm)?"
)
_SHARES = rf"第?({NUMBER}) ?(?:st|nd|rd|th|%)?[- ]?(?:percentile|quantile|个?百?分位[数值]?)|\bp(\d\d)\b|(?:percentile|quantile) (?:of )?({NUMBER})"


class Limit(NamedTuple):
    comparison: str
    """Empty where the words give none."""
    value: float
    units: str
    """`degrees` where no scale is named."""


def unit_named(text: str) -> str:
    return next((unit for unit, pattern in words.UNITS.items() if re.search(pattern, text, re.I | re.A)), "")


def _comparison(found: re.Match[str]) -> str:
    """What follows the number wins: 达到35度以上, "reached 90 or more"."""
    for key, table in (("after", words.AFTERWORDS), ("bound", words.BOUNDS)):
        if said := found.groupdict().get(key):
            return next(sign for sign, pattern in table.items() if re.fullmatch(pattern, said, re.I))
    return ""


def _units(found: re.Match[str]) -> str:
    if not found["number"]:
        return "degrees" if "zero" in found[0].lower() else "degC"
    said = (found["before"] or "") + found["number"] + found.string[found.end("number") : found.end()]
    if found["unit"] == "度" and not found["before"]:
        return "degC"
    return (
        (unit_named(said) or ("inch" if found["unit"].lower() == "in" else "degrees"))
        if found["unit"]
        else ""
    )


def _ranks(scan: Scan) -> None:
    top = rf"\btop[- ](\d\d?)\b(?! ?{_MEASURE})|(?<![\d.-])\b(\d\d?)(?= {_SUPERLATIVE})|(?<=est )(\d\d?)(?= (?:years|months|summers|winters))|(?:排名)?前(\d\d?)(?![\d个天年]|个月)[名位]?|(?:(?<=最.的)|(?<=最..的))前?(\d\d?)(?:个|(?=[年天]))"
    for found in scan.take_all(top):
        scan.add("ranks", (1, max(int(next(filter(None, found.groups()))), 1)), found.span())
    nth = rf"\b(?:({'|'.join(_ORDINALS)})|(\d\d?)(?:nd|rd|th))[- ](?={_SUPERLATIVE})"
    for found in scan.take_all(nth):
        rank = max(int(found[2]), 1) if found[2] else _ORDINALS.index(found[1].lower()) + 2
        scan.add("ranks", (rank, rank), found.span())
    for found in scan.take_all(r"第([2-9]|[1-9]\d)(?=[热冷暖湿干多少高低大小长])"):
        scan.add("ranks", (int(found[1]),) * 2, found.span())
        scan.rest = (
            f"{scan.rest[: found.end() - 1]}最{scan.rest[found.end() :]}"  # 第二热 is the second 最热.
        )


def _day_counts(scan: Scan) -> None:
    if scan.has(_MOST_OF_A_QUANTITY):  # "The most rain over 3 days" is within them, not beyond them.
        scan.take(r"\bover(?= (any |an? )?\d+[- ](consecutive |straight )?days?)")
    days = rf"(?= (?!{_MEASURE}|in |on |for )(?:[a-z-]+ ){{0,2}}(?:days?|nights?)\b|天|个(?!月|年))"
    patterns = (
        rf"(?P<bound>{_BOUND}) ?(?P<number>\d{{1,3}}|one|一){days}",
        rf"(?<![\d.])(?P<number>\d{{1,3}}|one) (?P<after>{_AFTER}){days}",
        rf"(?<![\d.])(?P<number>\d{{1,3}})(?: days |天)(?P<after>{_AFTER})",
    )
    for pattern in patterns:
        for found in scan.take_all(pattern):
            number = int(found["number"]) if found["number"].isdigit() else 1
            scan.add("day count", (_comparison(found), number), found.span())


def take_amounts(scan: Scan) -> None:
    for found in scan.take_all(_RETURNS):
        scan.add("return period", float(next(filter(None, found.groups()))), found.span())
    for found in scan.take_all(r"once[- ](in[- ])?a[- ]century"):
        scan.add("return period", 100.0, found.span())
    for found in scan.take_all(_SHARES):
        share = float(next(filter(None, found.groups())))
        scan.add("percentile", share * 100 if share < 1 else share, found.span())
    for found in scan.take_all(r"\bmedian\b|中位[数值]"):
        scan.add("percentile", 50.0, found.span())
    _ranks(scan)
    _day_counts(scan)
    between = rf"(?:between |介于|在)?{_NO_YEAR}(?<![\d.])(?P<low>{NUMBER}) ?{_MEASURE}? ?(?:and|to|[到至和~]) ?(?={NUMBER} ?{_MEASURE}){_AMOUNT}"
    for found in scan.take_all(between):
        for comparison, number in ((">=", found["low"]), ("<=", found["number"])):
            scan.add("limit", Limit(comparison, float(number), _units(found)), found.span())
    patterns = (
        rf"(?P<bound>{_BOUND}) ?{_AMOUNT}(?: ?(?P<after>{_AFTER}))?",
        rf"{_AMOUNT} ?(?P<after>{_AFTER})",
        rf"(?={NUMBER}[- ]?{_MEASURE}){_AMOUNT}",
    )
    for pattern in patterns:
        for found in scan.take_all(pattern):
            limit = Limit(_comparison(found), float(found["number"] or 0), _units(found))
            scan.add("limit", limit, found.span())
    # In "2 inches of rain or more", the bound comes late.
    bare = [token for token in scan.peek("limit") if not token.value.comparison]
    if bare and (late := scan.take(rf"(?P<after>{_AFTER})")):
        bare[0].value = bare[0].value._replace(comparison=_comparison(late))


def take_lengths(scan: Scan) -> None:
    """After the times, whose days look alike."""
    for found in scan.take_all(
        r"(?<![\d.])([2-9]|[1-9]\d\d?)(?:[- ]days?\b|[天日]|(?= (?:consecutive|straight) days))"
    ):
        scan.add("length", int(found[1]), found.span())
    for found in scan.take_all(r"\b(48|72)[- ]?h(?:ours?|r)?\b|(48|72)小时"):
        scan.add("length", int(found[1] or found[2]) // 24, found.span())
