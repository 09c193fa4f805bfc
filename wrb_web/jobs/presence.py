"""Whether any worker is alive. Each holds a shared database lock, which ends the moment its process does."""

import logging
import time

from django.db import Error, connection

_WORKER_LOCK = 0x77726202
ANY_WORKER = (
    "SELECT 1 FROM pg_locks JOIN pg_database ON pg_database.oid = database"
    f" WHERE locktype = 'advisory' AND objid = {_WORKER_LOCK} AND datname = current_database() LIMIT 1"
)
log = logging.getLogger(__name__)


def workers_running() -> bool:
    with connection.cursor() as cursor:
        cursor.execute(ANY_WORKER)
        return cursor.fetchone() is not None


def stay_present() -> None:
    """Never returns. Takes the lock again after a restart of the database."""
    while True:
        try:
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_lock_shared(%s)", [_WORKER_LOCK])
                while True:
                    time.sleep(2)
                    cursor.execute("SELECT 1")
        except Error:
            log.warning("Lost the database; trying again")
            connection.close()
            time.sleep(1)
