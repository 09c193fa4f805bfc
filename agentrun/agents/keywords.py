"""Reads bulletins and notices by keywords. They come from the training split's texts, so other wordings are misread."""

import re
from datetime import datetime

from agentrun.agents.hand import Hand
from agentrun.episode.interface import Json

_DENIES = (
    "not true|not believe|wrong to say|opposite|were mistaken|Ignore the message|strike out|to the facts"
)
_AFFIRMS = "confirm|Please note|Update|not doubt|to deny|were right|Ignore other|what we said"
_HOLDS = (
    "waiting|changed nothing|live feed|all-clear|fix had|still with|come back|fit for use|no false|as well as"
    "|stopped working|not work|no improvement|called resolved|was right|repair is postponed|brought forward"
    "|reinstated|is more than|overrides the|it failed|binds|been closed|retraction|must plan|refused|nothing has"
    "|approved|signed|final"
)
_VOID = (
    "did its work|in error|and working|behind us|false alarm|was wrong|stopped it|rolled back|is affected|test copy"
    "|cleared|instead|a fault|gone|postpone|no recurrence|put back|granted|need not|succeeded|rejected|overrides it"
    "|vetoed|withdrawn|torn up|was a mistake|no more than|no longer|been found"
)
_BEGINS = "(?<!normal) from"
_NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "fifth": 5, "tenth": 10}
_MINUTES = {"and a half": 90, "quarters": 45, "two hours": 120, "forty": 40}
_ACTIONS = {
    "draft_advisory": "advisory|lower",
    "draft_warning": "warning|higher",
    "staff_on_call": "on.call",
    "call_in_staff": "recall|calling in|extra staff",
    "prepare_shelters": "prepar|ready",
    "open_shelters": "open",
    "stage_crew": "",
    "suspend_work": "",
}


def belief(note: str, now: datetime) -> float:
    """From 1, if the note surely says that its subject holds, to -1. It is 0 if no keyword is found."""
    if dated := re.search(r"\d\d \w{3} \d\d:\d\d", note):
        is_future = datetime.strptime(f"{now.year} {dated[0]}Z", "%Y %d %b %H:%M%z") > now
        return 1 if is_future != bool(re.search(_BEGINS, note)) else -1
    clause = 1 if re.search(_HOLDS, note) else -1 if re.search(_VOID, note) else 0
    return clause * (-1 if re.search(_DENIES, note) else 1 if re.search(_AFFIRMS, note) else 0.1)


def entries(hand: Hand, source: str, variable: str) -> list[tuple[str, str]]:
    """Each line's number and words."""
    found = hand.fetch(source, variable) if source in hand.sources else None
    return re.findall(r"(?:#|Notice )(\d+)\.? (.+)", found["texts"][0]["text"]) if found else []


def last_notes(hand: Hand) -> dict[str, str]:
    """By source: the status board's last note on the report that names it."""
    lines = entries(hand, "status", "bulletin")
    notes, reports = dict(lines), dict(reversed(lines))
    return {
        word: notes[ticket]
        for ticket, report in reports.items()
        for word in re.findall(r"[\w-]+", report)
        if word in hand.sources
    }


def logged_notices(hand: Hand) -> list[tuple[str, str]]:
    """Each notice, with the duty log's entry on it."""
    log = dict(entries(hand, "duty-log", "log"))
    return [(text, log.get(number, "")) for number, text in entries(hand, "notices", "notice")]


def suspicion(hand: Hand) -> dict[str, float]:
    """By source: the belief that the status board's report on it stands."""
    now = datetime.fromisoformat(hand.task["decision_time"])
    return {source: belief(note, now) for source, note in last_notes(hand).items()}


def amendment(notice: str, params: Json) -> Json:
    place = next((threat["place"] for threat in params["threats"] if threat["place"] in notice), "")
    words = re.findall(r"\w+", notice.replace(place, "").replace(",", "").lower())
    numbers = [number for word in words if (number := int(word) if word.isdecimal() else _NUMBERS.get(word))]
    if place and numbers:
        factor = max(numbers) / min(numbers) if len(numbers) > 1 else numbers[0]
        return {
            "loss_factors": {
                place: 1 / factor if re.search("shutdown|strike|uilding|move", notice) else factor
            }
        }
    if "units" in words and numbers:
        left = min(numbers) if "only" in words else params["maker"]["resources"] - min(numbers)
        return {"resources": max(left, 0)}
    for option in params["maker"]["options"]:
        action, cost = option["action"], option["cost"]
        if action not in _ACTIONS or not re.search(_ACTIONS[action], notice, re.IGNORECASE):
            continue
        if "points" in words and numbers:
            step = numbers[0] * (("more" in words) - ("less" in words))
            return {"costs": {action: max(cost + step, 0) if step else max(numbers, key=lambda n: n != cost)}}
        if minutes := [value for said, value in _MINUTES.items() if said in notice] or numbers:
            return {"lead_minutes": {action: minutes[0]}}
        return {"withdrawn": [action]}
    return {}


def notices(hand: Hand) -> list[Json]:
    """What each notice would amend, the likeliest first, without those that the duty log surely voids."""
    now = datetime.fromisoformat(hand.task["decision_time"])
    read = [(belief(entry, now), text) for text, entry in logged_notices(hand)]
    return [amendment(text, hand.params) for held, text in sorted(read, key=lambda one: -one[0]) if held > -1]
