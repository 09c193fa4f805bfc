"""Finds the apps and their optional modules, so that adding an app edits no central list."""

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

PACKAGES = ("wrb_web", "benchmark", "agentrun", "annotation")
SOURCE_ROOT = Path(__file__).resolve().parent.parent


def app_names() -> list[str]:
    """Every direct sub-package that has an apps.py."""
    return [
        f"{package}.{marker.parent.name}"
        for package in PACKAGES
        for marker in sorted((SOURCE_ROOT / package).glob("*/apps.py"))
    ]


def apps_with(name: str) -> list[str]:
    return [app for app in app_names() if find_spec(f"{app}.{name}")]


def app_modules(name: str) -> Iterator[ModuleType]:
    """The module called `name` of each app that has one."""
    for app in apps_with(name):
        yield import_module(f"{app}.{name}")
