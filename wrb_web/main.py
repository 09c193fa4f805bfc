"""The `wrb` entry point."""

import codecs
import difflib
import io
import os
import sys

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.db import Error

from benchmark.contracts.errors import Refusal, StoreFault
from wrb_web.discovery import app_names
from wrb_web.outages import lost_database

# Django's own commands that connect to the database.
_NEED_SERVER = {"makemigrations", "migrate", "showmigrations", "sqlmigrate", "dbshell"}
_NEED_TABLES = {"shell", "dumpdata", "loaddata", "changepassword", "clearsessions", "runserver"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "wrb_web.settings"
    _speak_utf8()
    try:
        django.setup()
        _dispatch(sys.argv[1:])
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(2)
    except StoreFault as fault:
        sys.exit(str(fault))
    except Error as error:
        if not lost_database(error):
            raise
        sys.exit("The database went away. What was finished is kept; repeat the command when it is back.")
    except MemoryError:
        sys.exit("There is not enough memory for this. What was finished is kept; try a smaller input.")
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)


def _speak_utf8() -> None:
    """Under an ASCII locale, neither a Chinese question nor a degree sign could pass otherwise."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            plain = codecs.lookup(stream.encoding).name == "ascii"
            stream.reconfigure(encoding="utf-8" if plain else stream.encoding, errors="backslashreplace")


def _dispatch(arguments: list[str]) -> None:
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(_overview())
        return
    name = arguments[0]
    if name == "--version":
        from wrb_web import __version__

        print(f"wrb {__version__}")
        return
    if name != "help" and name not in get_commands():
        close = difflib.get_close_matches(name, _product_commands(), n=1)
        hint = f"Did you mean `wrb {close[0]}`?" if close else "`wrb --help` lists them."
        raise Refusal(f"{name}: no such command. {hint}")
    if name in _NEED_SERVER | _NEED_TABLES:
        from wrb_web.launcher.database import ensure_database

        ensure_database(migrate=name in _NEED_TABLES)
    execute_from_command_line(["wrb", *arguments])


def _product_commands() -> dict[str, str]:
    apps = app_names()
    return {name: app for name, app in sorted(get_commands().items()) if app in apps}


def _overview() -> str:
    lines = ["usage: wrb COMMAND [options]", ""]
    for name, app in _product_commands().items():
        summary = load_command_class(app, name).help.strip().partition("\n")[0].partition(". ")[0]
        lines.append(f"  {name:<13}{summary.rstrip('.')}")
    return "\n".join([*lines, "", "`wrb COMMAND --help` says more. With --json a command prints JSON."])
