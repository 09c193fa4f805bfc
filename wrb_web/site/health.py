"""Whether the database, the workers and the broker answer, found out within a fixed time."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psycopg
from django.conf import settings
from django.db import connection

from wrb_web.jobs.presence import ANY_WORKER

PATIENCE_SECONDS = 2
_lock = threading.Lock()
_under_way: dict[Callable[[], bool], Future[bool | None]] = {}


@dataclass(frozen=True)
class Health:
    database: bool
    workers: bool
    broker: bool


def _workers_running() -> bool:
    """On a connection of its own: the pool may be used up, and waits for a database that is down."""
    parameters: dict[str, Any] = connection.get_connection_params() | {"connect_timeout": PATIENCE_SECONDS}
    with psycopg.connect(**parameters, tcp_user_timeout=1000 * PATIENCE_SECONDS) as database:
        return database.execute(ANY_WORKER).fetchone() is not None


def _broker_answers() -> bool:
    from wrb_web.celery import app

    timeouts = dict.fromkeys(("socket_timeout", "socket_connect_timeout"), PATIENCE_SECONDS)
    with app.connection_for_write(connect_timeout=PATIENCE_SECONDS, transport_options=timeouts) as broker:
        broker.ensure_connection(max_retries=0)
    return True


def _ask(probe: Callable[[], bool]) -> Future[bool | None]:
    """Runs a probe on a thread, and gives None if it fails. Callers share one that is under way."""

    def run(answer: Future[bool | None]) -> None:
        found = None
        with suppress(Exception):  # Each service's client has errors of its own.
            found = probe()
        answer.set_result(found)

    with _lock:
        if probe not in _under_way or _under_way[probe].done():
            _under_way[probe] = Future()
            threading.Thread(target=run, args=[_under_way[probe]], daemon=True).start()
        return _under_way[probe]


def look() -> Health:
    """A service that has not answered within `PATIENCE_SECONDS` counts as down."""
    asked = [_ask(_workers_running), *([_ask(_broker_answers)] if settings.WRB_BROKER_URL else [])]
    wait(asked, PATIENCE_SECONDS)
    answers = [answer.result() if answer.done() else None for answer in asked]
    # The default broker lives in the database, so the last answer stands for it either way.
    return Health(database=answers[0] is not None, workers=bool(answers[0]), broker=answers[-1] is not None)
