"""Dates, months, seasons and years, in both languages: single mentions, then ranges, then the periods compared."""

# ruff: noqa: E501  # Patterns and outlines stay on one line each.

import calendar
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from agentrun.analyst.language.scanning import Scan

YEAR = r"(?<![\d.])(1[6-9]\d\d|2[0-3]\d\d)(?![\d])"
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MONTH = r"(?:(?:the )?months? of )?\b(jan(?:uary|uaries)?|feb(?:ruary|ruaries)?|mar(?:ch|ches)?|apr(?:il)?|may(?! (?:i|we|be|have)\b)|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?:'?s)?\b\.?"
_DAY = r"(?<![\d.])([0-3]?\d)(?:st|nd|rd|th)?(?![\d°]|\.\d|[- ]?(?:days?|years?)\b)"
_TO = r"-+|–|—|~|to|through|thru|until|till|到|至"
_BEFORE_FALL = "in the than or and is was during average each which first last vs with of for typical".split()  # noqa: SIM905
_FALL = (
    "(?:"
    + "|".join(rf"(?<=\b{word} )" for word in _BEFORE_FALL)
    + r"|(?<=est )|(?<=\d{4} )|^)falls?\b(?! (?:below|under|to)\b)"
    r"|(?<!rain )\bfall(?= (?:temp|rain|prec|of|season|month|frost|freeze|\d{4}))|\bfalls(?= get)"
)
SEASONS = {
    (12, 1, 2): r"\bwinters?(?:time)?\b|\bdjf\b|冬[季天]?",
    (3, 4, 5): r"\bsprings?(?:time)?\b|\bmam\b|春[季天]?(?!节)",
    (6, 7, 8): r"\bsummers?(?:time)?\b|\bjja\b|夏[季天]?",
    (9, 10, 11): rf"\bautumns?\b|{_FALL}|\bson\b|(?<!中)秋[季天]?",
}
_HOLIDAYS = {
    101: r"new year'?s day|元旦节?",
    214: r"valentine'?s day|情人节",
    501: r"劳动节",
    704: r"independence day|(?:the )?fourth of july|july (?:the )?fourth",
    1001: r"国庆节",
    1031: r"halloween",
    1224: r"christmas eve|平安夜",
    1225: r"christmas(?: day)?|圣诞节?",
    1231: r"new year'?s eve",
}
_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_COUNT = r" ?(\d{1,3})?[- ]?(years|(?<=\d )year|(?<=\d)年|decades?|half[- ]century|半个?世纪|century)(?: of (?:the )?(?:data|record)s?)?"
_BESIDE = r"(?:'s)?[ ,的]*(?:(?:of|in|during|for) )?(?:the )?(?:years? )?"
_AGAINST = r"(?:relative to|compared? (?:to|with)|against|versus|vs\.?|than(?: in| during)?|base(?:line| period)?(?: of| is)?|相对于?|相比于?|相较于?|较|比|与|跟|以|基准期?[为是]?) ?(?:the |a )?$"
_BASE = r" ?(?:base ?line|base period|normals?|climatology|为基准|基准|气候态|常年)"
COMPARING = r"\b(?:than|versus|vs|or|compar\w+|differ\w*)\b|[比较]|还是|相差|差[别异多]|哪[个一]?[个年月]?更|哪个.{0,5}(?<!最)[多少高低热冷]$|分别|respectively"
COMBINED = r"combined|altogether|in all|[总一]共|合计"
Span = tuple[int | None, int | None]


@dataclass(frozen=True)
class When:
    years: Span | None = None
    last_years: int | None = None
    months: tuple[int, ...] | None = None
    season: bool = False
    days: tuple[int, int] | None = None
    dates: tuple[int, int] | None = None
    shift: int = 0
    """In years from the other period named, as in "the year before"."""
    start: int = 0
    end: int = 0

    @property
    def dated(self) -> bool:
        return bool(self.years or self.last_years or self.dates or self.shift)

    @property
    def partial(self) -> bool:
        return bool(self.months or self.days or self.dates)

    @property
    def year(self) -> int | None:
        return self.years[0] if self.years and self.years[0] == self.years[1] else None

    def completed_by(self, other: "When") -> "When":
        found = self if self.dated else replace(self, years=other.years, last_years=other.last_years)
        return (
            found
            if self.partial
            else replace(found, months=other.months, season=other.season, days=other.days)
        )

    def slots(self) -> dict[str, Any]:
        """As fields of a query. Naming the years, or a part of the year, clears what was said of it before."""
        found: dict[str, Any] = {}
        first, last = self.years or (None, None)
        part = self.days or self.months
        if part and part[0] > part[-1] and first and last == first + 1:  # The winter of 2009/10.
            first = last
        if self.dated:
            single = first is not None and first == last
            found |= {"start_year": None if single else first, "end_year": None if single else last}
            found |= {
                "target_year": first if single else None,
                "last_years": self.last_years,
                "dates": self.dates,
            }
        if self.partial:
            found |= {"months": self.months or _run(1, 12), "season": self.season, "days": self.days}
        return found


def _run(first: int, last: int) -> tuple[int, ...]:
    return tuple((first - 1 + n) % 12 + 1 for n in range((last - first) % 12 + 1))


def _month(name: str) -> int:
    return int(name) if name.isdigit() else [own[:3].lower() for own in MONTHS].index(name[:3].lower()) + 1


def _days(month: str, first: Any, last: Any = None, year: Any = None) -> When | None:
    number, first, last = _month(month), int(first), int(last or first)
    if not (1 <= number <= 12 and 1 <= first <= last <= calendar.monthrange(int(year or 2000), number)[1]):
        return None
    return When(years=year and (int(year), int(year)), days=(number * 100 + first, number * 100 + last))


def _part_of_month(month: str, first: int, last: int) -> When | None:
    length = calendar.monthrange(2000, min(_month(month), 12) or 1)[1]
    return _days(month, first if first > 0 else length + first + 1, min(last, length))


def _slashed(found: re.Match[str]) -> When | None:
    """04/07/2010 could be two dates, so it is not understood."""
    first, second = int(found[1]), int(found[2])
    if max(first, second) <= 12 and first != second:
        return None
    return _days(str(min(first, second)), max(first, second), year=found[3])


def _decade(found: re.Match[str]) -> When:
    start = int(found[1] or found[3])
    if start < 100:
        start += 2000 if found[2] in ("本", "21") or (not found[2] and start < 30) else 1900
    return When(years=(start, start + 9))


def _length(found: re.Match[str]) -> int:
    unit = found[2].lower()
    scale = 10 if "dec" in unit else 50 if "half" in unit or "半" in unit else 100 if "cent" in unit else 1
    return max(int(found[1] or 1) * scale, 1)


def _short_range(found: re.Match[str]) -> When:
    return When(years=(int(found[1]), int(found[1]) + (int(found[2]) - int(found[1])) % 100))


def _quarter(found: re.Match[str]) -> When:
    word = next(filter(None, found.groups())).lower()
    number = int(word) if word.isdigit() else _ORDINALS.get(word, 4)
    return When(months=_run(number * 3 - 2, number * 3))


def _rules(this_year: int) -> Iterator[tuple[str, When | Callable[[re.Match[str]], When | None]]]:
    """The first match wins. A rule that gives None leaves its words to be asked about."""
    yield rf"{YEAR}([-/.])(\d\d?)\2(\d\d?)(?!\d)", lambda m: _days(m[3], m[4], year=m[1])
    yield rf"(?<!\d)(\d\d?)[-/.](\d\d?)[-/.]{YEAR}", _slashed
    yield from ((pattern, When(days=(day, day))) for day, pattern in _HOLIDAYS.items())
    yield rf"(?<!\d)(\d\d?)月(\d\d?)[日号]?(?:{_TO})(\d\d?)[日号]", lambda m: _days(m[1], m[2], m[3])
    yield r"(?<!\d)(\d\d?)月(\d\d?)[日号]", lambda m: _days(m[1], m[2])
    yield (
        r"(?<!\d)(\d\d?)月份?([上中下])旬",
        lambda m: _part_of_month(m[1], *{"上": (1, 10), "中": (11, 20), "下": (21, 31)}[m[2]]),
    )
    yield (
        rf"first (?:week|(\d\d?) days) (?:of|in) {_MONTH}",
        lambda m: _part_of_month(m[2], 1, int(m[1] or 7)),
    )
    yield (
        rf"last (?:week|(\d\d?) days) (?:of|in) {_MONTH}",
        lambda m: _part_of_month(m[2], -int(m[1] or 7), 31),
    )
    yield (
        rf"(first|second) half of {_MONTH}",
        lambda m: _part_of_month(m[2], *((1, 15) if m[1].lower() == "first" else (16, 31))),
    )
    yield rf"{_DAY} ?(?:{_TO}|and) ?{_DAY} (?:of )?{_MONTH}", lambda m: _days(m[3], m[1], m[2])
    yield rf"{_MONTH} (?:the )?{_DAY}(?: ?(?:{_TO}) ?{_DAY}(?! {_MONTH}))?", lambda m: _days(m[1], m[2], m[3])
    yield rf"{_DAY} (?:of )?{_MONTH}", lambda m: _days(m[2], m[1])
    yield (
        r"(?:first|1st) (?:half(?: of the year|[- ]year)?|6 months)|\bh1\b|上半年|前半年",
        When(months=_run(1, 6)),
    )
    yield (
        r"(?:second|2nd|last|latter) (?:half(?: of the year|[- ]year)?(?![- ]century)|6 months(?= of))|\bh2\b|下半年|后半年",
        When(months=_run(7, 12)),
    )
    yield (
        r"(?:last|final) ([2-9]) months(?= of)|最?后([2-9])个月",
        lambda m: When(months=_run(13 - int(m[1] or m[2]), 12)),
    )
    yield r"入秋[以之]?[后来]", When(months=_run(9, 12))
    yield r"first ([2-9]) months|前([2-9])个月", lambda m: When(months=_run(1, int(m[1] or m[2])))
    yield rf"({'|'.join(_ORDINALS)}|last|final) quarter|\bq([1-4])\b|第?([1-4])个?季度", _quarter
    yield (
        rf"(?<!\d)(1[0-2]|[1-9])(?:{_TO}|、|和)(?:次年)?(1[0-2]|[1-9])月份?",
        lambda m: (
            When(months=_run(int(m[1]), int(m[2])))
            if m[0][len(m[1])] not in "、和" or int(m[2]) == int(m[1]) + 1
            else None
        ),
    )
    yield r"(?:次年|翌年)?(?<!\d)(1[0-2]|0?[1-9])月份?", lambda m: When(months=(int(m[1]),))
    yield _MONTH, lambda m: When(months=(_month(m[1]),))
    for key, pattern in SEASONS.items():
        yield rf"(?:meteorological )?(?:{pattern})(?: season| months)?", When(months=key, season=True)
    ahead = rf"(?:next|coming|\bin(?= \d+ years)|未来|今后|接下来)的?{_COUNT}"
    for pattern in (ahead, r"(?<!\d)(\d{1,3})(年)[以之]?后"):
        yield pattern, lambda m: When(years=(this_year, this_year + _length(m) - 1))
    yield (
        r"(?:the )?\b(1[6-9]\d0|2[0-3]\d0|\d0)'?s\b(?: decade)?|(?:(上|本|\d\d)个?世纪)?(\d{4}|\d0)年代",
        _decade,
    )
    yield r"\b(?:the )?nineties", When(years=(1990, 1999))
    yield r"\b(?:the )?eighties", When(years=(1980, 1989))
    yield r"\b(?:the )?seventies", When(years=(1970, 1979))
    yield r"(?:20th|twentieth) century|(?:上个?|20)世纪", When(years=(1901, 2000))
    yield (
        rf"(?:last|past|(?:most )?recent|previous|latest|最近|过去|近|(?<!\d年)这|最后)的?{_COUNT}",
        lambda m: When(last_years=_length(m)),
    )
    yield (
        r"end[- ]of[- ](?:the |this )?(?:21st )?century|late[- ](?:this |21st )?century|(?:本|21)?世纪末",
        When(years=(2081, 2100)),
    )
    yield r"mid(?:dle of (?:the|this))?[- ]century|(?:本|21)?世纪中[叶期]?", When(years=(2041, 2060))
    yield r"this century|21st century|(?:本|21)世纪(?:以来)?", When(years=(2001, 2100))
    yield (
        rf"{YEAR}-(0[1-9]|1[0-2])(?![\d年])",
        lambda m: (
            None
            if 0 < int(m[2]) - int(m[1]) % 100 < 13
            else When(years=(int(m[1]),) * 2, months=(int(m[2]),))
        ),
    )
    yield rf"{YEAR}/{YEAR}年?度?", lambda m: When(years=(int(m[1]), int(m[2])))
    yield rf"{YEAR}[-–/](\d\d)(?!\d)年?", _short_range
    yield (
        rf"(?:(?:the )?(?:calendar )?year (?:of )?)?{YEAR}(?:年度?(?:全年|一整?年)?)?",
        lambda m: When(years=(int(m[1]),) * 2),
    )
    yield (
        r"(?:latest|most recent|last (?:complete|full)|final) year\b(?! (?:with|that|when|in which|to|it|we|above|below|over))|最[近新后]的?一年|过去一年",
        When(last_years=1),
    )
    yield r"(?:previous|prior|preceding) year|year (?:before|earlier)|[前上]一?年(?:同期)?", When(shift=-1)
    yield r"following year|year after|[后下]一年|次年", When(shift=1)
    for offset, words in ((-1, r"(?<!the )last year|去年"), (0, r"this year|今年"), (1, r"next year|明年")):
        yield words, When(years=(this_year + offset,) * 2)


def _mentions(scan: Scan, this_year: int) -> list[When]:
    found, refused = [], []
    for pattern, rule in _rules(this_year):
        for match in scan.take_all(pattern):
            if when := rule if isinstance(rule, When) else rule(match):
                found.append(replace(when, start=match.start(), end=match.end()))
            elif not re.fullmatch(r"\d{4}-\d\d", match[0]):
                refused.append(match.span())
            else:  # 2009-10 is two years.
                scan.rest = scan.rest[: match.start()] + match[0] + scan.rest[match.end() :]
    for span in refused:
        scan.add("unclear date", None, span)
    return sorted(found, key=lambda when: when.start)


def _edges(when: When) -> tuple[int, int]:
    months = when.months or (1, 12)
    return when.days or (months[0] * 100 + 1, months[-1] * 100 + 31)


def _beside(first: When, second: When, gap: str, before: str) -> When | None:
    """July and 2010 make July 2010."""
    apart = not (first.dated and second.dated) and not (first.partial and second.partial)
    return first.completed_by(second) if apart and re.fullmatch(_BESIDE, gap, re.I) else None


def _range(first: When, second: When, gap: str, before: str) -> When | None:
    between = re.fullmatch(r" (and|&) (the )?", gap, re.I) and re.search(
        r"between (the )?(years )?$", before, re.I
    )
    compared = (
        re.search(r"compar\w+ (\w+ ){0,4}$|differ\w* (\w+ ){0,4}$", before, re.I) and gap.strip().isalpha()
    )
    if compared or not (between or re.fullmatch(rf" ?({_TO}) ?(the )?", gap, re.I)):
        return None
    if first.years and second.years and not (first.partial and second.partial):
        ends = (*first.years, *second.years)
        return replace(first.completed_by(second), years=(min(filter(None, ends)), max(filter(None, ends))))
    if not (first.partial and second.partial):
        return None
    (start, _), (_, end) = _edges(first), _edges(second)
    crosses = start > end
    if first.year and second.year and second.year != first.year + crosses:
        return When(dates=(first.year * 10**4 + start, second.year * 10**4 + end))
    years = second.years or ((first.year + crosses,) * 2 if first.year else first.years)
    if first.days or second.days:
        return When(years=years, days=(start, end))
    return When(years=years, months=_run(start // 100, end // 100))


def _listed(first: When, second: When, gap: str, before: str) -> When | None:
    """June, July and August."""
    follows = first.months and second.months and second.months[0] == first.months[-1] % 12 + 1
    follows = follows and len({*(first.months or ()), *(second.months or ())}) < 12
    if (
        not follows
        or (first.dated and second.dated)
        or not re.fullmatch(r",? ?(and |&|和|、|及|与)? ?", gap, re.I)
    ):
        return None
    return replace(first.completed_by(second), months=(*first.months, *second.months), season=False)  # type: ignore[misc]


def _summed(first: When, second: When, gap: str, before: str) -> When | None:
    """2001 and 2002 combined."""
    follows = first.years and second.year and first.years[1] == second.year - 1 and not second.partial
    return replace(first, years=(first.years[0], second.year)) if follows and first.years else None


def _joined(scan: Scan, whens: list[When], join: Callable[[When, When, str, str], When | None]) -> list[When]:
    found = whens[:1]
    for when in whens[1:]:
        last = found[-1]
        if both := join(last, when, scan.whole[last.end : when.start], scan.whole[: last.start]):
            scan.blank(last.end, when.start)
            found[-1] = replace(both, start=last.start, end=when.end)
        else:
            found.append(when)
    return found


def _opened(scan: Scan, when: When) -> When:
    """Since, after, before and until."""
    before = re.search(
        r"(\bsince|\bafter|\bbefore|prior to|\buntil|\bup to|\bthrough|\bstarting(?: in| from)?|\bfrom(?= \d{4})|截至|截止到?) ?(?:the )?$|\b(from) $",
        scan.rest[: when.start],
        re.I | re.A,
    )
    after = re.match(
        r" ?(以来|[以之]?后|至今|起|开始|onwards?|on[ ?.!。]*$|(?:to|until) (?:now|today|date|(?:the )?present)|or later|[以之]?前(?!\d)|or earlier)",
        scan.rest[when.end :],
        re.I,
    )
    word = (after[1] if after else (before and before[1]) or "").lower()
    if not word or when.last_years or when.dates or when.shift:
        return when
    scan.blank(before.start() if before else when.start, when.end + (after.end() if after else 0))
    upto = bool(re.search(r"before|prior|^until$|up to|through|截|前|earlier", word))
    beyond = int(bool(re.search("after|before|prior|前", word)))
    if when.years and not (when.partial and when.year and not when.season):
        first, last = when.years[0] or 0, when.years[1] or 0
        years = (None, first - 1 if beyond else last) if upto else (last + 1 if beyond else first, None)
        return replace(when, years=years)
    first, last = _edges(when)
    edge = (first - 1 if beyond else last) if upto else (last + 1 if beyond else first)
    if when.year:
        dates = (0, when.year * 10**4 + edge) if upto else (when.year * 10**4 + edge, 99991231)
        return When(dates=dates, start=when.start, end=when.end)
    edge = edge - 69 if edge % 100 == 0 else edge + 69 if edge % 100 == 32 else edge
    return replace(when, months=None, season=False, days=(101, edge) if upto else (edge, 1231))


def periods(scan: Scan, this_year: int) -> list[When]:
    """One period, or those that the question sets side by side. Each takes from the others what it leaves unsaid."""
    whens = _joined(scan, _joined(scan, _mentions(scan, this_year), _beside), _range)
    if not scan.has(COMPARING):
        whens = _joined(scan, whens, _listed)
        whens = _joined(scan, whens, _summed) if scan.has(COMBINED) else whens
    whens = [_opened(scan, when) for when in whens]
    for when in whens:
        scan.add("time", when, (when.start, when.end))
    # "Summer (June to August)" says one thing twice, and the months are the more exact.
    if (
        len(parts := [when for when in whens if when.partial]) == 2
        and parts[0].season
        and not scan.has(COMPARING)
    ):
        bracketed = "(" in scan.whole[parts[0].end : parts[1].start]
        if bracketed or parts[0].months == parts[1].months:
            whens = [replace(w, months=None, season=False) if w is parts[0] else w for w in whens]
    dated, parts = [when for when in whens if when.dated], [when for when in whens if when.partial]
    sides = (
        [w for w in whens if (w.dated and len(dated) > 1) or (w.partial and len(parts) > 1)] or dated or parts
    )
    for others in (dated, parts):
        sides = [side.completed_by(others[0]) if others else side for side in sides]
    anchor = next((side.year for side in sides if side.year), None)
    if anchor is None and (shifted := next((side for side in sides if side.shift), None)):
        scan.add("unclear date", None, (shifted.start, shifted.end))
    return [replace(s, years=(anchor + s.shift,) * 2) if s.shift and anchor else s for s in sides]


def is_base(scan: Scan, when: When) -> bool:
    """Whether it is several years that another period is measured against."""
    several = bool(when.years and all(when.years) and not when.year)
    before, after = scan.whole[: when.start], scan.whole[when.end :]
    return several and bool(re.search(_AGAINST, before, re.I) or re.match(_BASE, after, re.I))


def _peek(scan: Scan, this_year: int = 2000) -> list[When]:
    return periods(Scan(scan.whole), this_year)


def months(scan: Scan) -> dict[str, Any]:
    """The first part of the year that is named."""
    return next(({"months": w.months, "season": w.season} for w in _peek(scan) if w.months), {})


def base(scan: Scan) -> dict[str, Any]:
    span = next((when.years for when in _peek(scan) if is_base(scan, when)), None)
    return {"base_start_year": span[0], "base_end_year": span[1]} if span else {}


def period(scan: Scan, this_year: int) -> dict[str, Any]:
    """The first years that are named and are no base."""
    whens = (When(w.years, w.last_years) for w in _peek(scan, this_year) if not is_base(scan, w))
    return {key: value for key, value in next(whens, When()).slots().items() if key != "dates"}


def two_periods(scan: Scan) -> dict[str, Any]:
    """Of two spans that are compared with neither named as the base, the earlier is the base."""
    spans = sorted(w.years for w in _peek(scan) if w.years and all(w.years) and not w.year)
    if (
        len(spans) != 2
        or not scan.has(COMPARING)
        or scan.has(r"\bthan\b|compared (to|with)|relative to|相对|基准|(?<![对相])比(?!较)")
    ):
        return {}
    later = period(Scan(f"{spans[1][0]}-{spans[1][1]}"), 0)
    return later | {"base_start_year": spans[0][0], "base_end_year": spans[0][1]}
