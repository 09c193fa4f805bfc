"""The seats that raters hold, and giving them up."""

from django.db import transaction
from django.db.models import QuerySet

from annotation.gold.models import Pass, Rater, Seat
from benchmark.contracts.errors import Refusal
from wrb_web.accounts.models import Role


def held_seats() -> QuerySet[Seat]:
    return Seat.objects.filter(lease_until__isnull=False)


def lock_rater(rater: Rater) -> None:
    if not Rater.objects.select_for_update(no_key=True).filter(pk=rater.pk, withdrawn_at=None).values("pk"):
        raise Refusal("You have withdrawn.")


def vacate(seat: Seat, why: str, note: str = "") -> None:
    assert seat.rater and seat.rater.user
    # Once it is out of their hands, a researcher can look up whose item it was.
    final = why != Pass.Why.RETURNED or bool(seat.opened_at and seat.rater.user.may_act_as(Role.RESEARCHER))
    if (
        held_seats()
        .filter(pk=seat.pk, rater=seat.rater)
        .update(rater=None, lease_until=None, opened_at=None, draft={}, revision=0, seconds=0)
    ):
        Pass.objects.create(
            item_id=seat.item_id, rater=seat.rater, why=why, final=final, note=note, draft=seat.draft
        )


@transaction.atomic
def return_all(rater: Rater) -> None:
    lock_rater(rater)
    for seat in held_seats().filter(rater=rater).select_for_update():
        vacate(seat, Pass.Why.RETURNED)
