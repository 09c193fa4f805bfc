"""What T0's tools make: a value, a ranked table or a field."""

import operator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.base import Record, UtcTime, iso
from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import CANONICAL_UNITS
from benchmark.contracts.products import Arrays, StorableProduct
from benchmark.readers.units import conversion

Operation = Literal["difference", "ratio", "sum"]
_OPERATIONS = {"difference": operator.sub, "ratio": operator.truediv, "sum": operator.add}


class Reading(Record):
    variable: str
    units: str
    time: UtcTime | None
    value: float | None = None
    """None where the evidence has nothing."""
    rows: tuple[tuple[str, float], ...] = ()
    """Stations and their values, for a ranking."""

    def converted(self, units: str) -> Self:
        if units == self.units:
            return self
        if self.variable not in CANONICAL_UNITS:
            raise Refusal(f"{self.variable} in {self.units} cannot be converted")
        (factor, offset), (new_factor, new_offset) = (
            conversion(u, self.variable) for u in (self.units, units)
        )

        def convert(value: float) -> float:
            return round((value * factor + offset - new_offset) / new_factor, 6)

        value = None if self.value is None else convert(self.value)
        rows = tuple((name, convert(amount)) for name, amount in self.rows)
        return self.model_copy(update={"units": units, "value": value, "rows": rows})

    def combined(self, other: "Reading", operation: Operation) -> "Reading":
        """The result keeps this one's time. Its units cannot be converted, since a difference has no zero point."""
        if self.units != other.units:
            raise Refusal(f"one is in {self.units} and the other in {other.units}; convert them first")
        if self.value is None or other.value is None or (operation == "ratio" and not other.value):
            value = None
        else:
            value = round(_OPERATIONS[operation](self.value, other.value), 6)
        units = "1" if operation == "ratio" else self.units
        return Reading(variable=f"{operation} of {self.variable}", units=units, time=self.time, value=value)


@dataclass(frozen=True)
class Measurement(StorableProduct):
    kind = "measurement"

    reading: Reading

    def summary(self) -> dict[str, Any]:
        return self.reading.model_dump(mode="json")

    def parts(self) -> tuple[dict[str, Any], Arrays]:
        return {"reading": self.summary()}, {}

    @classmethod
    def from_parts(cls, header: dict[str, Any], arrays: Arrays) -> Self:
        return cls(Reading.model_validate(header["reading"]))


@dataclass(frozen=True)
class DerivedField(StorableProduct):
    kind = "field"

    grid: Grid
    time: UtcTime
    values: NDArray[np.float32]

    def summary(self) -> dict[str, Any]:
        known = self.values[~np.isnan(self.values)]
        figures = {name: round(float(f(known)), 4) if known.size else None for name, f in _FIGURES.items()}
        return {"time": iso(self.time), "cells": int(known.size), **figures}

    def parts(self) -> tuple[dict[str, Any], Arrays]:
        return {"grid": self.grid.model_dump(), "time": iso(self.time)}, {"values": self.values}

    @classmethod
    def from_parts(cls, header: dict[str, Any], arrays: Arrays) -> Self:
        return cls(Grid(**header["grid"]), datetime.fromisoformat(header["time"]), arrays["values"])


_FIGURES: dict[str, Any] = {"min": np.min, "max": np.max, "mean": np.mean}
