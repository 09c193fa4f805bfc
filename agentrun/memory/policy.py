"""A memory policy is data, not code."""

from typing import Literal

from pydantic import Field

from benchmark.contracts.base import Record


class MemoryPolicy(Record):
    format: Literal[1] = 1
    forgetting: float = Field(
        0.05, ge=0, le=0.5, description="What a verified day takes from all earlier ones."
    )
    days_before_use: float = Field(5, ge=1, description="Verified days that a reliability item needs.")
    conflict_sigmas: float = Field(
        5, ge=2, description="An error this far from the remembered ones conflicts."
    )
    conflicts_to_accept: int = Field(3, ge=2, description="So many in a row, on one side, are a real change.")
    expiry_days: float = Field(
        400, gt=0, description="An item that nothing has renewed for so long is not read."
    )
    carry_over: float = Field(
        0.25, ge=0, le=1, description="The weight left to the past after a change or an upgrade."
    )
