"""Intervals and paired comparisons from a bootstrap over event families, and over repeats."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.rules.scoring import ScoringRules
from benchmark.contracts.task import TRACKS, Track
from benchmark.ranking.scores import GWAS_CLIP, NO_RANGE, PROTOCOL_1_RULES, gwas_weights

RESAMPLES = 1000
RELIABLE_FAMILIES = 30
_BLOCK = 100
"""Resamples at a time. As floats, all of them would take 8 kB a family."""
_AXES = ("system", "repeat", "family", "contract")
Values = NDArray[np.float64]
SumRow = tuple[int, Any, int, str, str, float, float] | tuple[int, Any, int, str, str, float, float, float]
"""System number, family, repeat, track, contract, and the sums of utility - floor and of oracle - floor.

Last comes the weight of the tasks that were summed. Without it, the row is one task.
"""
_NUMBERED_ROW = np.dtype(
    [*((axis, "i4") for axis in _AXES), *((n, "f8") for n in ("gain", "range", "weight"))]
)


@dataclass(frozen=True)
class FamilySums:
    """All that a bootstrap needs, for systems that ran on the same families."""

    sums: Values
    """Shaped (system, repeat, family, contract, gain or range)."""
    repeats: tuple[int, ...]
    tracks: tuple[str, ...]
    """Of each contract."""
    tasks: Values
    """Their summed weights, shaped (system, family, contract)."""

    @classmethod
    def of(cls, rows: Iterable[SumRow]) -> Self:
        families: dict[Any, int] = defaultdict(lambda: len(families))
        contracts: dict[tuple[str, str], int] = defaultdict(lambda: len(contracts))
        table = np.fromiter(
            (
                (
                    system,
                    repeat,
                    families[family],
                    contracts[track, contract],
                    gain,
                    spread,
                    (weight or [1])[0],
                )
                for system, family, repeat, track, contract, gain, spread, *weight in rows
            ),
            _NUMBERED_ROW,
        )
        for axis, numbers in (("family", families), ("contract", contracts)):  # From first met to sorted.
            table[axis] = np.argsort([numbers[name] for name in sorted(numbers)]).astype("i4")[table[axis]]
        places = tuple(table[axis] for axis in _AXES)
        sums = np.zeros((*(place.max() + 1 for place in places), 2))
        np.add.at(sums[..., 0], places, table["gain"])
        np.add.at(sums[..., 1], places, table["range"])
        tasks = np.zeros(sums[:, 0, ..., 0].shape)
        np.add.at(tasks, (table["system"], table["family"], table["contract"]), table["weight"])
        counts = np.zeros(len(sums), int)
        np.maximum.at(counts, table["system"], table["repeat"] + 1)
        return cls(sums, tuple(counts.tolist()), tuple(track for track, _ in sorted(contracts)), tasks)

    @property
    def families(self) -> int:
        return int(self.sums.shape[2])

    def shows_spread(self, name: str) -> bool:
        """Whether a scored contract of the track (of every track, for `gwas`) was met in two families.

        If not, every resample repeats the score itself, which would pass for certainty.
        """
        if name == "gwas":
            return all(map(self.shows_spread, set(self.tracks)))
        return bool(self._contracts_with_spread[np.array(self.tracks) == name].any())

    @cached_property
    def _contracts_with_spread(self) -> NDArray[np.bool_]:
        met = self.sums.any(axis=(0, 1, 4)).sum(axis=0)
        return np.asarray((met > 1) & (self.sums[..., 1].sum(axis=(0, 1, 2)) > NO_RANGE))

    def families_behind(self, name: str, *, own_only: bool = False) -> int:
        """The number of families that an interval of this score rests on. It is 1, and there is none, without spread.

        With `own_only`, families that have no task of the track are not counted.
        """
        if not self.shows_spread(name):
            return 1
        if name == "gwas" or not own_only:
            return self.families
        return int(self.tasks[..., np.array(self.tracks) == name].any(axis=(0, 2)).sum())

    def families_counted(self) -> list[int]:
        """For each system, the families that add to its denominator: what the interval of a plain ratio rests on."""
        return list((self.sums[..., 1].sum(axis=(1, 3)) > 0).sum(axis=1).tolist())

    def scores(
        self,
        weights: Mapping[Track, float],
        resamples: int = RESAMPLES,
        seed: int = 0,
        rules: ScoringRules = PROTOCOL_1_RULES,
        same_repeats: bool = False,
    ) -> dict[str, Values]:
        """For each track and `gwas`: (system, draw), where draw 0 is the data itself. NaN is undefined.

        All systems share each draw of families, which is what makes differences between them paired.
        With `same_repeats` they share each draw of repeats too, as they must where a repeat is a forecaster.
        """
        random = np.random.default_rng(seed)

        blocks = [slice(start, start + _BLOCK) for start in range(0, resamples + 1, _BLOCK)]

        def draws(size: int) -> NDArray[np.integer]:
            counts = np.ones((resamples + 1, size), np.min_scalar_type(size))
            for block in (counts[1:][rows] for rows in blocks):
                block[:] = random.multinomial(size, np.full(size, 1 / size), len(block))
            return counts

        of_families, totals = draws(self.families), []
        of_repeats = draws(self.repeats[0]) if same_repeats else None
        for sums, repeats in zip(self.sums, self.repeats, strict=True):
            own_sums = sums[:repeats].reshape(repeats, self.families, -1)
            by_repeat = np.concatenate(
                [of_families[rows].astype(float) @ own_sums for rows in blocks], axis=1
            )
            own_draws = draws(repeats) if of_repeats is None else of_repeats
            totals.append(np.einsum("dr,rdk->dk", own_draws, by_repeat).reshape(resamples + 1, -1, 2))
        gain, spread = np.moveaxis(np.array(totals), -1, 0)
        if rules.pooling == "tasks":
            # A contract's scale is its mean range in the data, whatever the resample.
            whole = spread[:, :1]
            per_scale = np.divide(
                self.tasks.sum(axis=1)[:, None], whole, np.zeros_like(whole), where=whole > NO_RANGE
            )
            above, below = gain * per_scale, spread * per_scale
        else:
            below = spread > NO_RANGE
            above = np.divide(gain, spread, np.zeros_like(gain), where=below)
        found: dict[str, Values] = {}
        for track in dict.fromkeys(self.tracks):
            top, bottom = (side[..., np.array(self.tracks) == track].sum(axis=-1) for side in (above, below))
            found[track] = np.divide(top, bottom, np.full_like(top, np.nan), where=bottom > NO_RANGE)
        if weights and set(TRACKS) <= found.keys():
            found["gwas"] = overall(found, weights, rules.gwas_clip)
        return found


def overall(
    tracks: Mapping[str, Values], weights: Mapping[Track, float], clip: tuple[float, float] = GWAS_CLIP
) -> Values:
    """GWAS, for arrays."""
    logarithms = [
        share * np.log(np.clip(tracks[track], *clip)) for track, share in gwas_weights(weights).items()
    ]
    return np.asarray(np.exp(np.sum(logarithms, axis=0)))


def interval(draws: Values, families: int, level: float = 0.95) -> tuple[float, float] | None:
    """Percentiles of the resamples, widened as Student's t would be: few families understate their own spread."""
    from scipy.special import ndtr, stdtrit

    known = draws[1:][~np.isnan(draws[1:])]
    if families < 2 or not known.size:
        return None
    tail = float(ndtr(np.sqrt(families / (families - 1)) * stdtrit(families - 1, (1 - level) / 2)))
    low, high = np.quantile(known, [tail, 1 - tail]).tolist()
    return low, high


@dataclass(frozen=True)
class Comparison:
    difference: float | None
    interval: tuple[float, float] | None
    effect_size: float | None
    """The difference in standard deviations of one family's difference."""
    p_value: float | None


def compare(first: Values, second: Values, families: int) -> Comparison:
    """Two-sided, from the difference over its bootstrap standard error against Student's t."""
    from scipy.special import stdtr

    draws = first - second
    difference, known = float(draws[0]), draws[1:][~np.isnan(draws[1:])]
    if np.isnan(difference) or families < 2 or not known.size:
        return Comparison(None if np.isnan(difference) else difference, None, None, None)
    error = float(known.std()) * np.sqrt(families / (families - 1))
    if error < NO_RANGE:
        return Comparison(difference, (difference, difference), None, float(abs(difference) < NO_RANGE))
    p_value = float(2 * stdtr(families - 1, -abs(difference) / error))
    return Comparison(
        difference, interval(draws, families), float(difference / error / np.sqrt(families)), p_value
    )


@dataclass(frozen=True)
class Draws:
    """One figure, on the data itself (the first value) and on each resample."""

    values: Values
    families: int
    """From `FamilySums.families_behind`."""

    @property
    def value(self) -> float | None:
        return float(self.values[0]) if np.isfinite(self.values[0]) else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return interval(np.where(np.isfinite(self.values), self.values, np.nan), self.families)

    def less(self, other: "Draws") -> Comparison:
        """Both must come from the same resamples."""
        return compare(self.values, other.values, min(self.families, other.families))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down adjustment. An undefined test stays undefined and is not counted."""
    adjusted: list[float | None] = [None] * len(p_values)
    ordered = sorted((p, position) for position, p in enumerate(p_values) if p is not None)
    highest = 0.0
    for rank, (p, position) in enumerate(ordered):
        adjusted[position] = highest = max(highest, min(p * (len(ordered) - rank), 1.0))
    return adjusted


def pareto_front(points: Sequence[tuple[float, float]]) -> list[bool]:
    """Which points no other beats, where less is better on both axes."""
    return [not any(o != p and o[0] <= p[0] and o[1] <= p[1] for o in points) for p in points]


def fronts(entries: Sequence[tuple[float, float, float, float]]) -> list[list[str]]:
    """The Pareto fronts that each entry lies on, from its quality, violations, cost and latency."""
    found = {
        "quality-cost": pareto_front([(-quality, cost) for quality, _, cost, _ in entries]),
        "risk-cost": pareto_front([(risk, cost) for _, risk, cost, _ in entries]),
        "latency-quality": pareto_front([(latency, -quality) for quality, _, _, latency in entries]),
    }
    return [[name for name, members in found.items() if members[n]] for n in range(len(entries))]
