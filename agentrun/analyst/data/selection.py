"""From a data set's fields to one series for each run at a place."""

import math
import uuid
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from agentrun.analyst.data.fields import LIMITS, Field
from agentrun.analyst.data.places import Place
from benchmark.contracts.base import digest
from benchmark.contracts.errors import Refusal
from benchmark.contracts.memo import Memo
from benchmark.operators.calls import Member
from benchmark.operators.evidence import mean_of_sites, weighted_mean
from benchmark.operators.series import RAIN, UNITS, CannotCompute, Floats, Integers, Series, month_lengths

FULL_DETAIL_VALUES = 200_000_000
_STEPS = ("hour", "day", "month", "year")
_CACHE_FORMAT = 2
_means: Memo[Floats] = Memo(2048)


class UnknownUnits(Refusal):
    """The file states no units, or its values cannot be in those stated."""


@dataclass
class Selection:
    members: list[Member] = field(default_factory=list)
    files: set[str] = field(default_factory=set)
    points: int = 0
    stride: int = 1
    impossible: int = 0
    derived: bool = False
    units: str = ""
    """Those that the values were in."""

    def less(self, other: "Selection", variable: str) -> "Selection":
        """Each run's daily values less the other's, on the days that both have."""
        if [(m.model, m.scenario) for m in self.members] != [(m.model, m.scenario) for m in other.members]:
            raise CannotCompute("", "outside")
        members = []
        for own, theirs in zip(self.members, other.members, strict=True):
            first, second = own.series.daily(), theirs.series.daily()
            days, left, right = np.intersect1d(
                first.stamps // 10**4, second.stamps // 10**4, return_indices=True
            )
            if first.step != "day" or second.step != "day" or not len(days):
                raise CannotCompute("", "outside")
            values = first.values[left] - second.values[right]
            series = replace(first, variable=variable, stamps=first.stamps[left], values=values)
            members.append(replace(own, series=series))
        impossible = self.impossible + other.impossible
        return replace(
            self, members=members, files=self.files | other.files, impossible=impossible, derived=True
        )

    def facts(self) -> dict[str, Any]:
        first = self.members[0].series
        return {
            "files": sorted(self.files),
            "models": len({member.model for member in self.members if member.model}),
            "runs": len(self.members),
            "points": self.points,
            "stride": self.stride,
            "step": first.step,
            "calendar": first.calendar,
            "derived": self.derived,
            "missing_values": sum(_missing(member.series) for member in self.members),
            "impossible_values": self.impossible,
            "outliers": sum(_outliers(member.series) for member in self.members),
        }


def _missing(series: Series) -> int:
    """A day without a row is as missing as one without a value."""
    if series.step != "day":
        return int(np.isnan(series.values).sum())
    (first, last), days = (series.year * 12 + series.month - 1)[[0, -1]], series.stamps // 10**4 % 100
    months = np.arange(first, last)
    span = month_lengths(series.calendar, months // 12, months % 12 + 1).sum() + days[-1] - days[0] + 1
    return max(int(span - np.isfinite(series.values).sum()), 0)


def _outliers(series: Series) -> int:
    """Values five standard deviations from their month's mean. They are flagged and kept."""
    if series.variable in RAIN:
        return 0
    known = series.where(np.isfinite(series.values))
    month = known.month
    months = (known.values[month == number] for number in np.unique(month))
    return sum(int((abs(values - values.mean()) > 5 * values.std() + 1e-9).sum()) for values in months)


def _joined(parts: Sequence[Series]) -> Series:
    """Where parts overlap, the first with a value counts."""
    stamps, values = np.concatenate([p.stamps for p in parts]), np.concatenate([p.values for p in parts])
    divisor = {"hour": 1, "day": 10**4, "month": 10**6, "year": 10**8}[parts[0].step]
    order = np.lexsort((np.isnan(values), stamps // divisor))
    keep = order[np.unique(stamps[order] // divisor, return_index=True)[1]]
    return replace(parts[0], stamps=stamps[keep], values=values[keep])


def _together(sites: list[Series]) -> Series:
    if len(sites) == 1:
        return sites[0]
    if sites[0].step == "hour":  # Stations report at different minutes.
        sites = [_joined([replace(site, stamps=site.stamps // 100 * 100)]) for site in sites]
    stamps = np.unique(np.concatenate([site.stamps for site in sites]))
    table = np.full((len(sites), len(stamps)), np.nan)
    for row, site in zip(table, sites, strict=True):
        row[np.searchsorted(stamps, site.stamps)] = site.values
    floor = 0.0 if sites[0].variable in RAIN else -np.inf
    return replace(sites[0], stamps=stamps, values=mean_of_sites(stamps, table, floor=floor))


@dataclass(frozen=True, eq=False)
class Data:
    fields: Sequence[Field]
    regions: Sequence[Place] = ()
    """Added to the gazetteer."""
    cache: Path | None = None
    simulated: bool = False

    @cached_property
    def key(self) -> str:
        return digest(*(own.checksum + own.file for own in self.fields), *self.regions, self.simulated)

    @cached_property
    def variables(self) -> list[str]:
        return [name for name in UNITS if any(own.variable == name for own in self.fields)]

    @cached_property
    def is_under_a_year(self) -> bool:
        first = min(own.stamps.min() for own in self.fields)
        last = max(own.stamps.max() for own in self.fields)
        return bool(last - first < 10**8)  # Stamps are YYYYMMDDhhmm.

    @cached_property
    def stations(self) -> list[str]:
        return list(dict.fromkeys(name for own in self.fields for name in own.names))

    @cached_property
    def aliases(self) -> dict[str, str]:
        """ALDER CREEK stands for "ALDER CREEK, MT US", unless it could be another station too."""
        pairs = {pair for own in self.fields for pair in own.aliases}
        pairs |= {(name.partition(",")[0], name) for name in self.stations if "," in name}
        uses = Counter(alias for alias, _ in pairs)
        return {alias: name for alias, name in pairs if uses[alias] == 1}

    @cached_property
    def models(self) -> list[str]:
        return sorted({own.model for own in self.fields} - {""})

    @cached_property
    def scenarios(self) -> list[str]:
        return sorted({own.scenario for own in self.fields} - {""})

    def select(self, fields: Sequence[Field], place: Place | None, units: Mapping[str, str]) -> Selection:
        """Joins files that are split in time, and puts a run's history before each of its scenarios."""
        found = Selection()
        placed = [(own, place.points_of(own) if place else np.arange(len(own.latitude))) for own in fields]
        placed = [(own, points) for own, points in placed if len(points)]
        if not placed:
            raise CannotCompute("The data has nothing at that place.", "no_place")
        runs: dict[tuple[str, str, str], dict[object, list[Series]]] = defaultdict(lambda: defaultdict(list))
        finest: dict[str, int] = {}
        for own, _ in placed:
            finest[own.model] = min(finest.get(own.model, 3), _STEPS.index(own.step))
        for own, points in (pair for pair in placed if pair[0].step == _STEPS[finest[pair[0].model]]):
            found.files.add(own.file)
            found.points, found.derived = max(found.points, len(points)), found.derived or own.derived
            for part in [points] if own.areas is not None else points[:, None]:
                site = own.names[part[0]] if own.names else own.shape or int(part[0])
                series = self._series(own, part, units.get(own.variable, ""), found)
                runs[own.model, own.run, own.scenario][site].append(series)
        futures = {scenario for _, _, scenario in runs} - {"historical"}
        for (model, run, scenario), sites in runs.items():
            if scenario != "historical" or not futures:
                past = runs.get((model, run, "historical"), {}) if scenario != "historical" else {}
                series = _together([_joined([*past.get(site, ()), *parts]) for site, parts in sites.items()])
                held = np.flatnonzero(np.isfinite(series.values))
                if len(held):
                    found.members.append(Member(series.where(slice(held[0], held[-1] + 1)), model, scenario))
        if not found.members:
            raise CannotCompute("The data has nothing at that place.", "no_place")
        return found

    def _series(self, own: Field, points: Integers, declared: str, found: Selection) -> Series:
        stride = math.ceil(math.sqrt(len(points) * len(own.stamps) / FULL_DETAIL_VALUES))
        if stride > 1 and own.shape:
            rows, columns = np.divmod(points, own.shape[-1])
            points = points[((rows - rows[0]) % stride == 0) & ((columns - columns[0]) % stride == 0)]
            found.stride = max(found.stride, stride)
        key = digest(_CACHE_FORMAT, own.checksum, points.tobytes().hex())
        raw = _means.get(key, lambda: self._mean(own, points, key))
        low, high = LIMITS[UNITS[own.variable]]
        for units in filter(None, (own.units, declared)):
            try:
                values = own.converted(raw, units)
            except Refusal:
                continue
            impossible = (values < low) | (values > high)
            if impossible.sum() <= 0.2 * np.isfinite(values).sum():
                found.impossible, found.units = found.impossible + int(impossible.sum()), units
                values = np.where(impossible, np.nan, values.clip(0) if own.variable in RAIN else values)
                return Series(own.variable, own.stamps, values, own.step, own.calendar)
        raise UnknownUnits(own.variable)

    def _mean(self, own: Field, points: Integers, key: str) -> Floats:
        file = self.cache / f"{key}.npy" if self.cache and len(points) * len(own.stamps) > 10**6 else None
        if file and file.exists():
            return np.asarray(np.load(file))
        mean = weighted_mean(own.load(points), np.ones(1) if own.areas is None else own.areas[points])
        if file:
            file.parent.mkdir(parents=True, exist_ok=True)
            np.save(draft := file.with_name(f".{uuid.uuid4().hex}.npy"), mean)
            draft.replace(file)
        return mean
