"""Finds the release's public functions and classes that today's code no longer has."""

import ast
import os
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import django

from wrb_web.discovery import PACKAGES

_CALLED_BY_DJANGO = {
    "migrations",
    "management",
    "views",
    "forms",
    "serializers",
    "jobs.py",
    "tasks.py",
    "demo.py",
}
"""Programs reach these through routes and commands, and do not import them."""


def _is_glue(path: Path) -> bool:
    return path.stem.endswith("views") or not _CALLED_BY_DJANGO.isdisjoint((*path.parts, path.stem))


def missing_names(release: Path) -> Iterator[str]:
    os.environ["DJANGO_SETTINGS_MODULE"] = "wrb_web.settings"
    django.setup()
    for path in sorted(
        file.relative_to(release) for name in PACKAGES for file in (release / name).rglob("*.py")
    ):
        defined = (
            n
            for n in ast.parse((release / path).read_bytes()).body
            if isinstance(n, ast.FunctionDef | ast.ClassDef)
        )
        if _is_glue(path) or not (names := [node.name for node in defined if not node.name.startswith("_")]):
            continue
        dotted = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
        try:
            module = import_module(dotted)
        except ImportError as error:
            yield f"{dotted}: {error}"
        else:
            yield from (f"{dotted}.{name}" for name in names if not hasattr(module, name))
