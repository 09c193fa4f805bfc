from dataclasses import asdict

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from wrb_web.accounts.access import public
from wrb_web.accounts.links import landing_link
from wrb_web.accounts.models import User
from wrb_web.launcher.instance import starting_lock
from wrb_web.launcher.locks import is_held
from wrb_web.leaderboard.models import Version
from wrb_web.site.health import look


@public
def home(request: HttpRequest) -> HttpResponse:
    """A visitor lands on the public board, if there is one."""
    if not isinstance(request.user, User):
        if Version.objects.filter(release__public=True).exists():
            return redirect("leaderboard:latest")
        return redirect_to_login(request.get_full_path())
    return _own_home(request, request.user)


@require_safe
def _own_home(request: HttpRequest, user: User) -> HttpResponse:
    if user.roles and (link := landing_link(user)):
        return redirect(link.url)
    return render(request, "site/home.html")


@public
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    found = look()
    ready = found.database and found.broker and not is_held(starting_lock(settings.WRB_HOME))
    response = JsonResponse({"ready": ready, **asdict(found)}, status=200 if ready else 503)
    response._has_been_logged = True  # type: ignore[attr-defined]  # Django would log every early poll.
    return response
