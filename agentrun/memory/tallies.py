"""A reliability item's content: running sums by station."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

import numpy as np

from benchmark.tracks.short_term.targets import Values
from benchmark.tracks.short_term.verification import Moments

Json = dict[str, Any]
SMALLEST_SPREAD = 0.5
"""Of errors, when a day is checked against others."""
POOLED = ("*",)
"""Stands for all stations, in an item about one source."""


@dataclass(frozen=True)
class Lesson:
    """One verified day: a forecast's mean against the reports. Rain is in square roots."""

    time: datetime
    known_at: datetime
    version: str
    stations: tuple[str, ...]
    forecast: Values
    observed: Values

    def sums(self) -> Values:
        f, o = self.forecast, self.observed
        return np.array([np.ones_like(f), f, o, f * f, f * o, o * o])

    def to_json(self) -> Json:
        values = {"forecast": self.forecast.tolist(), "observed": self.observed.tolist()}
        return {"time": self.time.isoformat(), "stations": self.stations, **values}

    @classmethod
    def from_json(cls, stored: Json, known_at: datetime, version: str) -> Self:
        values = np.array(stored["forecast"], float), np.array(stored["observed"], float)
        return cls(
            datetime.fromisoformat(stored["time"]), known_at, version, tuple(stored["stations"]), *values
        )


@dataclass(frozen=True)
class Tally:
    stations: tuple[str, ...]
    sums: Values
    """Shaped (moment, station)."""

    @classmethod
    def empty(cls) -> Self:
        return cls((), np.zeros((6, 0)))

    @classmethod
    def of(cls, content: Json) -> Self:
        held = content["stations"]
        return cls(tuple(held), np.array(list(held.values()), float).reshape(-1, 6).T)

    def at(self, stations: Sequence[str]) -> Values:
        if self.stations == POOLED:
            return np.repeat(self.sums, len(stations), axis=1)
        if self.stations == tuple(stations):
            return self.sums
        index = {name: n for n, name in enumerate(self.stations)}
        return np.hstack([self.sums, np.zeros((6, 1))])[:, [index.get(name, -1) for name in stations]]

    def faded(self, keep: float) -> "Tally":
        return Tally(self.stations, keep * self.sums)

    def plus(self, stations: Sequence[str], sums: Values, keep: float = 1.0) -> "Tally":
        """These stations' sums fade to `keep` and gain `sums`; the others stay. Rounded as it is stored."""
        updated = (keep * self.at(stations) + sums).round(5)
        if self.stations == tuple(stations):
            return Tally(self.stations, updated)
        named = set(stations)
        others = [n for n, name in enumerate(self.stations) if name not in named]
        return Tally(
            (*stations, *(self.stations[n] for n in others)), np.hstack([updated, self.sums[:, others]])
        )

    @property
    def days(self) -> float:
        """At the best-observed station. A sparse station is no better known to past verification."""
        return float(self.sums[0].max(initial=0))

    def figures(self) -> Json:
        total = Moments(*self.sums.sum(axis=1))
        pairs = max(float(total.pairs), 1e-9)
        bias, squares = float(total.error) / pairs, float(total.squared_residual()) / pairs
        return {"bias": round(bias, 3), "rmse": round(squares**0.5, 3), "days": round(self.days, 3)}

    def to_content(self) -> Json:
        return {
            "stations": dict(zip(self.stations, self.sums.T.round(5).tolist(), strict=True)),
            **self.figures(),
        }
