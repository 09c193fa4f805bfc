"""Years, base periods and seasons, in both languages."""

# ruff: noqa: E501  # Patterns and outlines stay on one line each.

import re
from typing import Any

from agentrun.analyst.language.scanning import Scan

YEAR = r"(?<![\d.])(1[6-9]\d\d|2[0-3]\d\d)(?![\d])"
_RANGE = (
    rf"{YEAR} ?年? ?(?:-+|–|—|~|to|and|through|until|till|到|至|/) ?(1[6-9]\d\d|2[0-3]\d\d|\d\d)(?!\d) ?年?"
)
_DECADE = r"(?:the )?\b(1[6-9]\d0|2[0-3]\d0|\d0)'?s\b|(?:(上|本|\d\d)个?世纪)?(\d{4}|\d0)年代"
_AGAINST = r"(?:relative to|compared? (?:to|with)|against|versus|vs\.?|than(?: in| during)?|base(?:line| period)?(?: of| is)?|相对于?|相比于?|相较于?|较|比|与|和|跟|以|基准期?[为是]?) ?(?:the |a )?"
_COMPARING = r"\bcompare\b|comparison|differ|比较|对比|相差|差别|差异"
MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_MONTH = r"\b(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:(?<!^)May)|(?<=in )may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
SEASONS = {
    (12, 1, 2): r"\bwinters?(time)?\b|\bdjf\b|冬[季天]?",
    (3, 4, 5): r"\bsprings?(time)?\b|\bmam\b|春[季天]?",
    (6, 7, 8): r"\bsummers?(time)?\b|\bjja\b|夏[季天]?",
    (
        9,
        10,
        11,
    ): r"\bautumns?\b|(?<=in )fall\b|(?<=the )fall\b|\bfall(?= (temp|rain|prec))|\bfalls(?= get)|\bson\b|秋[季天]?",
    tuple(range(1, 13)): r"(whole|all|full|entire) year\b|year[- ]round|全年",
}
Span = tuple[int, int]


def _span(scan: Scan, before: str = "", after: str = "") -> Span | None:
    if found := scan.take(before + _RANGE + after):
        start, end = int(found[1]), int(found[2])
        end = end if end > 99 else start + (end - start) % 100
        return (min(start, end), max(start, end))
    if found := scan.take(rf"{before}(?:{_DECADE}){after}"):
        start = int(found[1] or found[3])
        century = 2000 if found[2] in ("本", "21") or (not found[2] and start < 30) else 1900
        start += century if start < 100 else 0
        return (start, start + 9)
    return None


def months(scan: Scan) -> dict[str, Any]:
    short = [name[:3].lower() for name in MONTHS]
    if found := scan.take(rf"{_MONTH}(?: ?(?:-|–|to|through|and) ?{_MONTH})?"):
        first, last = (short.index(name[:3].lower()) + 1 for name in (found[1], found[2] or found[1]))
    elif found := scan.take(r"(?<!\d)(?:(1[0-2]|[1-9])月?[-–~到至](?:次年)?)?(1[0-2]|[1-9])月份?"):
        first, last = int(found[1] or found[2]), int(found[2])
    else:
        return next(
            ({"months": key, "season": len(key) == 3} for key, p in SEASONS.items() if scan.take(p)), {}
        )
    return {
        "months": tuple((first - 1 + n) % 12 + 1 for n in range((last - first) % 12 + 1)),
        "season": False,
    }


def base(scan: Scan) -> dict[str, Any]:
    span = _span(scan, after=r" ?(?:base ?line|base period|normals?|climatology|为基准|基准|气候态)")
    span = span or _span(scan, _AGAINST)
    if not span and scan.take(r"pre-?industrial|工业化前"):
        span = (1850, 1900)
    return {"base_start_year": span[0], "base_end_year": span[1]} if span else {}


def two_periods(scan: Scan) -> dict[str, Any]:
    """Of two periods in a question that compares them, the earlier is the base, whatever their order."""
    if not scan.has(_COMPARING) or len(re.findall(f"{_RANGE}|{_DECADE}", scan.rest, re.I | re.A)) != 2:
        return {}
    if scan.has(r"base|normal|climatology|relative to|\bthan\b|compared (to|with)|基准|气候态|相对"):
        return {}
    early, late = sorted(filter(None, (_span(scan), _span(scan))))
    return {
        "base_start_year": early[0],
        "base_end_year": early[1],
        "start_year": late[0],
        "end_year": late[1],
        "last_years": None,
        "target_year": None,
    }


def period(scan: Scan, this_year: int) -> dict[str, Any]:
    """`last_years` and `target_year` are settled later, against the data."""

    def years(start: int | None, end: int | None, **more: Any) -> dict[str, Any]:
        return {"start_year": start, "end_year": end, "last_years": None, "target_year": None, **more}

    def length(found: re.Match[str]) -> int:
        unit = found[2].lower()
        return int(found[1] or 1) * (
            10 if "dec" in unit else 50 if "half" in unit or "半" in unit else 100 if "cent" in unit else 1
        )

    count = r" ?(\d{1,3})?[- ]?(years|(?<=\d )year|(?<=\d)年|(?<=\d )年|decades?|half[- ]century|半个?世纪|century)"
    if found := scan.take(rf"(?:next|coming|\bin(?= \d+ years)|未来|今后|接下来)的?{count}") or scan.take(
        r"(?<!\d)(\d{1,3})(年)[以之]?后"
    ):
        return years(this_year, this_year + max(length(found), 1) - 1)
    if scan.take(r"(?:the last|20th|twentieth) century(?<!the last century)|(?:上个?|20)世纪(?!\d)"):
        return years(1901, 2000)
    if found := scan.take(rf"(?:last|past|recent|previous|latest|最近|过去|近|这)的?{count}"):
        return years(None, None, last_years=max(length(found), 1))
    if scan.take(
        r"end[- ]of[- ](?:the |this )?(?:21st )?century|late[- ](?:this |21st )?century|(?:本|21)?世纪末"
    ):
        return years(2081, 2100)
    if scan.take(r"mid(?:dle of (?:the|this))?[- ]century|(?:本|21)?世纪中[叶期]?"):
        return years(2041, 2060)
    if found := scan.take(
        rf"(?:since|from|after|自从?|从)(?: the)? ?{YEAR}s?(?! ?年? ?(?:-|–|—|~|to \d|through|until|till|[到至] ?\d|\d))"
    ) or scan.take(rf"{YEAR} ?年?代? ?(?:以来|以后|之后|至今|起|onwards?)"):
        return years(int(found[1]) + found[0].lower().startswith("after"), None)
    if span := _span(scan):
        return years(*span)
    if found := scan.take(rf"(?:before|until|up to|through|截至) ?{YEAR}") or scan.take(
        rf"{YEAR} ?年 ?[以之]?前"
    ):
        return years(None, int(found[1]) - bool(re.search("before|前", found[0], re.I)))
    if found := scan.take(YEAR):
        return years(None, None, target_year=int(found[1]))
    if scan.take(r"this century|21st century|(?:本|21)世纪"):
        return years(2001, 2100)
    if scan.take(r"(?:latest|most recent|last complete|final) year|最[近新后](?:的)?1年"):
        return years(None, None, last_years=1)
    for offset, words in ((-1, r"last year|去年"), (0, r"this year|今年"), (1, r"next year|明年")):
        if scan.take(words):
            return years(None, None, target_year=this_year + offset)
    whole = (
        r"(?:whole|entire|full|all(?: the)?) (?:period|record|years|time)|全部年份|所有年份|整个时段|全时段"
    )
    return years(None, None) if scan.take(whole) else {}
