"""The live queue: an agent's question waits here for an expert, until its deadline."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import connections, transaction
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import ValidationError

from annotation.gold import raters, seats
from annotation.gold.models import LiveQuestion, Rater
from benchmark.contracts.errors import Refusal

POLL_SECONDS = 0.25


def ask(episode_id: UUID, request: dict[str, Any]) -> dict[str, Any]:
    """On a thread and connection of its own: the caller's transaction would hide the question until too late."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(_ask, episode_id, request).result()


def _ask(episode_id: UUID, request: dict[str, Any]) -> dict[str, Any]:
    try:
        deadline = timezone.now() + timedelta(seconds=float(os.environ.get("WRB_EXPERT_SECONDS") or 300))
        question = LiveQuestion.objects.create(episode_id=episode_id, request=request, deadline=deadline)
        unanswered = LiveQuestion.objects.filter(pk=question.pk, reply__isnull=True)
        while unanswered.exists() and timezone.now() < deadline:
            time.sleep(POLL_SECONDS)
        with transaction.atomic():
            question = LiveQuestion.objects.select_for_update().get(pk=question.pk)
            if question.reply is None:
                _close(question, {"answer": "cannot_judge", "comment": "No expert answered in time."})
        return dict(question.reply or {})
    finally:
        connections.close_all()


def _close(question: LiveQuestion, reply: dict[str, Any]) -> None:
    from agentrun.episode.tools.expert import ExpertReply

    if question.claimed_at:
        question.seconds = (min(timezone.now(), question.deadline) - question.claimed_at).total_seconds()
    simulated = bool(question.rater and question.rater.simulated)
    question.reply = ExpertReply(
        **reply, minutes=round(question.seconds / 60, 3), simulated=simulated
    ).model_dump()
    question.save()


def waiting_for(rater: Rater) -> QuerySet[LiveQuestion]:
    waiting = LiveQuestion.objects.filter(reply__isnull=True, deadline__gt=timezone.now()).order_by(
        "deadline"
    )
    return (waiting.filter(rater=None) | waiting.filter(rater=rater)).exclude(
        episode_id__in=raters.barred_episodes(rater)
    )


@transaction.atomic
def take(rater: Rater) -> LiveQuestion | None:
    if (
        seats.held_seats()
        .filter(rater=rater, campaign__rubric_version__document__hides_outcome=True)
        .exists()
    ):
        raise Refusal("A live question could show how your item ended. Finish it or hand it back first.")
    question = waiting_for(rater).order_by("rater", "deadline").select_for_update(skip_locked=True).first()
    if question and not question.rater:
        question.rater, question.claimed_at = rater, timezone.now()
        question.save()
    return question


@transaction.atomic
def answer(question_id: UUID, choice: str, confidence: str = "", comment: str = "") -> None:
    question = LiveQuestion.objects.select_for_update().get(pk=question_id)
    if question.reply is not None or question.deadline < timezone.now():
        raise Refusal("This question is closed: it was answered, or its deadline passed.")
    if choice not in question.request["choices"]:
        raise Refusal("Choose one of the answers.")
    try:
        _close(
            question,
            {"answer": choice, "confidence": confidence or None, "comment": comment.replace("\0", "")},
        )
    except ValidationError:
        raise Refusal("Confidence goes from 0 to 1, and a comment has at most 2,000 characters.") from None
