"""A rater's way in and out: consent, practice, the queue and withdrawal."""

from typing import Any
from uuid import UUID

from django.contrib import auth, messages
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation.gold import raters, seats
from annotation.gold.forms import ConsentForm
from annotation.gold.models import Campaign, Member, Rater
from annotation.gold.views.access import find_rater, rater_of, rating
from wrb_web.accounts.access import SignedInRequest, signed_in

RECENT = 20


@rating
def queue(request: SignedInRequest) -> HttpResponse:
    if not (rater := find_rater(request)):
        return consent(request)
    seats.expire_leases()
    rows: list[dict[str, Any]] = [
        {
            "campaign": campaign,
            "done": campaign.seats.filter(rater=rater).exclude(sealed_at=None).count(),
            "holding": seats.held_seats().filter(rater=rater, campaign=campaign).count(),
            "free": seats.open_to(rater, campaign).filter(rater=None).values("item").distinct().count(),
            "disputes": seats.open_to(rater, campaign, arbitrating=True).filter(rater=None).count()
            + seats.held_seats().filter(rater=rater, campaign=campaign, number=0).count(),
        }
        for campaign in raters.campaigns_for(rater)
    ]
    for row in rows:
        if not row["free"] and not row["holding"]:
            row["why_none"] = seats.why_none_free(rater, row["campaign"])
    context = {
        "rater": rater,
        "rows": rows,
        "minutes": raters.minutes_of(rater),
        "holding": seats.held_seats().filter(rater=rater).exists(),
        "recent": rater.seats.exclude(sealed_at=None)
        .select_related("campaign")
        .order_by("-sealed_at")[:RECENT],
    }
    return render(request, "gold/queue.html", context)


@rating
def consent(request: SignedInRequest) -> HttpResponse:
    initial: dict[str, object] = {"institution": request.user.institution}
    if rater := find_rater(request):
        initial = {
            "institution": rater.institution,
            "specialities": rater.specialities,
            "languages": rater.languages,
            "conflicts": "\n".join(rater.conflicts),
        }
    form = ConsentForm(request.POST or None, initial=initial)
    if not form.is_valid():
        return render(request, "gold/consent.html", {"form": form})
    given = form.cleaned_data
    rater = raters.consent(
        request.user,
        institution=given["institution"],
        specialities=given["specialities"],
        languages=given["languages"],
        conflicts=given["conflicts"].splitlines(),
    )
    closed = Q(item__episode__in=raters.barred_episodes(rater)) | ~raters.legible_to(rater)
    if seats.held_seats().filter(closed, rater=rater).exists():
        seats.return_all(rater)
    return redirect("gold:queue")


def _pooled(rater: Rater, campaign_id: UUID) -> Campaign:
    if not (found := [campaign for campaign in raters.campaigns_for(rater) if campaign.pk == campaign_id]):
        raise Http404
    return found[0]


@rating
def practice(request: SignedInRequest, campaign_id: UUID) -> HttpResponse:
    rater = rater_of(request)
    campaign = _pooled(rater, campaign_id)
    member, rubric = Member.objects.get_or_create(campaign=campaign, rater=rater)[0], campaign.rubric
    raters.count_time(rater, campaign)
    main = rubric.main
    if request.method == "POST" and member.practice is None:
        given = ({main.key: request.POST.get(f"case{n}")} for n in range(len(rubric.anchors)))
        alone = rubric.model_copy(update={"questions": (main,)})
        member.practice = [alone.clean(answers)[main.key] for answers in given]
        member.save(update_fields=["practice"])
    cases = [{"anchor": anchor, "expected": main.shown(anchor.answer)} for anchor in rubric.anchors]
    for case, anchor, mine in zip(cases, rubric.anchors, member.practice or (), strict=False):
        case |= {"mine": main.shown(mine), "off": main.disputed(mine, anchor.answer)}
    context = {"campaign": campaign, "rubric": rubric, "cases": cases, "done": member.practice is not None}
    context["arbitrating"] = "arbitrate" in request.GET
    return render(request, "gold/practice.html", context)


@rating
@require_POST
def start(request: SignedInRequest, campaign_id: UUID) -> HttpResponse:
    rater = rater_of(request)
    campaign, arbitrating = _pooled(rater, campaign_id), "arbitrate" in request.POST
    if not campaign.members.filter(rater=rater, practice__isnull=False).exists():
        return redirect(reverse("gold:practice", args=[campaign.pk]) + "?arbitrate" * arbitrating)
    if seat := seats.claim(rater, campaign, arbitrating=arbitrating):
        return redirect("gold:seat", seat.pk)
    say_why_empty(request, rater, campaign, arbitrating)
    return redirect("gold:queue")


def say_why_empty(request: SignedInRequest, rater: Rater, campaign: Campaign, arbitrating: bool) -> None:
    if held := seats.open_to(rater, campaign, arbitrating=arbitrating).values("item").distinct().count():
        messages.info(
            request,
            f"Nothing is free now. Others hold {held} of the items, which return if they give them up.",
        )
    else:
        messages.success(
            request,
            f"Nothing is left for you to {'arbitrate' if arbitrating else 'label'} in {campaign.name}.",
        )


@signed_in  # Even somebody who has lost the role.
@require_POST
def hand_back(request: SignedInRequest) -> HttpResponse:
    seats.return_all(rater_of(request))
    return redirect("home")


@signed_in
def withdraw(request: SignedInRequest) -> HttpResponse:
    rater = rater_of(request)
    if request.method != "POST":
        return render(request, "gold/withdraw.html", {"rater": rater, "minutes": raters.minutes_of(rater)})
    raters.withdraw(rater, with_labels="labels" in request.POST)
    auth.logout(request)
    messages.success(request, f"You have withdrawn. Your minutes are recorded under {rater.pseudonym}.")
    return redirect("accounts:sign-in")
