"""A forecast distribution at every target, as weighted members."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import Field

from benchmark.contracts.base import Record, iso
from benchmark.contracts.claims import Name
from benchmark.contracts.products import Arrays, StorableProduct
from benchmark.metrics.crps import crps_weighted
from benchmark.tracks.short_term.targets import Targets, Values
from benchmark.tracks.short_term.verification import Contribution

_SITES_SHOWN = 8


class DistributionAnswer(Record):
    forecast: Name = Field(description="The id of a distribution artifact.")


@dataclass(frozen=True)
class Distribution(StorableProduct):
    kind = "distribution"

    targets: Targets
    members: Values
    """Shaped (time, site, member); NaN where a member has no value."""
    weights: Values
    blend: tuple[Contribution, ...] = ()
    """The runs that it was made from, by which its past verification is found."""
    steps: tuple[str, ...] = ()

    def shares(self) -> Values:
        """Each member's weight among those that have a value at the target."""
        present = self.weights * ~np.isnan(self.members)
        return np.asarray(present / np.maximum(present.sum(axis=-1, keepdims=True), 1e-300))

    def expectation(self, values: Values) -> Values:
        return np.asarray((self.shares() * np.nan_to_num(values)).sum(axis=-1))

    def mean(self) -> Values:
        return self.expectation(self.members)

    def _ordered(self) -> tuple[Values, Values]:
        order = np.argsort(self.members, axis=-1)
        members, shares = (np.take_along_axis(values, order, -1) for values in (self.members, self.shares()))
        return np.nan_to_num(members), shares

    def quantiles(self, levels: Values) -> Values:
        members, shares = self._ordered()
        reached = np.cumsum(shares, axis=-1)
        places = np.stack([(reached < level - 1e-9).sum(axis=-1) for level in levels], axis=-1)
        return np.take_along_axis(members, np.minimum(places, members.shape[-1] - 1), -1)

    def crps(self, outcomes: Values) -> Values:
        return crps_weighted(*self._ordered(), outcomes)

    def from_sources(self) -> Any:
        """Of a plain blend: where a source has a value. Elsewhere it holds climatology, in its last members."""
        filled = len(self.targets.climatology)
        if self.members.shape[-1] < filled:
            return np.ones(self.targets.shape, bool)
        return ~np.isclose(self.members[..., -filled:], self.targets.climatology, atol=1e-3).all(axis=-1)

    @property
    def gaps(self) -> int:
        return int(np.count_nonzero(self.shares().sum(axis=-1) < 0.5))

    def summary(self) -> dict[str, Any]:
        targets, mean = self.targets, self.mean()
        spread = np.sqrt(self.expectation((self.members - mean[..., None]) ** 2))
        by_time = [
            {
                "time": iso(time),
                **{
                    name: round(float(f(mean[row])), 2)
                    for name, f in (("mean", np.mean), ("min", np.min), ("max", np.max))
                },
                "spread": round(float(spread[row].mean()), 2),
            }
            for row, time in enumerate(targets.times)
        ]
        shown = targets.stations if len(targets.stations) <= _SITES_SHOWN else ()
        means = {name: mean[:, site].round(2).tolist() for site, name in enumerate(shown)}
        return {
            "units": targets.units,
            "members": len(self.weights),
            "steps": self.steps,
            "times": by_time,
            "means": means,
        }

    def parts(self) -> tuple[dict[str, Any], Arrays]:
        header = {"targets": self.targets.model_dump(mode="json"), "blend": self.blend, "steps": self.steps}
        return header, {"members": self.members.astype(np.float32), "weights": self.weights}

    @classmethod
    def from_parts(cls, header: dict[str, Any], arrays: Arrays) -> Self:
        blend = tuple(Contribution(*part) for part in header["blend"])
        targets, members = Targets.model_validate(header["targets"]), arrays["members"].astype(float)
        return cls(targets, members, arrays["weights"], blend, tuple(header["steps"]))

    def changed(self, step: str, members: Values, weights: Values | None = None) -> "Distribution":
        """In the stored precision, so that a kept answer scores as the live one did. Only temperatures go below 0."""
        lowest = -np.inf if self.targets.quantity == "temperature" else 0.0
        members = np.maximum(members, lowest).astype(np.float32).astype(float)
        weights = self.weights if weights is None else weights
        return Distribution(self.targets, members, weights, self.blend, (*self.steps, step))
