"""Frees the seats of somebody who cannot, or should not, finish them."""

from annotation.gold.models import Rater
from wrb_web.accounts.models import User


def free_seats(user: User, **_: object) -> int:
    """Receives `seats_wanted_back`. Their drafts are kept, as when they hand an item back themselves."""
    from annotation.gold import seats

    count = seats.held_seats().filter(rater__user=user).count()
    if count:
        seats.return_all(Rater.objects.get(user=user))
    return count
