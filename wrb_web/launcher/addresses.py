"""Where the database is, in the forms that Django and the broker want."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from benchmark.contracts.errors import Refusal
from wrb_web.home import socket_folder

PRIVATE_NAME = "wrb"
PRIVATE_PORT = "5432"  # Only names the socket file: the private server listens on no network port.


def database_settings(home: Path, url: str | None) -> dict[str, Any]:
    common = {"ENGINE": "django.db.backends.postgresql", "CONN_HEALTH_CHECKS": True}
    if not url:
        private = {"NAME": PRIVATE_NAME, "USER": PRIVATE_NAME, "PASSWORD": "", "PORT": PRIVATE_PORT}
        return {**common, **private, "HOST": str(socket_folder(home)), "OPTIONS": {}}
    wrong = Refusal("WRB_DATABASE_URL: expected postgresql://USER:PASSWORD@HOST:PORT/DATABASE.")
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise wrong from None
    options = dict(parse_qsl(parts.query))
    host = options.pop("host", unquote(parts.hostname or ""))
    if parts.scheme not in ("postgres", "postgresql") or not parts.path.strip("/") or not host:
        raise wrong
    return {
        **common,
        "NAME": unquote(parts.path[1:]),
        "USER": options.pop("user", unquote(parts.username or "")),
        "PASSWORD": options.pop("password", unquote(parts.password or "")),
        "HOST": host,
        "PORT": options.pop("port", str(port or 5432)),
        "OPTIONS": {"connect_timeout": "10", **options},
    }


def broker_connection(database: dict[str, Any]) -> str:
    """The PGMQ client's `conn_string` for the same database."""
    # The client drops every other keyword, so TLS options reach it through libpq's environment.
    for option, value in database["OPTIONS"].items():
        if option.startswith("ssl"):
            os.environ.setdefault(f"PG{option.upper()}", value)
    host, port, name = database["HOST"], database["PORT"], database["NAME"]
    user = database["USER"] or os.environ.get("PGUSER") or os.environ.get("USER", "")
    password = database["PASSWORD"] or os.environ.get("PGPASSWORD", "")
    if host.startswith("/"):
        return f"host={host} port={port} dbname={name} user={user} password={password or 'unused'}"
    # The client pastes the password into a keyword string as it is, so it is quoted for libpq here.
    quoted = "'" + password.replace("\\", "\\\\").replace("'", "\\'") + "'"
    host = f"[{host}]" if ":" in host else host
    return f"postgresql://{quote(user, safe='')}:{quote(quoted, safe='')}@{host}:{port}/{quote(name)}"
