"""A memory policy is data, not code."""

from typing import Any, Literal

from pydantic import Field, model_validator

from benchmark.contracts.base import Record

_FORMAT_1_LACKED = {
    "season_weight": 0,
    "stale_days": 36_500,
    "behind_days": 36_500,
    "roll_back_on_revision": False,
}


class MemoryPolicy(Record):
    format: Literal[3] = 3
    forgetting: float = Field(
        0.05, gt=0, le=0.5, description="What a verified day takes from all earlier ones."
    )
    days_before_use: float = Field(5, ge=1, description="Verified days that a reliability item needs.")
    conflict_sigmas: float = Field(
        5, ge=2, description="An error this far from the remembered ones conflicts."
    )
    conflicts_to_accept: int = Field(3, ge=2, description="So many in a row, on one side, are a real change.")
    reviews_first_days: bool = Field(
        True,
        description="Whether days that had no past to be checked against are later checked against each other.",
    )
    carry_over: float = Field(
        0.25, ge=0, le=1, description="The weight left to the past after a change or an upgrade."
    )
    season_weight: float = Field(
        0.25, ge=0, le=2, description="The weight of the same month in earlier years."
    )
    season_keep: float = Field(
        0.7, ge=0, le=1, description="What a month's item keeps from one year to the next."
    )
    stale_days: float = Field(60, gt=0, description="An item whose days are older on average is not read.")
    behind_days: float = Field(5, gt=0, description="A lineage so far behind the newest report is not read.")
    expiry_days: float = Field(
        400, gt=0, le=36_500, description="An item that nothing has renewed for so long is not read."
    )
    failure_forgetting: float = Field(
        0.02, gt=0, le=0.5, description="What an episode takes from earlier failures."
    )
    gauge_forgetting: float = Field(
        0.03, gt=0, le=0.5, description="What a gauge's verified hour takes from all its earlier ones."
    )
    roll_back_on_revision: bool = Field(
        True, description="Whether days are learned again when a report is revised."
    )
    retrieval: Literal["typed", "episodic"] = Field(
        "typed",
        description="episodic reads the raw days nearest in the year, whatever their version or state.",
    )

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, given: Any) -> Any:
        """A policy of an earlier format goes on doing what it did."""
        if isinstance(given, dict) and given.get("format") == 1:
            forgetting = {"forgetting": 1e-9} if given.get("forgetting") == 0 else {}
            given = {**_FORMAT_1_LACKED, **given, **forgetting, "format": 2}
        if isinstance(given, dict) and given.get("format") == 2:
            given = {"reviews_first_days": False, **given, "format": 3}
        return given

    def but(self, **changes: Any) -> "MemoryPolicy":
        return MemoryPolicy.model_validate({**self.model_dump(), **changes})
