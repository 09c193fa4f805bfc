"""Walks the URL configuration, so a new route is covered the moment it exists."""

import json
import re
import uuid

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import URLResolver, get_resolver, resolve
from rest_framework.permissions import AllowAny

from wrb_web.accounts.access import AccessMiddleware, is_rest_view
from wrb_web.accounts.api import DenyAll
from wrb_web.accounts.links import links_for
from wrb_web.accounts.models import Role

OPEN_TO_STRANGERS = (
    "healthz",
    "sign-in/",
    "sign-out/",
    "join/",
    "leaderboard/",
    "api/schema/",
    "api/leaderboard/",
)
SAMPLES = {"uuid": str(uuid.uuid4()), "int": "1"}


def routes(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + str(entry.pattern)
        yield from routes(entry, route) if isinstance(entry, URLResolver) else [(route, entry.callback)]


def sample_path(route):
    path = "/" + re.sub(r"<(?:(\w+):)?\w+>", lambda part: SAMPLES.get(part[1], "1"), route)
    resolve(path)  # Fails on a converter that SAMPLES does not know.
    return path


def meant_for_strangers(route, view):
    """Both listed here and marked public, so that neither slip alone opens a route unnoticed."""
    if not route.startswith(OPEN_TO_STRANGERS):
        return False
    return view.access.strangers if hasattr(view, "access") else AllowAny in view.cls.permission_classes


def test_every_route_says_who_may_open_it():
    def marked(view):
        return hasattr(view, "access") or (is_rest_view(view) and DenyAll not in view.cls.permission_classes)

    assert [route for route, view in routes() if not marked(view)] == []


@pytest.mark.parametrize("method", ["get", "post"])
def test_every_route_refuses_strangers(client, db, method):
    closed = [sample_path(route) for route, view in routes() if not meant_for_strangers(route, view)]
    assert "/people/" in closed
    for path in [*closed, "/api/no-such-thing/"]:
        response = getattr(client, method)(path)
        if path.startswith("/api/"):
            assert response.status_code in (401, 403), path
        else:
            assert response.get("Location", "").startswith("/sign-in/?next="), path


def test_a_view_without_a_mark_refuses_even_an_admin(rf, make_user):
    request = rf.get("/")
    request.user = make_user("admin")
    with pytest.raises(PermissionDenied):
        AccessMiddleware(lambda request: None).process_view(request, lambda request: None)


@pytest.mark.parametrize("role", Role.values)
def test_every_link_opens_for_those_who_see_it(client_as, role):
    client = client_as(role)
    for path in ["/", *(link.url for link in links_for(client.user))]:
        response = client.get(path, follow=True)
        assert response.status_code == 200, path
        assert "default-src 'self'" in response["Content-Security-Policy"]


def test_health_and_the_schema_are_open(client, db):
    assert client.get("/healthz").json() == {"ready": True, "database": True, "workers": False}
    assert json.loads(client.get("/api/schema/").content)["openapi"].startswith("3.")
