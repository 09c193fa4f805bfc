"""The queue: claiming a seat, drafting, sealing, amending and giving up.

Locks are taken in one order: the rater, the item, the seat.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.gold import raters
from annotation.gold.holding import held_seats, lock_rater, vacate
from annotation.gold.holding import return_all as return_all
from annotation.gold.models import ARBITRATION, Amendment, Campaign, Item, Pass, Rater, Seat, random_key
from annotation.gold.resolution import resolve
from annotation.gold.rubric import LONGEST_TEXT, Answers
from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import Sighting

LEASE, LEASE_WITH_DRAFT = timedelta(hours=2), timedelta(days=7)
LARGEST_DRAFT = 100_000


class StaleDraft(Refusal):
    """Another tab has saved since this one last did."""

    def __init__(self, seat: Seat) -> None:
        super().__init__("This item was changed in another tab.")
        self.seat = seat


def _conditions(rater: Rater, campaign: Campaign) -> Iterator[tuple[Q, str]]:
    """What a seat must meet to be offered to them, each with what is true of the items that do not."""
    assert rater.user
    beside, barred = Seat.objects.filter(item=OuterRef("item")), raters.barred_episodes(rater)
    conflict = "are your own work or a declared conflict's, or you have seen their runs"
    yield Q(~Exists(beside.filter(rater=rater))), "have your label already"
    yield raters.legible_to(rater), "are in a language that you did not tick"
    yield (
        Q(~Exists(rater.passes.filter(item=OuterRef("item"), final=True))),
        "you skipped, flagged or handed back",
    )
    yield Q(~Exists(barred.filter(pk=OuterRef("item__episode")))), conflict
    if campaign.rubric.paired:
        yield Q(~Exists(barred.filter(pk=OuterRef("item__other__episode")))), conflict
    colleague = Exists(beside.filter(rater__institution__iexact=rater.institution))
    yield Q(number__lte=2) | Q(~colleague), "need a rater from another institution"
    if campaign.blind:
        seen = raters.seen_by(rater.user).filter(subject=OuterRef("item__subject_id"))
        yield Q(~Exists(seen)), "have labels that you have seen"
    if campaign.rubric.hides_outcome:
        later = Q(up_to=None) | Q(up_to__gt=OuterRef("item__episode__decision_time"))
        sightings = Sighting.objects.filter(later, user=rater.user, cube=OuterRef("item__episode__cube"))
        yield (
            Q(~Exists(sightings)),
            "must be judged without the outcome, and you have seen their later weather",
        )


def open_to(rater: Rater, campaign: Campaign, *, arbitrating: bool = False) -> QuerySet[Seat]:
    """The unsealed seats that they could take, whether or not somebody holds them now."""
    kind = (
        Q(number=ARBITRATION, item__state=Item.State.DISPUTED) if arbitrating else Q(number__gt=ARBITRATION)
    )
    return campaign.seats.filter(kind, *(met for met, _ in _conditions(rater, campaign)), sealed_at=None)


def why_none_free(rater: Rater, campaign: Campaign) -> str:
    """Of the items that still need a label, how many each condition keeps from them."""
    seats = campaign.seats.filter(sealed_at=None, number__gt=ARBITRATION)
    if not (left := seats.values("item").distinct().count()):
        return "Every item has all its raters' labels."
    reasons = []
    for met, unmet in (*_conditions(rater, campaign), (Q(rater=None), "are held by others for now")):
        seats = seats.filter(met)
        before, left = left, left and seats.values("item").distinct().count()
        reasons += [f"{before - left} {unmet}"] * (before > left)
    return f"Of the items that are left, {'; '.join(reasons)}."


@transaction.atomic
def claim(
    rater: Rater, campaign: Campaign, *, arbitrating: bool = False, after: Seat | None = None
) -> Seat | None:
    """The seat that they hold (other than `after`), or else a free one at random. Half-done items come first."""
    lock_rater(rater)
    if campaign not in raters.campaigns_for(rater):
        raise Refusal("This campaign is closed, or you are not in its pool.")
    if not campaign.members.filter(rater=rater, practice__isnull=False).exists():
        raise Refusal("The practice round comes first.")
    expire_leases()
    mine = held_seats().filter(rater=rater)
    # Another campaign's item could show this one's labels, or its weather at a later time.
    for seat in mine.exclude(campaign=campaign):
        if seat.draft:
            raise Refusal(f"Finish or hand back your item in {seat.campaign.name} first.")
        vacate(seat, Pass.Why.RETURNED)
    mine = mine.filter(Q(number=ARBITRATION) if arbitrating else ~Q(number=ARBITRATION))
    if held := mine.exclude(pk__in=[after.pk] if after else []).order_by("opened_at").first():
        return held
    free = open_to(rater, campaign, arbitrating=arbitrating).filter(rater=None).order_by("key")
    free, start = free.select_for_update(skip_locked=True, of=["self"]), random_key()
    tries = (
        free.filter(side, pressing=first)
        for first in (True, False)
        for side in (Q(key__gte=start), Q(key__lt=start))
    )
    if not (taken := next(filter(None, (query.first() for query in tries)), None)):
        return None
    earlier = rater.passes.filter(item=taken.item_id).order_by("id").last()
    taken.rater, taken.draft = rater, earlier.draft if earlier else {}
    _renew(taken)
    return taken


def _renew(seat: Seat) -> None:
    seat.lease_until = timezone.now() + (LEASE_WITH_DRAFT if seat.draft else LEASE)
    seat.save()


@transaction.atomic
def expire_leases() -> None:
    for seat in held_seats().filter(lease_until__lt=timezone.now()).select_for_update(skip_locked=True):
        vacate(seat, Pass.Why.RETURNED)


@contextmanager
def _working(seat: Seat) -> Iterator[Seat]:
    """The seat as it now is, locked, with the time since their last sign of work added."""
    assert seat.rater
    with transaction.atomic():
        seconds = raters.count_time(seat.rater, seat.campaign)
        Item.objects.select_for_update(no_key=True).values("pk").get(pk=seat.item_id)
        if not (locked := Seat.objects.select_for_update().filter(pk=seat.pk, rater=seat.rater).first()):
            raise Refusal("This item is no longer yours: it was handed back, or its lease ran out.")
        locked.seconds += seconds
        yield locked


def touch(seat: Seat) -> None:
    with _working(seat) as locked:
        if not locked.sealed_at:
            locked.opened_at = locked.opened_at or timezone.now()
            _renew(locked)


def save_draft(seat: Seat, draft: Mapping[str, Any], revision: int) -> int:
    """Returns the new revision once it is committed. Sending the same draft again does no harm."""
    if len(json.dumps(draft)) > LARGEST_DRAFT:
        raise Refusal("The draft is too long.")
    with _working(seat) as locked:
        if locked.sealed_at:
            raise Refusal("This label is sealed. Reload the page to amend it.")
        if draft != locked.draft:
            if revision != locked.revision:
                raise StaleDraft(locked)
            locked.draft, locked.revision = dict(draft), revision + 1
        _renew(locked)
    return locked.revision


def cleaned(item: Item, given: Mapping[str, Any]) -> Answers:
    from annotation.gold.showing import marked_text

    rubric = item.campaign.rubric
    spans = any(question.kind == "span" and given.get(question.key) for question in rubric.questions)
    return rubric.clean(given, len(marked_text(item)) if spans else 0)


def _reason(text: str, what: str) -> str:
    if not text.strip():
        raise Refusal(f"{what} needs a reason.")
    return text.strip()[:LONGEST_TEXT]


def seal(seat: Seat, given: Mapping[str, Any], revision: int = 0, reason: str = "") -> None:
    answers = cleaned(seat.item, given)
    reason = _reason(reason, "An arbitration") if seat.arbitrates else ""
    with _working(seat) as locked:
        if locked.sealed_at:
            if answers == locked.answers:
                return
            raise Refusal("This label is already sealed. Reload the page to amend it.")
        if revision != locked.revision and any(
            given.get(key) != value for key, value in locked.draft.items()
        ):
            raise StaleDraft(locked)
        locked.answers, locked.reason, locked.draft = answers, reason, {}
        locked.sealed_at, locked.lease_until = timezone.now(), None
        locked.save()
        resolve(seat.item_id)


def amend(seat: Seat, given: Mapping[str, Any], reason: str) -> None:
    assert seat.rater and seat.rater.user
    answers, reason, item = cleaned(seat.item, given), _reason(reason, "An amendment"), seat.item
    if item.campaign.blind and raters.seen_by(seat.rater.user).filter(
        subject__in=[item.subject_id, item.episode_id]
    ):
        raise Refusal("You have since seen this item's labels or score, so an amendment would not be blind.")
    with _working(seat) as locked:
        if not locked.sealed_at or not item.campaign.open:
            raise Refusal("Only a sealed label in an open campaign can be amended.")
        if answers != locked.current:
            Amendment.objects.create(seat=locked, answers=answers, reason=reason)
            resolve(seat.item_id)


def give_up(seat: Seat, why: str, note: str = "") -> None:
    note = _reason(note, "A flag") if why == Pass.Why.FLAGGED else ""
    with _working(seat) as locked:
        vacate(locked, why, note)
