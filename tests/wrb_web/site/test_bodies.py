import json

import pytest
from asgiref.sync import async_to_sync
from django.core.asgi import get_asgi_application

from wrb_web.accounts.services import issue_token
from wrb_web.bodies import with_limits

MIB = 2**20
FORM = {"content-type": "multipart/form-data; boundary=x"}


@pytest.fixture
def post(kept_connection):
    """Sends mebibyte after mebibyte. Gives the status, the reply and how many the server took."""
    application = with_limits(get_asgi_application())

    async def send_body(path, mebibytes, headers, kind="http"):
        taken, replies = 0, []

        async def receive():
            nonlocal taken
            taken += 1
            return {"type": "http.request", "body": b" " * MIB, "more_body": taken < mebibytes}

        async def send(message):
            replies.append(message)

        pairs = [(name.encode(), str(value).encode()) for name, value in headers.items()]
        await application({"type": kind, "method": "POST", "path": path, "headers": pairs}, receive, send)
        return replies, taken

    return async_to_sync(send_body)


def test_a_body_that_states_too_great_a_length_is_refused_unread(post):
    (start, body), taken = post("/api/runs/", 3, {"content-length": 3 * MIB})
    assert (start["status"], taken) == (413, 0)
    assert json.loads(body["body"]) == {"detail": "The request is larger than the limit of 2.5 MiB."}


def test_a_body_of_no_stated_length_is_cut_off_at_the_limit(post):
    (start, _), taken = post("/sign-in/", 10_000, {})
    assert (start["status"], taken) == (413, 3)


def test_only_somebody_known_may_send_files_and_only_up_to_the_views_limit(post, client_as):
    client = client_as("analyst")
    cookie = {"cookie": f"sessionid={client.cookies['sessionid'].value}"}
    token = {"authorization": f"Bearer {issue_token(client.user, 'test', ['write'])[1]}"}
    for path, credentials, mebibytes, words in [
        ("/analyst/regions/", {}, 3, b"Sign in"),
        ("/api/analyst/regions/", {"authorization": "Bearer made-up"}, 3, b"Sign in"),
        ("/analyst/regions/", cookie, 7, b"limit of 5 MiB"),
        ("/api/analyst/regions/", token, 7, b"limit of 5 MiB"),
        ("/api/runs/", token, 3, b"limit of 2.5 MiB"),
    ]:
        (start, body), taken = post(path, 10_000, FORM | credentials)
        assert (start["status"], taken) == (413, mebibytes), path
        assert words in body["body"]


def test_no_websocket_is_accepted(post):
    assert post("/desk/", 1, {}, "websocket") == ([{"type": "websocket.close"}], 0)


def test_only_somebody_known_may_send_a_large_tool_call(post, make_user):
    path = "/api/episodes/00000000-0000-0000-0000-000000000000/calls/"
    token = {"authorization": f"Bearer {issue_token(make_user('researcher'), 'test', ['episodes'])[1]}"}
    assert [post(path, 10_000, credentials)[1] for credentials in ({}, token)] == [3, 17]
