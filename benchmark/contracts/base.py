"""What all contracts share: strict, frozen records, UTC times and one canonical JSON text."""

import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC)
    except OverflowError:
        raise ValueError("in UTC it lies outside the years 1 to 9999") from None


UtcTime = Annotated[AwareDatetime, AfterValidator(_in_utc)]
_BETWEEN_PARTS = "\x1f"


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def iso(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def canonical_json(value: Any) -> str:
    """The one text that a JSON value is hashed as."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def digest(*parts: object) -> str:
    return hashlib.sha256(_BETWEEN_PARTS.join(map(str, parts)).encode()).hexdigest()


class RunningDigest:
    """`digest` of parts that are too many to hold."""

    def __init__(self) -> None:
        self._hash, self._before_next = hashlib.sha256(), ""

    def add(self, part: str) -> None:
        self._hash.update((self._before_next + part).encode())
        self._before_next = _BETWEEN_PARTS

    def digest(self) -> str:
        return self._hash.hexdigest()


def file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def derive_seed(*parts: object) -> int:
    """A 63-bit seed that depends on the parts alone, on every machine and in every process."""
    return int(digest(*parts)[:16], 16) >> 1


def with_units(value: float, units: str) -> str:
    """CF writes the unit of a count as "1", which a reader would take for a second number."""
    return f"{value:g}" if units == "1" else f"{value:g} {units}"
