"""Blindness follows the assignment: whoever holds an unfinished blind seat can open little else.

Routes are closed unless they are listed here, so a page that is added later cannot leak.
"""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from annotation.gold import raters, seats
from annotation.gold.models import LiveQuestion
from wrb_web.accounts.access import is_api
from wrb_web.accounts.api import find_token
from wrb_web.accounts.models import User

_OPEN_MODULES = (
    "annotation.gold.views.joining",
    "annotation.gold.views.labelling",
    "annotation.gold.views.evidence",
    "annotation.gold.views.live",
    "wrb_web.accounts.",
    "wrb_web.site.views",
    "django.contrib.auth.",
    "agentrun.api.",  # It serves only a caller's own runs, which they are never given to judge.
)
_OPEN_ROUTES = ("evidence:plot",)  # An empty plot, which every map needs.
_UNBLINDING = ("viewer", "leaderboard")
CLOSED = "You hold an item to judge blind, so this is closed until you finish it or hand it back."


def is_blinded(user: User) -> bool:
    held = seats.held_seats().filter(rater__user=user, campaign__blind=True)
    if held.exists():
        seats.expire_leases()
        if held.exists():
            return True
    return LiveQuestion.objects.filter(
        rater__user=user, reply__isnull=True, deadline__gt=timezone.now()
    ).exists()


def _callers(request: HttpRequest) -> list[User]:
    secret = request.headers.get("Authorization", "").partition(" ")[2].strip()
    token = find_token(secret) if secret else None
    return [user for user in (request.user, token and token.user) if isinstance(user, User)]


class BlindnessMiddleware(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], _: Any, kwargs: dict[str, Any]
    ) -> HttpResponse | None:
        route = request.resolver_match
        if not route or view.__module__.startswith(_OPEN_MODULES) or route.view_name in _OPEN_ROUTES:
            return None
        for user in _callers(request):
            if is_blinded(user):
                if is_api(request) or request.headers.get("HX-Request"):
                    return JsonResponse({"detail": CLOSED}, status=403)
                return render(request, "gold/closed.html", {"detail": CLOSED}, status=403)
            if route.namespace in _UNBLINDING:
                raters.note_seen(user, (kwargs[key] for key in ("episode_id", "other_id") if key in kwargs))
        return None
