"""The base of every `wrb` command."""

import dataclasses
import json
import math
from argparse import ArgumentParser
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.core.management.base import BaseCommand

if TYPE_CHECKING:
    from wrb_web.accounts.models import User


class WrbCommand(BaseCommand):
    """Subclasses write `run` and `describe`. A `Refusal` ends the program with its message and status 2."""

    needs_database = True
    requires_system_checks = ()
    suppressed_base_arguments = {  # type: ignore[assignment]
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def add_options(self, parser: ArgumentParser) -> None:
        """Declare the command's own arguments."""

    def run(self, **options: Any) -> dict[str, Any]:
        """Do the work and return the JSON document."""
        raise NotImplementedError

    def describe(self, document: dict[str, Any]) -> str:
        """The document that `run` returned, as text for a person."""
        return "\n".join(f"{key}: {value}" for key, value in to_json(document).items())

    def failed(self, document: dict[str, Any]) -> bool:
        """Whether to exit with status 1 after printing, as a check that found faults does."""
        return False

    def progress(self, text: str) -> None:
        self.stderr.write(text, style_func=str)
        self.stderr.flush()

    @property
    def admin(self) -> "User":
        """The account that commands act as."""
        from wrb_web.accounts.services import first_admin

        return first_admin()

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_options(parser)
        parser.add_argument("--json", action="store_true", help="print one JSON document")

    def handle(self, *args: Any, **options: Any) -> None:
        if self.needs_database:
            from wrb_web.launcher.database import ensure_database

            ensure_database(say=self.progress)
        document = self.run(**options)
        if options["json"]:
            self.stdout.write(json.dumps(to_json(document), indent=2, ensure_ascii=False, allow_nan=False))
        elif text := self.describe(document):
            self.stdout.write(text)
        if self.failed(document):
            raise SystemExit(1)


def to_json(value: Any) -> Any:
    """Plain JSON values: times in ISO 8601 UTC, durations in seconds, undefined numbers as null."""
    if isinstance(value, Enum):
        return to_json(value.value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, datetime):
        if value != value:  # pandas' NaT
            return None
        moment = value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
        return moment.isoformat().replace("+00:00", "Z")
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, date | UUID | PurePath):
        return str(value)
    if isinstance(value, Mapping):
        return {str(to_json(key)): to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(to_json(item) for item in value)
    if hasattr(value, "model_dump"):
        return to_json(value.model_dump())
    if dataclasses.is_dataclass(value):
        return {field.name: to_json(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if hasattr(value, "dtype"):
        if value.dtype.kind in "Mm":  # NumPy turns nanosecond times into bare integers.
            value = value.astype(f"{value.dtype.kind}8[us]")
        return to_json(value.tolist())
    raise TypeError(f"{type(value).__name__} has no JSON form")
