"""A question from which each rule takes the words it understands. What remains was not understood."""

import re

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


def in_digits(text: str) -> str:
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text).replace("−", "-").replace("’", "'")
    text = re.sub(rf"\b({'|'.join(_TENS)})(?:[- ]({'|'.join(list(_SMALL)[:9])}))?\b", _tens, text, flags=re.I)
    small = rf"\b({'|'.join(_SMALL)})\b(?=[- ](?:year|decade|inch|degree|hundred|thousand|mm|in\b))"
    text = re.sub(small, lambda found: str(_SMALL[found[1].lower()]), text, flags=re.I)
    text = re.sub(r"\b(?:(\d) )?(hundred|thousand)\b", _scaled, text, flags=re.I)
    text = re.sub("零下|minus ", "-", text)
    return re.sub(
        "(?<![哪这那每同0-9])(?!百分位)[零〇一二两三四五六七八九十百千]+(?=年|月|度|毫米|摄氏|英寸|世纪|[到至].{1,2}月|百?分位)",
        _chinese_number,
        text,
    )


def _tens(found: re.Match[str]) -> str:
    return str(_TENS[found[1].lower()] + _SMALL.get((found[2] or "").lower(), 0))


def _scaled(found: re.Match[str]) -> str:
    return str(int(found[1] or 1) * (100 if found[2].lower() == "hundred" else 1000))


class Scan:
    def __init__(self, text: str) -> None:
        self.whole = self.rest = " ".join(folded(text).split())

    def take(self, pattern: str) -> re.Match[str] | None:
        # ASCII, so that \b also falls between a Latin word and a Chinese one.
        found = re.search(pattern, self.rest, re.I | re.A)
        if found:
            self.rest = f"{self.rest[: found.start()]} ¦ {self.rest[found.end() :]}"
        return found

    def take_name(self, name: str) -> bool:
        spelled = re.escape(folded(name))
        return bool(self.take(spelled if is_chinese(name) else rf"(?<![a-z\d]){spelled}(?![a-z\d])('s)?"))

    def has(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.whole, re.I | re.A))
