"""Limits on guessing passwords."""

import math
from datetime import timedelta

from django.utils import timezone

from wrb_web.accounts.models import SignInAttempt

WINDOW = timedelta(minutes=15)
# The tight limit is on the pair, so that one stranger cannot lock a person out everywhere.
LIMITS = {("username", "address"): 5, ("username",): 30, ("address",): 100}


class Throttled(Exception):
    def __init__(self, wait: timedelta) -> None:
        self.seconds = max(1, math.ceil(wait.total_seconds()))
        super().__init__(f"Too many failed attempts. Try again in {math.ceil(self.seconds / 60)} min.")


def _key(username: str) -> str:
    return username.upper()[:150]  # As the database compares usernames.


def begin_attempt(username: str, address: str) -> None:
    """Counts the attempt before its password is checked, so that attempts sent together all count."""
    now = timezone.now()
    SignInAttempt.objects.filter(at__lt=now - WINDOW).delete()
    attempt = SignInAttempt.objects.create(username=_key(username), address=address[:64])
    others = SignInAttempt.objects.exclude(pk=attempt.pk).order_by("-at")
    for fields, limit in LIMITS.items():
        alike = others.filter(**{field: getattr(attempt, field) for field in fields})
        for oldest in alike[limit - 1 : limit]:
            attempt.delete()  # A refused attempt does not lengthen the wait.
            raise Throttled(oldest.at + WINDOW - now)


def forget_attempts(username: str) -> None:
    SignInAttempt.objects.filter(username=_key(username)).delete()
