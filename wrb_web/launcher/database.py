"""Makes the database ready for a command."""

import sys
from collections.abc import Callable

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection

from benchmark.contracts.errors import Refusal
from wrb_web.discovery import SOURCE_ROOT, app_names
from wrb_web.launcher.postgres import PrivatePostgres

_MIGRATION_LOCK = 0x77726201


def _to_stderr(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def ensure_database(*, migrate: bool = True, say: Callable[[str], None] = _to_stderr) -> None:
    """Starts the private server if that is the one in use, and applies any new migrations."""
    if not settings.WRB_DATABASE_URL:
        PrivatePostgres(settings.WRB_HOME, say).start()
    try:
        connection.ensure_connection()
    except OperationalError as error:
        cause = str(error).strip().partition("\n")[0]
        raise Refusal(f"The database cannot be reached (see WRB_DATABASE_URL): {cause}") from error
    if not migrate or not _has_new_migrations():
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            if _has_new_migrations():
                say("Updating the database's tables")
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])


def _has_new_migrations() -> bool:
    """Compares file names with the record, which is far quicker than loading the migration graph."""
    wanted = {("sessions", "0001_initial")} | {
        (app.rpartition(".")[2], file.stem)
        for app in app_names()
        for file in SOURCE_ROOT.joinpath(*app.split("."), "migrations").glob("[0-9]*.py")
    }
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 WHERE to_regclass('django_migrations') IS NOT NULL")
        if not cursor.fetchone():
            return True
        cursor.execute("SELECT app, name FROM django_migrations")
        return not wanted <= set(cursor.fetchall())
