"""Saves the database and the store in a folder, and restores them into an empty installation."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.utils import timezone

from benchmark.contracts.base import file_sha256, iso
from benchmark.contracts.errors import Refusal
from benchmark.evidence import store
from benchmark.ranking.bundle import file_faults_of
from wrb_web.jobs.models import Job
from wrb_web.launcher.binaries import postgres_bin
from wrb_web.launcher.database import ensure_database

FORMAT = "wrb-backup-1"
_DUMP, _MANIFEST = "database.dump", "backup.json"
Say = Callable[[str], None]


def _server_version() -> int:
    with connection.cursor() as cursor:
        cursor.execute("SHOW server_version_num")
        return int(cursor.fetchone()[0]) // 10_000


def _programs(say: Say) -> Path:
    """Of the server's own major version: what a later pg_dump writes, the server cannot take back."""
    version = _server_version()
    try:
        folder = postgres_bin(settings.WRB_HOME, str(version), say)
        said = subprocess.run([folder / "pg_dump", "--version"], capture_output=True, text=True).stdout
    except (Refusal, OSError) as error:
        said = str(error).partition("\n")[0]
    else:
        if re.search(rf"\(PostgreSQL\) {version}\D", said):
            return folder
    raise Refusal(
        f"The database is PostgreSQL {version}. Set WRB_POSTGRES_BIN to a folder with that version's programs."
        f" Found: {said.strip()}"
    )


def _postgres(program: Path, *arguments: object) -> None:
    given = connection.settings_dict
    names = {"PGHOST": "HOST", "PGPORT": "PORT", "PGUSER": "USER", "PGPASSWORD": "PASSWORD"}
    environment = {**os.environ, **{variable: str(given[key]) for variable, key in names.items()}}
    for option, value in given["OPTIONS"].items():
        if option.startswith("ssl"):
            environment[f"PG{option.upper()}"] = value
    command = [
        str(program),
        "--no-owner",
        "--no-privileges",
        "--dbname",
        given["NAME"],
        *map(str, arguments),
    ]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise Refusal(f"{program.name} failed: {done.stderr.strip()[-500:]}")


def back_up(folder: Path, say: Say) -> dict[str, Any]:
    """Safe while the server runs: files are stored before their rows, so the later copy has all that the dump names."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal(f"{folder}: it is not an empty folder; name a new one")
    pg_dump = _programs(say) / "pg_dump"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        say("Saving the database")
        _postgres(pg_dump, "--format=custom", "--exclude-table-data=pgmq.[qa]_*", "--file", folder / _DUMP)
        say("Saving the store")
        kept = store.current()
        for name in kept.fs.find(f"{kept.root}/{store.LAYOUT}"):
            if not name.endswith(".partial"):
                (target := folder / "store" / name.removeprefix(f"{kept.root}/")).parent.mkdir(
                    parents=True, exist_ok=True
                )
                kept.fs.get_file(name, str(target))
        files = {
            path.relative_to(folder).as_posix(): file_sha256(path)
            for path in folder.rglob("*")
            if path.is_file()
        }
        # Written last, so that a backup that was cut off is not taken for a whole one.
        about = {"format": FORMAT, "made": iso(timezone.now()), "postgresql": _server_version()}
        (folder / _MANIFEST).write_text(json.dumps({**about, "files": files}))
    except OSError as error:
        raise Refusal(f"{folder}: the backup cannot be written: {error.strerror}") from None
    return {"folder": folder, "files": len(files)}


def restore(folder: Path, say: Say) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["format"] != FORMAT:
            raise Refusal(
                f"{folder}: it is in the format {manifest['format']}, and this release reads {FORMAT}"
            )
        fault = next(file_faults_of(folder, manifest["files"]), None)
    except (OSError, ValueError, LookupError, TypeError):
        raise Refusal(f"{folder}: there is no readable {_MANIFEST}, so this is not a whole backup") from None
    if fault:
        raise Refusal(f"{folder}: {fault}; nothing was restored")
    ensure_database(migrate=False, say=say)
    _require_empty()
    if (needed := manifest.get("postgresql", 0)) > _server_version():
        raise Refusal(
            f"{folder}: it needs PostgreSQL {needed} or later, and the database is {_server_version()};"
            " nothing was restored"
        )
    pg_restore = _programs(say) / "pg_restore"
    say("Restoring the store")
    kept = store.current()
    with store.staging() as staging:
        for name in manifest["files"]:
            if name.startswith("store/"):
                kept.take(Path(shutil.copy(folder / name, staging.folder)), name.removeprefix("store/"))
    say("Restoring the database")
    with connection.cursor() as cursor:
        cursor.execute("DROP SCHEMA IF EXISTS pgmq, public CASCADE; CREATE SCHEMA public")
    _postgres(pg_restore, "--single-transaction", folder / _DUMP)
    ensure_database(say=say)
    Job.objects.filter(finished_at=None).update(sent_at=None)  # The broker's messages are not saved.
    return {"folder": folder, "files": len(manifest["files"]), "made": manifest["made"]}


def _require_empty() -> None:
    """Commands make an admin and little else, so an installation with nothing more than that counts as empty."""
    allowed = ("django_", "auth_", "accounts_user", "tasks_protocolversion")
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names(cursor):
            cursor.execute(
                f"SELECT count(*) FROM (SELECT FROM {connection.ops.quote_name(table)} LIMIT 2) AS few"
            )
            rows = cursor.fetchone()[0]
            if (rows and not table.startswith(allowed)) or (rows > 1 and table.startswith(allowed[2:])):
                raise Refusal(
                    f"{settings.WRB_HOME} already holds data ({table}); restore into a new WRB_HOME"
                )
