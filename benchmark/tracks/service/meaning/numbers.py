"""Numbers and chances, in figures or in words."""

import re

_ENGLISH = {
    **dict(
        zip(
            ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"),
            range(10),
            strict=True,
        )
    ),
    **{"ten": 10, "eleven": 11, "twelve": 12, "thirteen": 13, "fourteen": 14, "fifteen": 15, "twenty": 20},
    **{"thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90},
    "hundred": 100,
}
_DIGITS = "零一二三四五六七八九"
_WORD = "|".join(sorted(_ENGLISH, key=len, reverse=True))
NUMBER = rf"\d+(?:\.\d+)?|\b(?:{_WORD})(?:(?<=ty)[ -](?:{_WORD}))?\b|[{_DIGITS}两十百]+"
CHANCE = (
    r"(?P<bound>(?:less than|under|below|at most|more than|better than|over|above|at least) (?:an? )?"
    r"|[<>] ?|不[到足]|[低高小大]于|超过?)?(?:"
    rf"(?:(?P<lowest>\d+) ?%? ?(?:-|–|~|to|至|到) ?)?(?P<percent>{NUMBER}) ?(?:%|per ?cent\b)"
    rf"|(?P<part>{NUMBER})(?: chances?)?[ -](?:in|out of)[ -](?:a )?(?P<whole>{NUMBER})"
    rf"|百分之(?P<hundredths>{NUMBER})|(?P<parts>[{_DIGITS}十]+)分之(?P<share>[{_DIGITS}])"
    rf"|[{_DIGITS}]?(?P<tenths>[{_DIGITS}两\d])成(?P<rest>[{_DIGITS}半])?"
    r"|(?<![\d.])(?P<fraction>0\.\d+)(?![\d%]| ?(?:mm|in|毫))"
    r"|(?P<even>fifty-fifty|50[-/]50|even (?:odds|chance)|coin (?:flip|toss)|五五开|一半(?=[的左可概]))"
    r")(?P<beyond>以[上下]|多)?(?! (?:certain|sure|accurate)\b|的?(?:准确|确定))"
)


def number(text: str) -> float:
    """The value of a match of `NUMBER`."""
    if text[0].isdigit():
        return float(text)
    if text.isascii():
        return sum(_ENGLISH[word] for word in re.split("[ -]", text))
    if "百" in text:
        return 100
    tens, ten, units = text.replace("两", "二").rpartition("十")
    return (_DIGITS.find(tens[-1:] or "一") * 10 if ten else 0) + (_DIGITS.find(units[-1]) if units else 0)


def chance(match: re.Match[str]) -> tuple[float, float]:
    """The least and the most that a match of `CHANCE` can mean. "Over 60%" reaches 15 points up."""
    if part := match["part"] or match["share"]:
        value = number(part) / (number(match["whole"] or match["parts"]) or 1)
    elif match["tenths"]:
        value = number(match["tenths"]) / 10 + number((match["rest"] or "0").replace("半", "5")) / 100
    elif match["fraction"] or match["even"]:
        value = float(match["fraction"] or 0.5)
    else:
        value = number(match["percent"] or match["hundredths"]) / 100
    if match["lowest"]:
        return max(int(match["lowest"]) / 100, value - 0.2), value
    if bound := match["bound"] or match["beyond"]:
        below = re.match("less|under|below|at most|<|不|低|小|以下", bound)
        return (value - 0.15, value) if below else (value, value + 0.15)
    return value, value
