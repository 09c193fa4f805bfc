from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404

from annotation.gold.models import Rater, Seat
from annotation.gold.raters import CONSENT_VERSION, RATING_ROLES
from wrb_web.accounts.access import SignedInRequest, roles_required

rating = roles_required(*RATING_ROLES)


def find_rater(request: SignedInRequest) -> Rater | None:
    return (
        Rater.objects.select_related("user")
        .filter(user=request.user, consent_version=CONSENT_VERSION)
        .first()
    )


def rater_of(request: SignedInRequest) -> Rater:
    if not (rater := find_rater(request)):
        raise PermissionDenied("Your consent comes first. Open Queue to give it.")
    return rater


def own_seat(request: SignedInRequest, seat_id: UUID) -> Seat:
    seats = Seat.objects.select_related("rater__user", "campaign__rubric_version", "item")
    seat = get_object_or_404(seats, pk=seat_id, rater__user=request.user)
    seat.item.campaign = seat.campaign
    return seat
