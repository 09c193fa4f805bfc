"""Conversations, reports and watches."""

import logging
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from agentrun.analyst.models import Conversation, Notice, Report, Turn, Watch
from agentrun.analyst.sources import data_of
from benchmark.contracts.errors import Refusal

MAX_WATCHES = 20
_NOTICE = (
    "{answer} New since the last check: {new}. That makes {share:.2g}% of all {periods}s with data.",
    "{answer}自上次检查新增{new}个，占全部有数据时段的{share:.2g}%。",
)
logger = logging.getLogger(__name__)


def start(user: Any, **source: Any) -> Conversation:
    conversation = Conversation(owner=user, **source)
    data_of(conversation)
    conversation.save()
    return conversation


def ask(conversation: Conversation, question: str) -> Turn:
    from agentrun.analyst.engine import turns
    from agentrun.analyst.engine.query import Context
    from agentrun.llm import configured, connect

    context, model = Context(**conversation.context), connect() if configured() else None
    reply = turns.ask(question, data_of(conversation), context, model=model)
    stored = reply.model_dump(mode="json", exclude={"context": {"call"}})
    conversation.context = reply.context.model_dump(mode="json")
    with transaction.atomic():
        conversation.save(update_fields=["context"])
        return conversation.turns.create(question=question.strip(), reply=stored)


def _again(context: dict[str, Any], data: Any) -> Any:
    from agentrun.analyst.engine.query import Context, Query
    from agentrun.analyst.engine.turns import answer_query

    earlier = Context(**context)
    return answer_query(earlier.query or Query(), data, earlier, timezone.now().year)


def make_report(conversation: Conversation, every_days: int = 0) -> Report:
    """One section for each distinct answered query, under the words that led to it."""
    sections: dict[str, Any] = {}
    asked: list[str] = []
    for turn in conversation.turns.all():
        asked.append(turn.question)
        if turn.reply["status"] == "answered":
            context = turn.reply["context"]
            sections.setdefault(str(context["query"]), {"question": " → ".join(asked), "context": context})
        asked = asked if turn.reply["status"] == "clarify" else []
    if not sections:
        raise Refusal("A report needs an answered question.")
    found = list(sections.values())
    return run_report(
        Report(owner=conversation.owner, conversation=conversation, every_days=every_days, sections=found)
    )


def run_report(report: Report) -> Report:
    data = data_of(report.conversation)
    for section in report.sections:
        section["reply"] = _again(section["context"], data).model_dump(
            mode="json", exclude={"context": {"call"}}
        )
    report.ran_at = timezone.now()
    report.save()
    return report


def add_watch(conversation: Conversation, condition: str) -> Watch:
    """Days, months or years that are already in the data raise no notice."""
    from agentrun.analyst.engine import turns
    from agentrun.analyst.engine.query import Context

    if Watch.objects.filter(owner=conversation.owner).count() >= MAX_WATCHES:
        raise Refusal(f"You have {MAX_WATCHES} watches, which is the limit.")
    reply = turns.ask(condition, data_of(conversation), Context(units=conversation.context.get("units", {})))
    if not reply.calls or reply.calls[0]["operator"] not in ("threshold_count", "group_count"):
        raise Refusal(
            f"Name a variable and a threshold, such as “rain above 50 mm”. {'' if reply.calls else reply.answer}"
        )
    return conversation.watches.create(
        owner=conversation.owner,
        condition=condition.strip(),
        context=reply.context.model_dump(mode="json", exclude={"call"}),
        days_passed=reply.calls[0]["result"]["count"],
    )


def _check(watch: Watch) -> None:
    reply = _again(watch.context, data_of(watch.conversation))
    if not reply.calls:
        raise Refusal(reply.answer)
    result = reply.calls[0]["result"]
    watch.context["computed"] = reply.context.computed
    with transaction.atomic():
        unchanged = Watch.objects.filter(pk=watch.pk, days_passed=watch.days_passed)
        if (
            unchanged.update(days_passed=result["count"], fault="", context=watch.context)
            and (new := result["count"] - watch.days_passed) > 0
        ):
            facts = {
                "periods": reply.calls[0]["arguments"]["by"] or "day",
                "new": new,
                "answer": reply.answer,
                "share": result["share_percent"],
            }
            text = _NOTICE[reply.context.chinese].format(**facts)
            Notice.objects.create(owner=watch.owner, conversation=watch.conversation, text=text)


def check_watches() -> None:
    for watch in Watch.objects.filter(owner__is_active=True):
        try:
            _check(watch)
        except Refusal as refusal:
            Watch.objects.filter(pk=watch.pk).update(fault=str(refusal))
        except Exception:  # One broken watch must not silence the others.
            logger.exception("watch %s failed", watch.pk)


def run_due_reports() -> None:
    for report in Report.objects.filter(every_days__gt=0, owner__is_active=True):
        if report.ran_at + timedelta(days=report.every_days) <= timezone.now():
            try:
                run_report(report)
            except Refusal as refusal:
                text = f"A scheduled report could not run: {refusal}"
                Notice.objects.get_or_create(owner=report.owner, conversation=report.conversation, text=text)
            except Exception:
                logger.exception("report %s failed", report.pk)
