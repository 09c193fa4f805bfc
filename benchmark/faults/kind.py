"""What a kind of fault is, and what it works with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from itertools import pairwise
from statistics import median_low
from typing import Any, Literal

import numpy as np

from benchmark.contracts.base import derive_seed
from benchmark.contracts.evidence import Piece
from benchmark.contracts.objects import FORECAST_KINDS, SourceKind, SourceObject
from benchmark.contracts.snapshot import Series, Snapshot
from benchmark.faults.twin import Edit
from benchmark.quality.edits import Numbers, made_at

Family = Literal["transport", "semantics", "physics", "forecast", "documents", "compound", "terms"]
_LOOK_BACK = 1500
"""No fault reaches more objects back, so a twin of a long record costs no more than one of a short one."""


@dataclass(frozen=True)
class Target:
    """One series, as a fault finds it."""

    snapshot: Snapshot
    series: Series
    severity: float
    seed: int
    """The same for all the series of a source that one fault hits."""

    @cached_property
    def items(self) -> Sequence[SourceObject]:
        return self.snapshot.objects_of(*self.series)[-_LOOK_BACK:]

    @cached_property
    def cycles(self) -> list[Any]:
        """The times of its runs or observations, oldest first."""
        return sorted({made_at(item) for item in self.items})

    @cached_property
    def newest(self) -> Piece:
        return self.last(1)[-1]

    @property
    def variable(self) -> str:
        return self.series[1]

    @property
    def form(self) -> str:
        return self.items[-1].kind

    @cached_property
    def source_kind(self) -> SourceKind:
        return self.snapshot.card(self.series[0]).kind

    @property
    def is_forecast(self) -> bool:
        return self.source_kind in FORECAST_KINDS and self.items[-1].issue_time is not None

    @property
    def is_measured(self) -> bool:
        """A field or a table of values, and no list of events."""
        events = self.source_kind in ("lightning", "report", "sounding")
        return self.form in ("grid", "table") and not events

    @property
    def cadence(self) -> timedelta:
        steps = [later - earlier for earlier, later in pairwise(self.cycles[-20:])]
        return median_low(steps) if steps else timedelta(hours=1)

    @property
    def step(self) -> str:
        """Determines the change, and so the new checksums."""
        return f"{self.seed} {self.severity}"

    def last(self, cycles: int) -> list[Piece]:
        return self.since(self.cycles[-min(max(cycles, 1), len(self.cycles))])

    def within(self, **span: float) -> list[Piece]:
        return self.since(self.cycles[-1] - timedelta(**span))

    def since(self, time: Any) -> list[Piece]:
        return [Piece.of(self.snapshot, item) for item in self.items if made_at(item) >= time]

    def rng(self, *purpose: object) -> np.random.Generator:
        return np.random.default_rng(derive_seed(self.seed, *purpose))

    def sign(self) -> int:
        return 1 if derive_seed(self.seed, "sign") % 2 else -1

    def draws(self, names: Sequence[str], purpose: str = "") -> Numbers:
        """A number from 0 to 1 for each name, the same in every object."""
        drawn = {name: derive_seed(self.seed, purpose, name) / 2**63 for name in set(names)}
        return np.array([drawn[name] for name in names], float)

    def grade(self, choices: Sequence[Any]) -> Any:
        """One of some choices that run from mild to severe."""
        return choices[int(np.ceil(self.severity * len(choices))) - 1]

    def rewrite(self, pieces: Sequence[Piece], transform: Callable[[Any], Any] | None, **header: Any) -> Edit:
        return Edit.replacing(pieces, [piece.changed(self.step, transform, **header) for piece in pieces])


Change = tuple[Edit, str] | None
"""The edit with what it does in words, or None if the fault does not fit the series."""


@dataclass(frozen=True)
class Kind:
    name: str
    family: Family
    description: str
    change: Callable[[Target], Change] | None = None
    whole_source: bool = False
    """It also hits the source's other variables that it fits."""


def kind_of(family: Family, change: Callable[[Target], Change], *, whole_source: bool = False) -> Kind:
    """Named after the function, and described by its docstring."""
    return Kind(change.__name__.replace("_", "-"), family, change.__doc__ or "", change, whole_source)


def biased(values: Numbers, variable: str, size: Any) -> Numbers:
    """A size of 1 is 1 K, 1 hPa, or about 12% of a wind or 20% of a rainfall."""
    if variable.startswith(("precipitation", "wind_speed")):
        return np.asarray(values * np.exp(size * (0.18 if variable.startswith("precipitation") else 0.11)))
    return np.asarray(values + size)


def as_precise_as(values: Numbers, original: Numbers) -> Numbers:
    """Rounded as the source rounds, so that the digits do not give a twin away."""
    known = original[np.isfinite(original) & (original != 0)][:500].astype(float)
    for step in (1, 0.5, 0.1, 0.01, 0.001) if known.size else (0.1,):
        if np.allclose(known / step, np.rint(known / step), rtol=0, atol=0.01):
            return np.where(values == original, original, (np.rint(values / step) * step).round(3))
    return values
