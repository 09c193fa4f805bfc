"""Holds the URL configuration to access.txt, so that a new route fails until somebody says who may open it."""

import json
import re
import uuid
from copy import deepcopy
from pathlib import Path

import pytest
from django.core.cache import cache
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.urls import URLResolver, get_resolver, resolve

from annotation.gold.raters import consent
from wrb_web.accounts.access import AccessMiddleware
from wrb_web.accounts.links import links_for
from wrb_web.accounts.models import Role

SAMPLES = {"uuid": str(uuid.uuid4()), "int": "1"}


def routes(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + str(entry.pattern)
        yield from routes(entry, route) if isinstance(entry, URLResolver) else [(route, entry.callback)]


def sample_path(route):
    path = "/" + re.sub(r"<(?:(\w+):)?\w+>", lambda part: SAMPLES.get(part[1], "1"), route)
    resolve(path)  # Fails on a converter that SAMPLES does not know.
    return path


def access_table():
    table = {}
    for line in Path(__file__).with_name("access.txt").read_text().splitlines():
        if line.startswith("["):
            allowed = set(line.strip("[]").split())
        elif line.startswith("/"):
            assert line[1:] not in table, f"{line} is listed twice"
            table[line[1:]] = allowed
    return table


def test_the_table_lists_every_route_and_no_other():
    assert set(access_table()) == {route for route, _ in routes()}


def turned_away(response):
    return response.status_code in (401, 403) or response.get("Location", "").startswith("/sign-in/?next=")


@pytest.mark.parametrize("role", ["stranger", "no role", *Role.values])
def test_every_route_against_every_role(client, client_as, role):
    cache.clear()
    if role != "stranger":
        client = client_as(*{role} - {"no role"})
        consent(client.user)
    held = {"anybody"} if role == "stranger" else {"anybody", "signed-in", role}
    wrong, cookies = [], client.cookies
    for route, allowed in access_table().items():
        for method in ("get", "post"):
            client.cookies = deepcopy(cookies)  # Some routes sign the visitor out.
            with transaction.atomic():
                response = getattr(client, method)(sample_path(route))
                transaction.set_rollback(True)
            # A stranger is asked to sign in for a version that is not public, and here none is.
            unpublished = (
                role == "stranger" and "leaderboard/" in route and response.status_code in (302, 401)
            )
            if not unpublished and turned_away(response) == bool(role == "admin" or held & allowed):
                wrong.append(f"{method} /{route}: {response.status_code}")
            assert "default-src 'self'" in response["Content-Security-Policy"], route
    assert wrong == []


def test_a_stranger_cannot_tell_which_api_routes_exist(client, db):
    assert client.get("/api/no-such-thing/").status_code == 401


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


def test_health_and_the_schema_are_open(client, db):
    assert client.get("/healthz").json() == {
        "ready": True,
        "database": True,
        "workers": False,
        "broker": True,
    }
    assert json.loads(client.get("/api/schema/").content)["openapi"].startswith("3.")
