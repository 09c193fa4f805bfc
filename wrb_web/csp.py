"""The content security policy: nothing from another host, and no inline script."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

View = TypeVar("View", bound=Callable[..., Any])

# Bokeh writes inline styles, and draws from data: and blob: images.
_POLICY = (
    "default-src 'self'; script-src 'self'{eval}; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; font-src 'self' data:; object-src 'none'; base-uri 'self'; "
    "form-action 'self'; frame-ancestors 'none'"
)


def allow_eval(view: View) -> View:
    """Lets the view's page compile scripts, as Bokeh does for a CustomJS callback."""
    view.allows_eval = True  # type: ignore[attr-defined]
    return view


class ContentSecurityPolicyMiddleware(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        match = request.resolver_match
        extra = " 'unsafe-eval'" if match and getattr(match.func, "allows_eval", False) else ""
        response.headers.setdefault("Content-Security-Policy", _POLICY.format(eval=extra))
        return response
