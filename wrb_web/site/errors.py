"""Every error as a clear page, or as JSON under /api/."""

import sys
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from benchmark.contracts.errors import Refusal, StoreFault
from wrb_web.accounts.access import is_api, unauthenticated
from wrb_web.outages import lost_database
from wrb_web.turns import Crowded


def _error(request: HttpRequest, status: int, heading: str, detail: str) -> HttpResponse:
    # wrb.js shows the detail of a failed htmx request as a message.
    if is_api(request) or request.headers.get("HX-Request"):
        return JsonResponse({"detail": detail}, status=status)
    context = {"heading": heading, "detail": detail}
    if status >= 500:  # Without the request: the session and the database may be what failed.
        return HttpResponse(render_to_string("error.html", {**context, "bare": True}), status=status)
    return render(request, "error.html", context, status=status)


class RefusalMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, Refusal):
            return _error(request, 400, "That cannot be done", str(exception))
        if isinstance(exception, Crowded):
            return _error(request, 429, "The server is busy", f"{exception} Try again in a moment.")
        return None


def api_exception_handler(exception: Exception, context: dict[str, Any]) -> HttpResponse | None:
    from rest_framework.exceptions import ParseError
    from rest_framework.views import exception_handler

    if isinstance(exception, RecursionError) and "JSON" in str(exception):
        exception = ParseError("The body's JSON is nested too deeply.")
    return exception_handler(
        ParseError(str(exception)) if isinstance(exception, Refusal) else exception, context
    )


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    cause = (
        "is too large" if isinstance(exception, RequestDataTooBig) else "is malformed or names another host"
    )
    return _error(request, 400, "Bad request", f"The request {cause}.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 403, "Not open to you", str(exception) or "Your account may not open this page.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _error(request, 403, "The form has expired", "Go back, reload the page and send it again.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if is_api(request) and not request.user.is_authenticated and "Authorization" not in request.headers:
        return unauthenticated()
    return _error(request, 404, "Not found", "There is nothing at this address.")


def server_error(request: HttpRequest) -> HttpResponse:
    if lost_database(error := sys.exception()):
        response = _error(
            request, 503, "The database is away", "What was saved is kept. Try again in a moment."
        )
        response["Retry-After"] = "2"
        return response
    if isinstance(error, StoreFault):
        # Its message has checksums and addresses, which are not for participants.
        detail = "The store is full or out of reach, or a file in it is damaged. The server's log says which."
        return _error(request, 503, "The store has a fault", detail)
    return _error(request, 500, "Something went wrong", "The fault is ours, and is in the server's log.")
