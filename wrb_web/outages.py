"""Telling a database that has gone away from a query that failed, and waiting for it."""

import time
from collections.abc import Callable
from typing import TypeVar

import psycopg
from django.db import Error, connection

T = TypeVar("T")
PATIENCE_SECONDS = 60
# Connection exceptions, and the server shutting down or starting up. The client's own errors have no code.
_OUTAGE_STATES = ("08", "57P")


def lost_database(error: BaseException | None) -> bool:
    """Whether this error, or one that caused it, says so."""
    while error:
        if isinstance(error, psycopg.OperationalError | psycopg.InterfaceError):
            return not error.sqlstate or error.sqlstate.startswith(_OUTAGE_STATES)
        error = error.__cause__
    return False


def patiently(work: Callable[[], T]) -> T:
    """Does `work` again after an outage. Call it outside transactions."""
    while True:
        try:
            return work()
        except Error as error:
            if not (lost_database(error) and _database_returns()):
                raise


def _database_returns() -> bool:
    """Waits for it on a new connection."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        connection.close()
        time.sleep(0.5)
        try:
            connection.ensure_connection()
        except Error:
            continue
        return True
    return False
