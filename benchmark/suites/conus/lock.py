"""The lock: what one build of conus-1 found, from which another lab builds the same suite."""

from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from benchmark.contracts.base import Record, UtcTime
from benchmark.contracts.errors import Refusal


class LockedFile(Record):
    name: str
    sha256: str
    uploaded: UtcTime | None


class LockedEvent(Record):
    """A lock is one of these a line."""

    format: Literal["wrb-lock-1"] = "wrb-lock-1"
    number: int
    time: UtcTime
    files: tuple[LockedFile, ...]
    gaps: tuple[str, ...]


def lock_lines(path: Path) -> list[int]:
    """Where each event's line starts, having checked them all."""
    starts = []
    try:
        with path.open("rb") as file:
            while line := file.readline():
                if line.strip():
                    starts.append(file.tell() - len(line))
                    if _parsed(line).number != len(starts):
                        raise Refusal(f"{path}: event {len(starts)} is missing from the lock")
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}") from error
    except (ValidationError, UnicodeDecodeError) as error:
        raise Refusal(
            f"{path}: event {len(starts)} is cut short, or this is not a lock of conus-1 in UTF-8"
        ) from error
    if not starts:
        raise Refusal(f"{path} is empty")
    return starts


def read_event(path: Path, start: int) -> LockedEvent:
    with path.open("rb") as file:
        file.seek(start)
        return _parsed(file.readline())


def _parsed(line: bytes) -> LockedEvent:
    return LockedEvent.model_validate_json(line.decode("utf-8-sig"))
