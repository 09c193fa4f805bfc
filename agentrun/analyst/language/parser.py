"""Reads one utterance into the slots that it fills. It knows nothing of earlier turns."""

# ruff: noqa: E501  # Patterns and outlines stay on one line each.

import re
from dataclasses import dataclass, field
from typing import Any

from agentrun.analyst.data.fields import scenario_named
from agentrun.analyst.data.places import Place, built_in, folded
from agentrun.analyst.data.selection import Data
from agentrun.analyst.language import times
from agentrun.analyst.language import vocabulary as words
from agentrun.analyst.language.scanning import NUMBER, Scan, in_digits
from benchmark.operators.series import RAIN

_UNIT = "|".join(f"(?:{pattern})" for pattern in words.UNITS.values())
_AMOUNT = rf"({NUMBER})(?![\d.]*(?:[- ]?(?:years?|decades?|s\b)|年|月)|\.?\d) ?({_UNIT}|degrees?|°|度)?"
_COUNTY = r"((?:[A-Za-z.']+ ){1,3})(?:county|parish)\b"


@dataclass
class Heard:
    scan: Scan
    slots: dict[str, Any] = field(default_factory=dict)
    variables: list[str] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    units: str = ""
    """Named without a number."""
    doubt: tuple[str, str, list[str]] | None = None
    """What to ask, the words in doubt, and the options."""


def find_place(name: str, data: Data) -> Place | None:
    if name.startswith("box "):
        try:
            west, south, east, north = map(float, name.split()[1:])
        except ValueError:
            return None
        if not (-90 <= south < north <= 90 and -180 <= west <= 360 and -180 <= east <= 360):
            return None
        west, east = (-180, 180) if east - west >= 360 else (x - 360 * (x > 180) for x in (west, east))
        return Place((name,), (west, south, east, north))
    if county := re.fullmatch(r"(.+) County, ([A-Z]{2})", name):
        from benchmark.geography.boundaries import find_counties

        return next((Place((name,), census=found.id) for found in find_counties(*county.groups())), None)
    key = folded(name).casefold()
    known = (p for p in (*data.regions, *built_in()) if key in (folded(n).casefold() for n in p.names))
    return next(known, Place((name,)) if name in data.stations else None)


def _box(scan: Scan) -> str | None:
    if found := scan.take(r"(?:box|bbox|范围|矩形)[ :(\[]*" + r"[ ,]+".join([f"({NUMBER})"] * 4)):
        return "box " + " ".join(found.groups())
    ends: list[list[str]] = []
    for plus, minus, chinese in (("n", "s", "([北南])纬"), ("e", "w", "([东西])经")):
        side, dash = rf" ?[°度]? ?([{plus}{minus}])", r" ?(?:-|–|~|to|到|至) ?"
        if found := scan.take(rf"(\d[\d.]*)(?:{side})?°?{dash}(\d[\d.]*){side}\b"):
            pairs = [(found[1], found[2] or found[4]), (found[3], found[4])]
        elif found := scan.take(rf"{chinese}(\d[\d.]*)[°度]?{dash}(\d[\d.]*)[°度]?"):
            pairs = [(found[2], found[1]), (found[3], found[1])]
        else:
            return "box" if ends else None
        signed = [f"-{n}" if hand.lower() in (minus, "南", "西") else n for n, hand in pairs]
        crosses = plus == "e" and [hand.lower() for _, hand in pairs] == ["e", "w"]
        ends.append(signed if crosses else sorted(signed, key=lambda n: float(re.match(NUMBER, n)[0])))  # type: ignore[index]
    return f"box {ends[1][0]} {ends[0][0]} {ends[1][1]} {ends[0][1]}"


def _county(heard: Heard) -> None:
    from benchmark.geography.boundaries import find_counties, find_state

    scan, before = heard.scan, re.search(_COUNTY, heard.scan.rest, re.I)
    parts = before[1].split() if before else []
    for name in (" ".join(parts[n:]) for n in range(len(parts))):
        if counties := find_counties(name):
            after = re.search(r"(?:county|parish),? (?:in )?(\w+)( \w+)?", scan.rest, re.I)
            tries = [after[1] + (after[2] or ""), after[1]] if after else []
            state = next(
                (text for text in tries if (len(text) > 2 or text.isupper()) and find_state(text)), None
            )
            scan.take(rf"{re.escape(name)} (county|parish)" + (rf",? (in )?{state}" if state else ""))
            options = [
                f"{c.name} County, {c.state}" for c in (find_counties(name, state) if state else counties)
            ]
            if len(options) == 1:
                heard.places += options
            else:
                heard.doubt = ("place", name, options)
            return


def _places(heard: Heard, data: Data) -> None:
    scan = heard.scan
    if box := _box(scan):
        heard.places.append(box)
    if scan.has(_COUNTY):
        _county(heard)
    scan.take(r"global(?= warming)|全球(?=变暖)")
    names = {name: place.names[0] for place in (*built_in(), *data.regions) for name in place.names}
    names |= {name: name for name in data.stations if len(name) > 1}
    text = scan.rest.casefold()
    present = sorted((name for name in names if folded(name).casefold() in text), key=len, reverse=True)
    taken = [name for name in present if scan.take_name(name)]
    heard.places += dict.fromkeys(
        names[n] for n in sorted(taken, key=lambda n: text.find(folded(n).casefold()))
    )
    if scan.take(words.EVERYWHERE) and not heard.places:
        heard.places.append("")


def _unit_named(text: str) -> str:
    return next((unit for unit, pattern in words.UNITS.items() if re.search(pattern, text, re.I | re.A)), "")


def _amounts(heard: Heard) -> None:
    scan, slots = heard.scan, heard.slots
    returns = (
        r"(?:1|once)[- ]in[- ](?:a |every )?(\d+)(?:[- ]years?)?|once every (\d+) years|(\d+) ?年(?:[一1]遇|.{0,3}一次)|"
        r"return period (?:of )?(\d+)(?: years)?|重现期[为是]?(\d+)年|(\d+) ?年的?重现|(\d+)[- ](?:year|yr)s? return|"
        r"(?<!last )(?<!past )(?<!next )\b(\d+)[- ](?:year|yr)\b(?! (?:trend|mean|average|period|change))"
    )
    if found := scan.take(returns):
        slots["return_period"] = float(next(filter(None, found.groups())))
    elif scan.take(r"once[- ](in[- ])?a[- ]century"):
        slots["return_period"] = 100.0
    shares = rf"({NUMBER}) ?(?:st|nd|rd|th|%)?[- ]?(?:percentile|quantile|个?百?分位)|\bp(\d\d)\b|(?:percentile|quantile) (?:of )?({NUMBER})"
    if found := scan.take(shares):
        share = float(next(filter(None, found.groups())))
        slots["percentile"] = share * 100 if share < 1 else share
    elif not scan.has(words.OPERATORS["multi_model"]) and scan.take(r"\bmedian\b|中位数"):
        slots["percentile"] = 50.0
    signs = {">=": words.AT_LEAST, "<=": words.AT_MOST, ">": words.ABOVE, "<": words.BELOW}
    patterns = [
        (sign, rf"(?:{before}) ?(?!{times.YEAR}(?! ?(?:mm|毫米))){_AMOUNT}") for sign, before in signs.items()
    ]
    patterns += [(">=", rf"(){_AMOUNT} ?(?:or (?:more|above|higher|hotter)|及?以上)")]
    patterns += [("<=", rf"(){_AMOUNT} ?(?:or (?:less|below|lower|colder)|及?以下)")]
    for sign, pattern in [*patterns, ("", rf"()(?<![\d.])({NUMBER}) ?({_UNIT}|degrees?|°|度)")]:
        if found := scan.take(pattern):
            slots |= {
                "threshold": float(found[2]),
                "threshold_units": _unit_named(found[0]) if found[3] else "",
            }
            slots |= {"comparison": sign} if sign else {}
            heard.variables += [words.TEMPERATURE] if found[3] and re.search("deg|°|度", found[3]) else []
            return
    if scan.has(r"(below|under) (freezing|zero)|frost (days|nights)|freezing (days|nights)|霜冻"):
        slots |= {"threshold": 0.0, "threshold_units": "degC", "comparison": "<"}
        heard.variables.append(words.TEMPERATURE)


def _variables(heard: Heard) -> None:
    found = []
    for variable, pattern in words.VARIABLES.items():
        while match := heard.scan.take(pattern):
            found.append((heard.scan.whole.find(match[0]), variable))
    named = list(dict.fromkeys(variable for _, variable in sorted(found)))
    unit = heard.slots.get("threshold_units")
    implied = {
        "degC": words.TEMPERATURE,
        "degF": words.TEMPERATURE,
        "mm": RAIN[0],
        "inch": RAIN[0],
        "mm/day": RAIN[0],
    }
    named = named or ([implied[unit]] if unit in implied else heard.variables)
    if len(named) > 1 and any("temperature" in name and name != words.TEMPERATURE for name in named):
        named = [name for name in named if name != words.TEMPERATURE]
    heard.variables = named


def _operator(heard: Heard) -> None:
    scan, slots = heard.scan, heard.slots
    named = next((name for name, pattern in words.OPERATORS.items() if scan.has(pattern)), None)
    # "Maximum temperature" names a variable, and only "highest maximum temperature" an extreme.
    bare = Scan(
        re.sub(f"{words.VARIABLES[words.HIGH]}|{words.VARIABLES[words.LOW]}", " ", scan.whole, flags=re.I)
    )
    side = "max" if bare.has(words.TOP) else "min" if bare.has(words.BOTTOM) else None
    if not side and scan.has(
        r"(历史|极端)上?的?最[高低]|最[高低]气?温度?(纪录|记录|.*哪一?天)|(annual|yearly) m(ax|in)imum(?! temp)"
    ):
        side = "min" if scan.has("最低|minimum") else "max"
    counting = scan.has(
        r"how (many|often|frequent)|number of|\bdays\b|\bnights\b|多少天|几天|天数|日数|多少次|频率|日子"
    )
    of_years = scan.has(
        r"\b(which|what) (year|summer|winter|spring|autumn)|est (year|summer|winter|spring|autumn|fall)|哪[一1个]?年|年份|的[一1]年|哪个[春夏秋冬]"
    )
    if "return_period" in slots:
        named = "return_level"
    elif "percentile" in slots or scan.has("percentile|quantile|分位"):
        named = "quantile"
    elif named is None and "base_start_year" in slots:
        named = "anomaly"
    elif (
        named is None
        and scan.has(words.CHANGE)
        and not re.search(r"(than|rose|ris\w+|drop\w*|fall\w*) (above |below )?-?\d{1,3}\b", scan.whole)
    ):
        named, slots["vague_change"] = "trend", True
    elif named is None and counting and ("threshold" in slots or not scan.has("how much|average temp")):
        named = "threshold_count"
    elif named is None and (side or (scan.has(words.DESCRIBE) and not scan.has(words.FOLLOW_UP))):
        named = "threshold_count" if "threshold" in slots else "describe"
    if named == "return_level" and (side == "min" or scan.has(r"cold|\blow\b|frost|低温|[冷寒]|最低")):
        slots["statistic"] = "min"
    elif named == "describe" and side:
        slots["focus"] = {"max": "highest", "min": "lowest"}[side] if of_years else f"{side}imum"
    elif side and named not in ("analogues", "correlation", "anomaly"):
        slots["statistic"] = side
    elif named in ("trend", "extrapolation") and scan.has(words.HEAVY_RAIN):
        slots["statistic"] = "max"
    elif named == "quantile" and scan.has(r"annual|yearly|年降水|年平均|年总"):
        slots["statistic"] = "mean"
    if named not in ("return_level", "threshold_count", None) and (
        "threshold" in slots or (counting and scan.has(r"(hot|wet|rainy|cold) days|number of|[天日]数"))
    ):
        slots["statistic"] = "count"
    if named:
        slots["operator"] = named


def _leftovers(heard: Heard) -> None:
    """An unknown name or number must not be passed over in silence."""
    rest = re.sub(rf"{words.VAGUE_PLACE}|{words.VAGUE_TIME}", " ¦ ", heard.scan.rest, flags=re.I)
    known = "|".join(
        [
            *words.OPERATORS.values(),
            *words.LAYERS.values(),
            words.CHANGE,
            words.TOP,
            words.BOTTOM,
            words.FUTURE,
        ]
    )
    if not heard.places:
        placed = re.findall(r"\b(?:in|at|near|around|across) (?:the )?([a-z]{3,})", rest, re.I | re.A)
        named = re.findall(r"(?<![.?!,:] )(?<!^)\b([A-Z][a-z]{2,})|^([A-Z][a-z]{2,})(?:'s| ¦)", rest, re.A)
        unknown = [w for w in (*map("".join, named), *placed) if w.lower() not in words.PLAIN_ENGLISH]
        unknown = [word for word in unknown if not re.search(known, word, re.I)]
        opening = re.sub(f"{known}|{words.PLAIN_CHINESE}", " ", re.split("¦(?!.*¦)", rest)[0])
        unknown += re.findall(r"[一-鿿]{2,}", opening) + re.findall(r"[一-鿿]{2}(?:省|市|县|流域)", rest)
        if unknown:
            heard.doubt = heard.doubt or ("unknown_place", unknown[0], [])
    if number := re.search(
        r"(?<![A-Za-z\d.])\d+(?:\.\d+)?", re.sub(r"95 ?%|\b[12] ?-?(m\b|day)|[每1]0?[年日]", "", rest)
    ):
        heard.doubt = heard.doubt or ("number", number[0], [])


def hear(text: str, data: Data, this_year: int) -> Heard:
    heard = Heard(Scan(text))
    scan, slots = heard.scan, heard.slots
    for model in sorted(data.models, key=len, reverse=True):
        if model != "model" and scan.take_name(model):
            slots["model"] = model
    if "" in {own.model for own in data.fields} and scan.take(r"observ\w+|measured|观测|实测"):
        slots["model"] = "observed"
    elif len(data.models) == 1 and scan.take(r"\bthe model\b|simulat\w+|模拟"):
        slots["model"] = data.models[0]
    while found := scan.take(r"rcp[ -]?\d\.?\d|ssp[ -]?\d-?\d\.?\d|\ba1b\b"):
        slots["scenario"] = None if "scenario" in slots else scenario_named(found[0])
    futures = sorted((s for s in data.scenarios if s != "historical"), key=lambda name: name[-2:])
    if futures and (found := scan.take(r"(high|low)(?:est)?[- ]emissions?|worst[- ]case|(高|低)排放")):
        slots["scenario"] = futures[0 if (found[1] or found[2] or "").lower() in ("low", "低") else -1]
    _places(heard, data)
    scan.rest, scan.whole = in_digits(scan.rest), in_digits(scan.whole)
    _amounts(heard)
    slots |= times.months(scan) | times.two_periods(scan)
    slots |= times.base(scan) | times.period(scan, this_year)
    if unit := scan.take(_UNIT):
        heard.units = _unit_named(unit[0])
    _variables(heard)
    _operator(heard)
    _leftovers(heard)
    return heard
