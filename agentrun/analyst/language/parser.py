"""Reads one utterance into a query's fields, and accounts for every word. It knows nothing of earlier turns."""

# Patterns and outlines stay on one line each.

import re
from dataclasses import dataclass, field
from typing import Any

from agentrun.analyst.data.fields import scenario_named
from agentrun.analyst.data.places import Place, built_in, folded
from agentrun.analyst.data.selection import Data
from agentrun.analyst.language import amounts, times
from agentrun.analyst.language import vocabulary as words
from agentrun.analyst.language.composing import Composer
from agentrun.analyst.language.scanning import NUMBER, Scan, in_digits, is_chinese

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
    station = data.aliases.get(name, name)
    return next(known, Place((station,)) if station in data.stations else None)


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
    names |= data.aliases | {name: name for name in data.stations}
    text = scan.rest.casefold()
    present = (name for name in names if len(name) > 1 or name.isdigit())
    for name in sorted(
        (n for n in present if in_digits(folded(n)).casefold() in text), key=len, reverse=True
    ):
        while found := scan.take_name(name):
            scan.add("place", names[name], found.span())
    heard.places += dict.fromkeys(token.value for token in scan.peek("place"))


def _runs(heard: Heard, data: Data) -> None:
    """Models and scenarios."""
    scan, slots = heard.scan, heard.slots
    for model in sorted(data.models, key=len, reverse=True):
        if model != "model" and "model" not in slots and scan.take_name(model):
            slots["model"] = model
    if (
        data.models
        and "" in {own.model for own in data.fields}
        and scan.take(r"observ\w+|measured|观测|实测")
    ):
        slots["model"] = "observed"
    elif len(data.models) == 1 and scan.take(r"\bthe model\b|simulat\w+|模拟"):
        slots["model"] = data.models[0]
    while found := scan.take(r"(?:under )?(rcp[ -]?\d\.?\d|ssp[ -]?\d-?\d\.?\d|\ba1b\b)(?: scenario)?"):
        slots["scenario"] = None if "scenario" in slots else scenario_named(found[1])
    futures = sorted((s for s in data.scenarios if s != "historical"), key=lambda name: name[-2:])
    emissions = r"(?:under )?(?:(high|low)(?:est)?[- ]emissions?|worst[- ]case|(高|低)排放)(?: scenario)?"
    if futures and (found := scan.take(emissions)):
        slots["scenario"] = futures[0 if (found[1] or found[2] or "").lower() in ("low", "低") else -1]


def _unknown(heard: Heard) -> list[str]:
    scan, operator = heard.scan, heard.slots.get("operator")
    beside = {
        "limit": scan.peek("limit", "return period"),
        "spell": operator == "spell",
        "trend": operator == "trend",
        "rain": words.WET in heard.variables,
        "comparing": operator in ("compare", "anomaly", "correlation", "trend"),
    }
    plain = "|".join(
        [*(words.PLAIN_BESIDE[name] for name, applies in beside.items() if applies), words.PLAIN_CHINESE]
    )
    found = [token.text for token in scan.use("unknown")]
    rest = re.sub(r"'(?:ve|m|re|d)\b", "", scan.rest, flags=re.I)
    for word in re.findall(r"[a-z]+|\d+(?:\.\d+)?|[一-鿿]+|[^\W\da-z一-鿿]+", rest, re.I):
        if is_chinese(word):
            found += filter(None, [re.sub(rf"^(?:{plain})+|(?:{plain})+$", "", word)])
        elif word.lower() not in words.PLAIN_ENGLISH and not re.fullmatch(plain, word, re.I):
            found.append(word)
    return found


def _account(heard: Heard) -> None:
    """Every word is understood and used, or named back."""
    scan = heard.scan
    unknown = _unknown(heard)
    unused = [token for token in scan.tokens if not token.used and token.kind not in words.SOFT]
    if unclear := scan.peek("unclear date"):
        doubt = ("date", unclear[0].text)
    elif unknown:
        named = len(unknown) == 1 and unknown[0].istitle() and not heard.places
        doubt = ("unknown_place" if named else "words", ", ".join(dict.fromkeys(unknown)))
    elif unused and unused[0].kind == "vague time":
        doubt = ("period", "")
    elif unused:
        doubt = ("unused", ", ".join(dict.fromkeys(token.text for token in unused)))
    else:
        return
    heard.doubt = heard.doubt or (*doubt, [])


def hear(text: str, data: Data, this_year: int) -> Heard:
    heard = Heard(scan := Scan(text))
    if scan.take(
        r"(the )?(values|data|they|these) (are|is) (the )?(yearly|annual) maxim\w+|数据[是为]逐?年最大值"
    ):
        heard.slots["given_maxima"] = True
    _runs(heard, data)
    _places(heard, data)
    amounts.take_amounts(scan)
    whens = times.periods(scan, this_year)
    amounts.take_lengths(scan)
    if unit := scan.take(amounts.UNIT):
        heard.units = amounts.unit_named(unit[0]) or "inch"
    for kind, value, pattern in words.LEXICON:
        for found in scan.take_all(pattern):
            scan.add(kind, value, found.span())
    composer = Composer(scan, whens, heard.places, data.stations)
    composer.compose()
    heard.slots |= composer.slots
    heard.variables, heard.places = composer.variables, composer.places
    if not heard.variables and heard.units and heard.slots.get("operator"):
        heard.variables = [words.FAMILIES[heard.units]]
    elif not heard.variables and scan.has(r"(多少|几)度"):
        heard.variables = [words.TEMPERATURE]
    if scan.peek("everywhere") and not heard.places:
        heard.places = [""]
    if any(when.dated for when in whens):
        scan.use("vague time")
    elif scan.peek("all years"):
        heard.slots |= times.When(years=(None, None)).slots()
    if scan.peek("all months") and "months" not in heard.slots:
        heard.slots |= times.When(months=tuple(range(1, 13))).slots()
    _account(heard)
    return heard
