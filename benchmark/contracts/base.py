"""What all contracts share: strict, frozen records, UTC times and one canonical JSON text."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict

UtcTime = Annotated[AwareDatetime, AfterValidator(lambda moment: moment.astimezone(UTC))]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def iso(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def canonical_json(value: Any) -> str:
    """The one text that a JSON value is hashed as."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def digest(*parts: object) -> str:
    return hashlib.sha256("\x1f".join(map(str, parts)).encode()).hexdigest()


def derive_seed(*parts: object) -> int:
    """A 63-bit seed that depends on the parts alone, on every machine and in every process."""
    return int(digest(*parts)[:16], 16) >> 1


def with_units(value: float, units: str) -> str:
    """CF writes the unit of a count as "1", which a reader would take for a second number."""
    return f"{value:g}" if units == "1" else f"{value:g} {units}"
