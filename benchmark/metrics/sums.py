"""What all additive sums share: pooling, a flat stored form, and ratios that can be undefined."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

__all__ = ["MeanSums", "skill"]


def ratio(numerator: float, denominator: float) -> float | None:
    """The quotient, or None where there is nothing to divide by."""
    return numerator / denominator if denominator else None


def skill(error: float | None, reference_error: float | None) -> float | None:
    """1 - error / reference error, or None where the reference is perfect or missing."""
    return None if error is None or not reference_error else 1 - error / reference_error


@dataclass(frozen=True)
class Sums:
    """Numbers that pool by addition. An instance made without arguments is the empty sum."""

    def as_dict(self) -> dict[str, float]:
        """A flat form: adding two of these key by key pools them."""
        return {field.name: float(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_dict(cls, values: Mapping[str, float]) -> Self:
        return cls(**{field.name: float(values[field.name]) for field in fields(cls)})

    def __add__(self, other: Self) -> Self:
        if type(other) is not type(self):
            return NotImplemented
        theirs = other.as_dict()
        return self.from_dict({key: value + theirs[key] for key, value in self.as_dict().items()})


@dataclass(frozen=True)
class MeanSums(Sums):
    """The pooled mean of per-case values, such as CRPS."""

    total: float = 0.0
    count: float = 0.0

    @classmethod
    def of(cls, values: ArrayLike) -> Self:
        """Sum the values. NaN marks a case without truth, which is left out."""
        cases = np.asarray(values)
        return cls(float(np.nansum(cases, dtype=np.float64)), float(np.count_nonzero(~np.isnan(cases))))

    @property
    def mean(self) -> float | None:
        return ratio(self.total, self.count)
