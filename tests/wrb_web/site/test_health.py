"""/healthz answers whatever the services behind it do."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from kombu import Connection

from wrb_web.celery import app
from wrb_web.site import health


@pytest.fixture
def silent_port(monkeypatch):
    """A server of the test's own that takes connections and never says a word."""
    monkeypatch.setattr(health, "_under_way", {})
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


def test_a_database_that_never_answers_is_down(client, silent_port, monkeypatch):
    monkeypatch.setitem(connection.settings_dict, "HOST", "127.0.0.1")
    monkeypatch.setitem(connection.settings_dict, "PORT", silent_port)
    with ThreadPoolExecutor() as threads:
        reply = threads.submit(client.get, "/healthz").result(timeout=60)
    assert (reply.status_code, reply.json()["database"]) == (503, False)


def test_a_broker_that_never_answers_is_down(client, db, settings, silent_port, monkeypatch):
    settings.WRB_BROKER_URL = url = f"redis://127.0.0.1:{silent_port}/0"
    monkeypatch.setattr(app, "connection_for_write", lambda **options: Connection(url, **options))
    reply = client.get("/healthz")
    assert (reply.status_code, reply.json()["database"], reply.json()["broker"]) == (503, True, False)
