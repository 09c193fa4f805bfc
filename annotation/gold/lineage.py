"""Labels and their history, in the rubric's own words."""

from typing import Any, NamedTuple

from annotation.gold import showing
from annotation.gold.models import Item, Seat
from annotation.gold.rubric import Answers, Question
from benchmark.labels.models import Label
from benchmark.labels.services import is_retraction

Facts = list[tuple[str, str]]
_RETRACTIONS = {"withdrawn": "a rater withdrew", "disputed": "an amendment put it in dispute"}


class SeatHistory(NamedTuple):
    seat: Seat
    facts: Facts


class ShownLabel(NamedTuple):
    label: Label
    value: str
    origin: str
    """This and `value` are empty for a label that this campaign did not make."""
    stands: bool


def in_words(item: Item, question: Question, value: Any) -> str:
    if question.kind == "span":
        text = showing.marked_text(item)
        return ", ".join(f"“{text[start:end]}”" for start, end in value)
    return f"An outline of {len(value)} corners" if question.kind == "polygon" else question.shown(value)


def _answers(item: Item, answers: Answers) -> Facts:
    asked = (question for question in item.campaign.rubric.questions if question.key in answers)
    return [(q.text, in_words(item, q, answers[q.key])) for q in asked] or [("Answer", "Cannot judge")]


def of_seat(seat: Seat, item: Item) -> SeatHistory:
    facts = _answers(item, seat.answers or {}) + [("Reason", seat.reason)] * bool(seat.reason)
    for amendment in seat.amendments.all():
        changed = "; ".join(value for _, value in _answers(item, amendment.answers))
        facts.append(
            (f"Amended {amendment.created_at:%Y-%m-%d %H:%M} UTC", f"{changed}. Reason: {amendment.reason}")
        )
    return SeatHistory(seat, facts)


def of_label(label: Label, item: Item, *, stands: bool) -> ShownLabel:
    if is_retraction(label):
        cause = _RETRACTIONS.get(label.value["retracted"], "it cannot be judged")
        return ShownLabel(label, f"Retracted: {cause}", "", stands)
    if label.provenance.get("item") != str(item.pk):
        return ShownLabel(label, "", "", stands)
    first, second, *third = label.provenance["raters"]
    origin = (
        f"{third[0]} arbitrated between {first} and {second}" if third else f"{first} and {second} agreed"
    )
    origin += ", with imported labels" * bool(label.provenance.get("imported"))
    return ShownLabel(label, in_words(item, item.campaign.rubric.main, label.value), origin, stands)
