from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from wrb_web.accounts.access import SignedInRequest, public, signed_in
from wrb_web.accounts.links import landing_link
from wrb_web.jobs.services import workers_running


@signed_in
@require_safe
def home(request: SignedInRequest) -> HttpResponse:
    if link := landing_link(request.user):
        return redirect(link.url)
    return render(request, "site/home.html")


@public
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    try:
        connection.ensure_connection()
        return JsonResponse({"database": True, "workers": workers_running()})
    except Error:
        return JsonResponse({"database": False, "workers": False}, status=503)
