"""The screen of one item, and what its script sends."""

import json
from typing import Any
from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from annotation.gold import lineage, raters, seats, showing
from annotation.gold.models import Pass, Seat
from annotation.gold.views.access import own_seat, rating
from annotation.gold.views.joining import say_why_empty
from benchmark.contracts.errors import Refusal
from benchmark.evidence.services import record_sighting
from wrb_web.accounts.access import SignedInRequest


def _sides(seat: Seat) -> list[dict[str, Any]]:
    """The two labels in dispute. Which is A depends on the seat's random key, not on who came first."""
    pair = seat.item.seats.filter(number__in=(1, 2)).order_by("number" if seat.key % 2 else "-number")
    names, sides = list(seat.campaign.names), []
    for other in pair:
        if other.rater and other.rater.user:
            names += filter(None, (other.rater.user.name, other.rater.user.username, other.rater.institution))
    for letter, other in zip("AB", pair, strict=True):
        answers = {key: showing.withheld(value, names) for key, value in other.current.items()}
        rows = [
            (q.text, lineage.in_words(seat.item, q, answers[q.key]))
            for q in seat.campaign.rubric.questions
            if q.key in answers
        ]
        sides.append({"letter": letter, "answers": answers, "rows": rows})
    return sides


@rating
@require_safe
def seat_page(request: SignedInRequest, seat_id: UUID) -> HttpResponse:
    seat = own_seat(request, seat_id)
    assert seat.rater
    item, rubric = seat.item, seat.campaign.rubric
    if (
        seat.sealed_at
        and seats.held_seats().filter(rater=seat.rater).exclude(campaign=seat.campaign).exists()
    ):
        raise Refusal("Finish or hand back your item in the other campaign first.")
    seats.touch(seat)
    if item.episode:
        record_sighting(request.user, item.episode.cube, item.episode.decision_time)
    if not seat.campaign.blind:
        raters.note_seen(request.user, [item.subject_id])
    sides = _sides(seat) if seat.arbitrates else []
    state = {
        "draft": seat.current if seat.sealed_at else seat.draft,
        "revision": seat.revision,
        "sealed": bool(seat.sealed_at),
        "sides": {side["letter"]: side["answers"] for side in sides},
    }
    context = {
        **showing.content(item),
        **{"seat": seat, "campaign": seat.campaign, "rubric": rubric, "sides": sides, "state": state},
        "has_evidence": bool(item.episode and not rubric.audience),
        "anchors": [(anchor, rubric.main.shown(anchor.answer)) for anchor in rubric.anchors],
        "done": seat.campaign.seats.filter(rater=seat.rater).exclude(sealed_at=None).count(),
    }
    return render(request, "gold/seat.html", context)


def _sent(request: SignedInRequest) -> tuple[dict[str, Any], int]:
    try:
        body = json.loads(request.body)
        draft = {str(key): str(value) for key, value in body.get("draft", {}).items()}
        "".join([*draft, *draft.values()]).encode()  # Half of a surrogate pair cannot be stored.
        return {k.replace("\0", ""): v.replace("\0", "") for k, v in draft.items()}, int(
            body.get("revision", 0)
        )
    except (ValueError, TypeError, AttributeError, OverflowError):
        raise Refusal("The request is not a draft.") from None


def _next(seat: Seat) -> Seat | None:
    assert seat.rater
    if not seat.campaign.open:
        return None
    return seats.claim(seat.rater, seat.campaign, arbitrating=seat.arbitrates, after=seat)


def _act(request: SignedInRequest, seat: Seat, action: str) -> dict[str, Any]:
    assert seat.rater
    draft, revision = _sent(request)
    match action:
        case "draft":
            return {"revision": seats.save_draft(seat, draft, revision)}
        case "touch":
            seats.touch(seat)
            return {}
        case "reserve":
            ahead = None if seat.sealed_at else _next(seat)
            shown = ahead and ahead.item.episode_id and not seat.campaign.rubric.audience
            return {"evidence": reverse("gold:evidence", args=[ahead.pk]) if ahead and shown else None}
        case "amend":
            seats.amend(seat, draft, draft.get("_reason", ""))
            return {"next": reverse("gold:queue")}
        case "seal":
            seats.seal(seat, draft, revision, draft.get("_reason", ""))
        case "skip":
            seats.give_up(seat, Pass.Why.SKIPPED)
        case "flag":
            seats.give_up(seat, Pass.Why.FLAGGED, draft.get("_flag", ""))
        case _:
            raise Refusal("There is no such action.")
    if ahead := _next(seat):
        return {"next": reverse("gold:seat", args=[ahead.pk])}
    say_why_empty(request, seat.rater, seat.campaign, seat.arbitrates)
    return {"next": reverse("gold:queue")}


@rating
@require_POST
def act(request: SignedInRequest, seat_id: UUID, action: str) -> HttpResponse:
    try:
        return JsonResponse(_act(request, own_seat(request, seat_id), action))
    except seats.StaleDraft as stale:
        theirs = {"draft": stale.seat.draft, "revision": stale.seat.revision}
        return JsonResponse({"detail": str(stale), **theirs}, status=409)
    except Refusal as refusal:
        return JsonResponse({"detail": str(refusal)}, status=400)
