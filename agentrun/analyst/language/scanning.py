"""A question from which each rule takes the words it understands, as tokens. What remains was not understood."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from agentrun.analyst.data.places import folded

_WORDS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_SMALL = {word: n for n, word in enumerate(f"{_WORDS} seventeen eighteen nineteen".split(), 1)}
_TENS = {
    w: 10 * n
    for n, w in enumerate(["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], 2)
}
_DIGITS = {character: n for n, character in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
_SCALES = {"十": 10, "百": 100, "千": 1000}
NUMBER = r"-?\d+(?:\.\d+)?"


def is_chinese(text: str) -> bool:
    return bool(re.search(r"[一-鿿]", text))


def _chinese_number(found: re.Match[str]) -> str:
    if not set(found[0]) & set(_SCALES):
        return "".join(str(_DIGITS[character]) for character in found[0])
    total = digit = 0
    for character in found[0]:
        if character in _SCALES:
            total, digit = total + (digit or 1) * _SCALES[character], 0
        else:
            digit = _DIGITS[character]
    return str(total + digit)


_NUMERAL = "[零〇一二两三四五六七八九十百千]+"
_COUNTED = "年|月|度|°|毫米|厘米|摄氏|华氏|英寸|世纪|季度|[天日号名米]|个|[到至、和].{1,2}月|百?分位"
TAKEN = "¦"


def in_digits(text: str) -> str:
    """The "one" of "which one" and of 哪一天 counts nothing, and stays a word."""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text).replace("−", "-").replace("’", "'")
    text = re.sub(rf"\b({'|'.join(_TENS)})(?:[- ]({'|'.join(list(_SMALL)[:9])}))?\b", _tens, text, flags=re.I)
    measured = r"[- ](?:decade|inch|degree|hundred|thousand|mill|cent|[cm]m|in\b)"
    small = rf"\b({'|'.join(_SMALL)})\b(?:(?<!one)|(?={measured}))"
    text = re.sub(small, lambda found: str(_SMALL[found[1].lower()]), text, flags=re.I)
    text = re.sub(r"\b(?:(\d) |a )?(hundred|thousand)\b", _scaled, text, flags=re.I)
    text = re.sub(r"\b(?:half an|a half)[- ]inch", "0.5 inch", text, flags=re.I)
    text = re.sub(r"\ban inch", "1 inch", text, flags=re.I)
    text = re.sub(r"(?<![\d.])\.(?=\d+ ?(?:in|mm))", "0.", text)
    text = re.sub(rf"(?:零下|minus |negative ) ?(?=\d|{_NUMERAL})", "-", text)
    text = re.sub(rf"(?<=[第前]){_NUMERAL}(?<!前一)", _chinese_number, text)
    counted = rf"(?<![哪这那每同0-9])(?!百分位|一[年天个]|(?<!月)一日){_NUMERAL}(?={_COUNTED})"
    text = re.sub(counted, _chinese_number, text)
    return re.sub(r"(?<=[一-鿿]) (?=[\d一-鿿-])|(?<=\d) (?=[一-鿿])", "", text)


def _tens(found: re.Match[str]) -> str:
    return str(_TENS[found[1].lower()] + _SMALL.get((found[2] or "").lower(), 0))


def _scaled(found: re.Match[str]) -> str:
    return str(int(found[1] or 1) * (100 if found[2].lower() == "hundred" else 1000))


@dataclass(eq=False)
class Token:
    kind: str
    value: Any
    start: int
    end: int
    text: str
    used: bool = False
    """Whether the query has a place for it."""


class Scan:
    def __init__(self, text: str) -> None:
        self.whole = self.rest = in_digits(" ".join(folded(text).split()))
        self.tokens: list[Token] = []

    def take(self, pattern: str) -> re.Match[str] | None:
        # ASCII, so that \b also falls between a Latin word and a Chinese one.
        found = re.search(pattern, self.rest, re.I | re.A)
        if found:
            self.blank(*found.span())
        return found

    def take_all(self, pattern: str) -> Iterator[re.Match[str]]:
        for found in re.finditer(pattern, self.rest, re.I | re.A):
            self.blank(*found.span())
            yield found

    def blank(self, start: int, end: int) -> None:
        """Every other word keeps its position."""
        self.rest = self.rest[:start] + TAKEN * (end - start) + self.rest[end:]

    def add(self, kind: str, value: Any, span: tuple[int, int]) -> None:
        self.tokens.append(Token(kind, value, *span, self.whole[span[0] : span[1]].strip()))
        self.tokens.sort(key=lambda token: token.start)

    def take_name(self, name: str) -> re.Match[str] | None:
        spelled = re.escape(in_digits(folded(name)))
        if name.isdigit() and len(name) < 5:  # Alone, it would pass for a year or an amount.
            return self.take(rf"(?:station |站号?){spelled}(?!\d)|(?<!\d){spelled}号?站")
        spelled = spelled if is_chinese(name) else rf"(?<![a-z\d]){spelled}(?![a-z\d])('s)?"
        return self.take(rf"(?:station |站号?)?{spelled}(?: station\b|号?(?:气象)?站)?")

    def has(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.whole, re.I | re.A))

    def peek(self, *kinds: str) -> list[Token]:
        return [token for token in self.tokens if token.kind in kinds]

    def use(self, *kinds: str) -> list[Token]:
        found = self.peek(*kinds)
        for token in found:
            token.used = True
        return found
