"""Every number and every claim about the data must be a field of the call."""

# ruff: noqa: E501  # Patterns and outlines stay on one line each.

import re
from collections.abc import Iterator
from typing import Any

from agentrun.analyst.language.wording import Json, Piece, leaves

_NUMBER = re.compile(r"(?:(?<![\d%年])[-+−])?\d+(?:,\d{3})*(?:\.\d+)?")
_SPELLED = (
    r"\b(two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|"
    r"thousand|million|dozen|twice|doubl\w+|tripl\w+|half|halved|a third|a quarter|one (degree|percent|inch))\b|翻[一了]?[番倍]|一半|百分之|"
    r"(?<![每\d])[零一二两三四五六七八九十百千半]+(倍|成|度|摄氏度|毫米|个百分点)|(?<![每哪这])[二两三四五六七八九十百千]+[年天个]"
)
_NEVER = (
    r"drought|flood|heat ?wave|typhoon|hurricane|wildfire|disaster|catastroph|danger|\brisk|accelerat|speeding up|caused by|because of|"
    r"due to|driven by|global warming|climate change|greenhouse|el ni[nñ]o|certainly|definitely|guarantee|inevitab|"
    r"干旱|洪[水涝]|热浪|台风|灾|风险|危险|加速|加快|由于|导致|全球变暖|温室|厄尔尼诺|必然|肯定|一定会"
)
_RECORD = r"record[- ](high|low|break\w*|heat|warm\w*|rain\w*)|\b(a|new|on|the) record\b|unprecedented|all-time|\bever\b|新高|新低|[纪记]录|前所未有|史无前例|有史以来|历史最|空前"
_EXTREME = r"\b(hott|warm|wett|cold|dri|high|low|fast|strong)est\b|最[热暖冷湿干快强]|最[高低](?!气?温)"
_DENIED = r"(?:not|n't|no) (?:statistically |a )?significant|insignificant|non-?significant|不显著|没有显著|未达到?显著|无显著"
_UP = r"\b(ris(e|es|en|ing)|rose|increas\w+|warm(ing|ed|er)|hotter|wetter|upward)\b|上升|增[加多]|升[高温]|变[暖热湿]|偏[高多暖]"
_DOWN = r"\b(fall(s|en|ing)|fell|decreas\w+|declin\w+|drop\w*|cool(ing|ed|er)|colder|drier|downward)\b|下降|减少|降[低温]|变[冷干]|偏[低少冷]"
_NOT_A_FORECAST = r"not a (weather )?forecast|[非是]预报"
_UNITS = {
    "degC": r"° ?C|℃|摄氏",
    "degF": r"° ?F|℉|华氏",
    "mm": r"mm\b|毫米",
    "inch": r"inch|英寸",
    "hPa": "hPa|百帕",
    "m s-1": "m/s",
}
_NO_UNIT = r"year|percent|p_value|samples|models|count$|rank|agreeing|_values$|points|runs|outliers|period|stride|factor|days_with|\.(s|r|variance_s|z_\w+|shape|autocorrelation)$"


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.I | re.A))


def _fits(path: str, before: str, after: str, call: Json) -> bool:
    """Whether a field is of the kind that the words around the number make it."""
    if _has(r"^ ?(%|percent\b)", after):
        return "percent" in path
    if _has(r"\bp ?[=<] ?$", before):
        return "p_value" in path
    if _has(r"^[ -]?(complete )?years?\b|^个?(完整)?年", after):
        return _has("year|period|label", path)
    unit = next((name for name, pattern in _UNITS.items() if _has(rf"^ ?({pattern})", after)), None)
    if unit is None:
        return True
    if _has(r"^.{0,8}(per|a|each|/) ?decade", after) and "slope" not in path:
        return False
    result = call["result"]
    own = result["converted"]["units"] if ".converted." in path else result["units"]
    own = call["arguments"]["stated_units"] if "stated" in path else own
    own = "" if ".conditions." in path else own
    return str(own).startswith(unit) and not _has(_NO_UNIT, path)


def _numbers(text: str, call: Json) -> Iterator[tuple[re.Match[str], str]]:
    """Each number with the field that it rounds from, or with no field."""
    fields = leaves(call)
    numeric = {
        p: v
        for p, v in fields.items()
        if isinstance(v, int | float) and not isinstance(v, bool) and ".months." not in p
    }
    numeric |= {path: int(v) for path, v in fields.items() if path.endswith("label") and v.isdigit()}
    for name in sorted(
        (v for v in fields.values() if isinstance(v, str) and re.search(r"\d", v) and not v.isdigit()),
        key=len,
        reverse=True,
    ):
        text = re.sub(re.escape(name), "_" * len(name), text, flags=re.I)
    for found in _NUMBER.finditer(text):
        written = found[0].replace(",", "").replace("−", "-")
        value, slack = float(written), 0.5000001 * 10.0 ** -len(written.partition(".")[2])
        before, after = text[: found.start()], text[found.end() :]
        unsigned = written[0].isdigit() and _has(_DOWN, before[-40:] + after[:20])
        bound = _has(r"\bp ?< ?$", before)
        matches = (
            path
            for path, own in numeric.items()
            if (
                abs(own - value) <= slack
                or (unsigned and abs(own + value) <= slack)
                or (bound and own < value <= 0.05)
            )
            and _fits(path, before, after, call)
        )
        yield found, next(matches, "")


def _claims(text: str, call: Json) -> Iterator[str]:
    result: dict[str, Any] = call["result"]
    directions = {part.get("direction") for part in (result, *result.get("scenarios", ()))}
    record = result.get("record")
    opposite = _has(
        r"low|cold|dri|新低|最[低冷干]" if record == "high" else r"high|hot|warm|wet|新高|最[高热暖湿]", text
    )
    allowed = {
        _SPELLED: False,
        _NEVER: False,
        _RECORD: bool(record) and not opposite,
        _EXTREME: (bool(record) and not opposite) or call["arguments"]["focus"] not in (None, "spread"),
        _DENIED: result.get("significant") is False,
        _UP: "increasing" in directions,
        _DOWN: "decreasing" in directions,
    }
    for pattern, supported in allowed.items():
        if not supported and (found := re.search(pattern, text, re.I | re.A)):
            yield found[0]
    if _has("significant|显著", re.sub(_DENIED, "", text, flags=re.I)) and not result.get("significant"):
        yield "significant"


def objections(text: str, call: Json, *, whole_answer: bool = True) -> list[str]:
    if "computed" in call:  # The heading is the query in words, and claims nothing.
        text = re.sub(rf"^{re.escape(call['computed'])}|^[^：]*…[^：]*：", "", text)
    found = [f"the number {number[0]} is in no field" for number, path in _numbers(text, call) if not path]
    names = [call["arguments"]["place_name"], call["arguments"]["other_place_name"], *call["data"]["files"]]
    for name in filter(None, names):
        text = re.sub(re.escape(name), "_", text, flags=re.I)
    found += [f"no field supports “{words}”" for words in _claims(text, call)]
    if whole_answer and call["data"]["projection"] and not _has(_NOT_A_FORECAST, text):
        found.append("a projection must say that it is not a forecast")
    return found


def linked(text: str, call: Json) -> list[Piece]:
    pieces, done = [], 0
    for number, path in _numbers(text, call):
        pieces += [Piece(text=text[done : number.start()]), Piece(text=number[0], field=path)]
        done = number.end()
    return [*pieces, Piece(text=text[done:])]
