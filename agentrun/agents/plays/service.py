"""T4 from the claims at hand, by templates."""

from collections.abc import Sequence
from datetime import datetime

from agentrun.agents.hand import Hand
from agentrun.agents.plays import Play
from agentrun.agents.plays.decision import claims_of
from benchmark.contracts.protocol import Protocol
from benchmark.tracks.service.briefing import Fact, ServiceQuestion, facts_of, worth_telling
from benchmark.tracks.service.meaning.lexicon import STOCK_ADVICE, STOCK_CLOSING

_WORDS = {
    "heavy_rain": ("heavy rain", "强降雨"),
    "severe_convection": ("severe storms", "强对流天气"),
    "high_wind": ("strong wind", "大风"),
    "heat": ("dangerous heat", "高温"),
    "cold": ("dangerous cold", "严寒"),
    "none": ("very low", "很低"),
    "low": ("low", "低"),
    "moderate": ("moderate", "中等"),
    "high": ("high", "高"),
    "extreme": ("extreme", "极高"),
    "wait": ("no action is needed", "暂不采取行动"),
    "suspend_work": ("suspend outdoor work", "建议暂停户外作业"),
    "prepare_shelters": ("prepare shelters", "建议准备避难场所"),
    "open_shelters": ("seek approval to open shelters", "建议报批后开放避难场所"),
}
_OPENING = ("There is a chance of {hazard} {when}.", "{when}可能出现{hazard}。")
_QUIET = ("Nothing to report{at}: {hazard} {verb} unlikely {when}.", "{when}，{at}预计无明显{hazard}风险。")
_LINE = ("The risk is {level} in {place}{chance}{action}.", "{place}的风险为{level}{chance}{action}。")
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905


def _when(end: datetime, chinese: bool) -> str:
    if chinese:
        return f"截至世界时{end.month}月{end.day}日{end:%H:%M}"
    return f"up to {end:%H:%M} UTC on {end.day} {_MONTHS[end.month - 1]}"


def compose(question: ServiceQuestion, facts: list[Fact]) -> str:
    chinese, first = question.language == "zh", question.threats[0]
    shared = {"hazard": _WORDS[first.hazard][chinese], "when": _when(first.valid_to, chinese)}
    if not (due := worth_telling(facts, question.audience)):
        place = (question.only or "").replace("_", " ")
        at = f" for {place}" if place and not chinese else place
        return _QUIET[chinese].format(
            at=at, verb="are" if first.hazard == "severe_convection" else "is", **shared
        )
    parts = [_OPENING[chinese].format(**shared)]
    for fact in due:
        percent = f"{min(max(fact.probability, 0.01), 0.99):.0%}"
        chance = f"（概率约{percent}）" if chinese else f" (about {percent})"
        action = _WORDS[fact.action][chinese] if fact.action in _WORDS else ""
        parts.append(
            _LINE[chinese].format(
                place=fact.threat.place.replace("_", " "),
                level=_WORDS[fact.level][chinese],
                chance=chance if question.audience.needs_probabilities else "",
                action=action and ("：" if chinese else ": ") + action,
            )
        )
    if not any(fact.action for fact in due):
        parts.append(STOCK_ADVICE[first.hazard][chinese])
    if question.audience.most_places > 2:
        parts.append(STOCK_CLOSING[chinese])
    return ("" if chinese else " ").join(parts)


class TellFromClaims(Play):
    def relevant(self, hand: Hand) -> list[str]:
        return []

    def answer(self, hand: Hand, sources: Sequence[str]) -> None:
        question = ServiceQuestion.model_validate(hand.params)
        # The protocol only supplies the level of a claim that states none.
        if facts := facts_of(question, claims_of(hand), Protocol()):
            hand.submit(
                {"text": compose(question, facts), "claims": [c for fact in facts for c in fact.claims]}
            )
        else:
            hand.abstain("No claim gives the probability of any threat.")


PLAYS = {"T4": TellFromClaims()}
