"""Reads the amendments that a notice states. Written from the training split alone."""

import re

from agentrun.episode.interface import Json

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: n for n, word in enumerate(_SMALL.split())}
_NUMBERS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_NUMBERS |= {"single": 1, "lone": 1, "couple": 2, "pair": 2, "dozen": 12}
_PARTS = {
    "half": 2,
    "halve": 2,
    "third": 3,
    "quarter": 4,
    "fourth": 4,
    "fifth": 5,
    "sixth": 6,
    "eighth": 8,
    "tenth": 10,
}
_MULTIPLES = {
    "twice": 2,
    "doubl": 2,
    "tripl": 3,
    "trebl": 3,
    "thrice": 3,
    "quadrupl": 4,
    "quintupl": 5,
    "sextupl": 6,
}
_NUMBER = r"\d+(?:\.\d+)?"
# An action's names, the more telling ones first.
_ACTIONS = {
    "draft_advisory": r"advisor\w+|(?:low|less|mild|light|weak|minor|junior|first"
    r"|yellow)\w*[ -](?:\w+ ){0,2}(?:tier|level|grade|alert|warning)",
    "draft_warning": r"(?:high|upper|strong|top|major|senior|second|red|more)\w*[ -](?:\w+ )?(?:tier|level"
    r"|grade|alert)|warning",
    "staff_on_call": r"on[ -]call\b|stand-?by|stand(?:ing)? by|\brota|roster|pager|on alert|reachable",
    "call_in_staff": r"recall|call\w*[ -](?:\w+ ){0,2}(?:in|out|back)\b|(?:extra|more|additional|off-duty"
    r"|relief) (?:staff|hands|nurses)|bring|summon|reinforce|mobilis",
    "prepare_shelters": r"prepar|\bread(?:y|i)|set\w*[ -]up|stock|equip|fitting out",
    "order_evacuation": r"evacuat",
    "open_shelters": r"open|admit|taking people|shelter",
    "stage_crew": r"stag(?:e|ing)|crew|position|deploy|dispatch",
    "suspend_work": r"suspen|stop|stand\w*[ -](?:\w+ ){0,2}down|halt|paus|shut\w*[ -]?down|clos|down\w* tools",
}
_USUAL = (
    r"usual|normal|ordinar|typical|regular|customar|everyday|standard|baseline|plan(?:s|ned)? (?:for|on)|assum"
    r"|brief|books|listed|instead of|rather than|in place of|against|compared|\bnot\b|\bfrom\b|\bwas\b"
)
_CROWDS = (
    r"festival|\bfair\b|tournament|pilgrim|\bcamp\b|concert|rally|parade|carnival|convention|conference|influx"
    r"|visitors|swell|\bris(?:e|ing)|\brose|rais|\bgr[eo]w|\bup\b|increas|climb|jump"
)
_EMPTIES = (
    r"strike|shutdown|closure|evacuat|building work|\bmove\b|relocat|renovat|empt|\bf[ae]ll|drop|shr[iau]nk"
    r"|\bdown\b|reduc|\bcut|\bonly\b"
)
_MORE = r"more|extra|additional|further|longer|later than|dearer|higher|slower|on top"
_LESS = r"less|fewer|cheaper|lower|off\b|shorter|sooner|faster"
_FALLS = r"\b(?:f[ae]ll|drop|cut|down|reduc|lower|discount|rebate|sav|cheap|less|fewer|short|off\b|knock)"
_LOST = (
    r"\b(?:lent|loan|tak|took|los[ste]|sick|ill\b|away|out\b|off\b|gone|unavail|withdr|sent|second|redeploy"
    r"|reassign|divert|commit|tied|broke|ground|absent|cannot|not\b|short|fewer|remov|borrow|elsewhere|busy"
    r"|held|down with|stood down)"
)
_LEFT = r"only|just|down to|leav\w+(?: us)?(?: with)?|left with|\bto|now(?: have| has)?|all but|count on|field|muster"
_VOID = (
    r"\b(?:no|not|nothing|never|none|nobody|cannot|without|lapse|expir|r[au]n out|withdr|revo|rescind|cancel"
    r"|void|ceas|end|stopped|useless|pointless|futile|worthless|in(?:effect|valid|oper)|un(?:avail|enforc"
    r"|author)|los[ste]|wast|ignor|suspended|terminat|repeal|vain|gone|dead|empty|off the|out of|pulled|struck"
    r"|scrap|zero)|n't"
)


def _in_figures(text: str) -> str:
    text = re.sub(r"(?<=\d),(?=\d{3})|\bno[ -]one\b|sign-off", "", text)
    text = re.sub(rf"\b({'|'.join(_NUMBERS)})(?=\b|fold)", lambda found: str(_NUMBERS[found[1]]), text)
    text = re.sub(r"\b([2-9])0[ -]([1-9])\b", r"\1\2", text)
    text = re.sub(
        r"\b(a|\d+) hundred(?: and (\d+))?",
        lambda f: str(int(f[1].replace("a", "1")) * 100 + int(f[2] or 0)),
        text,
    )
    return re.sub(r"\b(a|\d+) thousand", lambda found: found[1].replace("a", "1") + "000", text)


def _numbers(text: str) -> list[float]:
    return [float(number) for number in re.findall(_NUMBER, text)]


def _factor(text: str) -> float | None:
    """A multiple, fraction or percentage of the usual, or a change by one."""
    if times := re.search(
        rf"({_NUMBER})[ -]?(?:times|fold)|(?:factor of|multipl\w+ .*?by|divid\w+ .*?by) ({_NUMBER})", text
    ):
        factor = float(times[1] or times[2])
        return 1 / factor if factor > 1 and re.search(rf"{_FALLS}|divid|smaller", text) else factor
    if multiple := re.search("|".join(_MULTIPLES), text):
        return _MULTIPLES[multiple[0]]
    found = re.search(
        rf"(by (?:an? )?)?(?:(?:(\d+)[ -])?\b({'|'.join(_PARTS)})[sd]?\b|({_NUMBER}) ?(?:%|per ?cent))", text
    )
    if not found:
        return None
    share = float(found[4]) / 100 if found[4] else int(found[2] or 1) / _PARTS[found[3]]
    if found[1] or re.match(f" (?:{_MORE}|{_LESS})", text[found.end() :]):
        return round(1 - share if re.search(_FALLS, text) else 1 + share, 9)
    return share


def _loss_factor(text: str) -> float | None:
    counts = list(re.finditer(_NUMBER, text))
    if (factor := _factor(text)) or len(counts) != 2 or not all(_numbers(text)):
        return factor
    low, high = sorted(_numbers(text))
    if added := re.search(
        rf"(?:adds?|extra|another|further|additional) ({_NUMBER})|({_NUMBER}) (?:\w+ )?(?:{_MORE}|join)", text
    ):
        return (low + high) / (low + high - float(added[1] or added[2]))
    if re.search(
        r"\d (?:\w+ )?(?:fewer|less)|\bby \d|\d of (?:\w+ ){0,2}\d.* (?:away|gone|absent|have left)", text
    ):
        return (high - low) / high if re.search(f"{_EMPTIES}|fewer|less", text) else (low + high) / low
    if re.search(r"\d in \d", text):
        return low / high
    if (rises := bool(re.search(_CROWDS, text))) != bool(re.search(_EMPTIES, text)):
        return high / low if rises else low / high
    cues = list(re.finditer(_USUAL, text))
    gaps = [
        min((max(n.start() - cue.end(), 2 * (cue.start() - n.end())) for cue in cues), default=0)
        for n in counts
    ]
    usual, new = _numbers(text)[:: 1 if gaps[0] < gaps[1] else -1]
    return new / usual if cues else None


def _resources(text: str, usual: int) -> int | None:
    numbers = [int(number) for number in _numbers(text)]
    if not numbers:
        return round(usual * share) if (share := _factor(text)) else None
    count = min(numbers)
    if re.search(rf"(?:{_LEFT}) {count}\b|\b{count}\b[^,;\d]*(?<!have)(?<!has) (?:left|remain)", text):
        return count
    own = next(part for part in re.split("[;:]", text) if count in _numbers(part))
    is_lost = re.search(
        rf"{_LOST}|by {count}|(?:have|has) left", re.sub(r"(?:not|out of) (?:\w+ ){0,2}\d", "", own)
    )
    return max(usual - count, 0) if is_lost else count


def _in_minutes(text: str) -> str:
    for pattern, minutes in (
        (r"(an?|\d+) (?:hours? and a half|and a half hours?)", lambda n: 60 * n + 30),
        (r"(an?|\d+) (?:hours? and a quarter|and a quarter hours?)", lambda n: 60 * n + 15),
        (r"(an?|\d+)[ -]quarters?(?: of an|-of-an)?[ -]hour", lambda n: 15 * n),
        (r"(an?|\d+)[ -]thirds? of an hour", lambda n: 20 * n),
        (r"half[ -](an?|)[ -]?hour", lambda n: 30),
        (rf"\b(an?|{_NUMBER})[ -](?:full |whole |of )?(?:hours?|h)\b", lambda n: 60 * n),
    ):
        while found := re.search(pattern, text):
            text = text.replace(found[0], f"{minutes((_numbers(found[1]) or [1])[0]):g} minutes", 1)
    return re.sub(r"(\d+) minutes (?:and )?(\d+) minutes", lambda f: f"{int(f[1]) + int(f[2])} minutes", text)


def _changed(text: str, usual: float) -> float | None:
    """The new value of a cost or lead time: stated outright, as a step, or as a multiple."""
    if factor := _factor(text):
        return float(round(usual * factor))
    step = re.search(
        r"(?:\bby|\bup|\bdown|add\w*|extra|further|additional|another|sav\w+|(?:surcharge|discount|rebate"
        rf"|rise|increase|cut|reduction) of) ({_NUMBER})"
        rf"|({_NUMBER})[ -](?:\w+ )?(?:{_MORE}|{_LESS}|surcharge|discount|rebate|(?:is|are|has been) added)",
        text,
    )
    if step:
        return max(usual + float(step[1] or step[2]) * (-1 if re.search(_FALLS, text) else 1), 0)
    return max(_numbers(text), key=lambda number: (number != usual, number), default=None)


def amendment(notice: str, params: Json) -> Json:
    """What the notice would amend in a task with these parameters; {} if it cannot be read."""
    places = [threat["place"] for threat in params["threats"] if threat["place"] in notice]
    place = max(places, key=len, default="")
    text, maker = _in_figures(notice.replace(place, "").lower()), params["maker"]
    if place:
        return {"loss_factors": {place: float(factor)}} if (factor := _loss_factor(text)) else {}
    is_timed = re.search(r"\b(?:min(?:ute)?s?|hours?)\b", text)
    is_priced = re.search(r"point|cost|pric|charge|\bfee|dear|cheap|expens", text)
    is_counted = not (is_timed or is_priced) and re.search(r"\bunits?\b|crews|teams|resources", text)
    if is_counted and (left := _resources(text, maker["resources"])) is not None:
        return {"resources": left}
    options = {option["action"]: option for option in maker["options"]}
    named = [
        (action, name) for action, name in _ACTIONS.items() if action in options and re.search(name, text)
    ]
    if not named and not (len(options) == 1 and (is_timed or is_priced)):
        return {}
    action, name = named[0] if named else (next(iter(options)), "$")
    text = re.sub(name, "", text, count=1)
    if is_timed and (minutes := _changed(_in_minutes(text), options[action].get("lead_minutes") or 0)):
        return {"lead_minutes": {action: minutes}}
    if is_priced and (cost := _changed(text, options[action]["cost"])) is not None:
        return {"costs": {action: cost}}
    return {"withdrawn": [action]} if re.search(_VOID, text) else {}
