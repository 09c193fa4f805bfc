"""Starts the product that is on the path, and runs its commands in this process, which saves importing it for each."""

import io
import json
import os
from typing import Any

import django
from django.core.management import call_command, get_commands, load_command_class


def start() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "wrb_web.settings"
    django.setup()
    from wrb_web.launcher.database import ensure_database

    ensure_database(migrate=True)


def wrb(name: str, *arguments: object) -> Any:
    """The command's JSON document. If it reports faults, the process ends with them."""
    output = io.StringIO()
    command = load_command_class(get_commands()[name], name)
    try:
        call_command(command, *map(str, arguments), "--json", stdout=output, stderr=io.StringIO())
    except SystemExit:
        raise SystemExit(f"wrb {name} {arguments} failed: {output.getvalue()[:4000]}") from None
    return json.loads(output.getvalue())
