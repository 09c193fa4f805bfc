"""Warns a forecaster, once a session, before a page that shows truth."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from wrb_web.accounts.models import Role, User

_UNDERSTOOD = "understands_sightings"


def shows_truth(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def cautious(request: HttpRequest, **path: Any) -> HttpResponse:
        if isinstance(request.user, User) and request.user.has_role(Role.FORECASTER):
            if "understood" in request.GET:
                request.session[_UNDERSTOOD] = True
            if not request.session.get(_UNDERSTOOD):
                return render(request, "viewer/caution.html")
        return view(request, **path)

    return cautious
