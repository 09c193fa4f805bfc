"""What the controller of protocol 2 has learned, as JSON."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.special import expit, logit

from agentrun.controller.bayes.accounts import CONTENT, RECORD, SOUND, STATES, Pattern
from agentrun.controller.bayes.answering import Remedy
from agentrun.controller.features import Features
from agentrun.controller.fit import BINS, Estimate, Trees, Values
from benchmark.contracts.base import Record, digest

SHIPPED = files(__package__) / "shipped-fit.json"
_SUREST_LOG_RATIO = 6.0
Used = tuple[tuple[str, int], ...]
"""The role and the state of each source of an answer, sorted."""


class Setup(NamedTuple):
    """What is asked, and what is on offer."""

    track: str
    contract: str
    variable: str
    roles: tuple[str, ...]

    @property
    def sources(self) -> str:
        return " and ".join(f"{count} {role}" for role, count in sorted(Counter(self.roles).items()))

    @property
    def offer(self) -> str:
        return f"{self.variable} from {self.sources}"


def effects(setup: Setup, used: Used, remedy: Remedy) -> list[str]:
    """The names of the terms whose sum is an answer's skill. Terms for a narrow setup depart from the general ones."""
    wrong, spoilt = (sum(state == one for _, state in used) for one in (CONTENT, RECORD))
    harm = f"{wrong / len(used):.1f} wrong"
    general = [
        f"{len(used)} used",
        f"{len(used)} used, {wrong} wrong",
        f"{harm}, {remedy}",
        f"{spoilt / len(used):.1f} spoilt, by {remedy.uses}",
        " + ".join(f"{role} {STATES[SOUND if state == RECORD else state]}" for role, state in used),
        *(f"{STATES[state]}, by {remedy.uses}, of {len(used)}" for _, state in used if setup.track == "T1"),
    ]
    scopes = [setup.contract, setup.sources, setup.offer]
    return [
        setup.track,
        *(f"{setup.track}: {term}" for term in general),
        *(f"{setup.track}, {scope}: {term}" for scope in scopes for term in [str(remedy), *general[1:]]),
    ]


class Detector(Record):
    """Tells one kind of fault from none."""

    trees: Trees
    slope: float
    intercept: float
    """They turn the trees' score into the logarithm of a likelihood ratio, and are fitted out of fold."""

    def ratio(self, row: Features) -> float:
        score = self.slope * self.trees.members([row]).mean() + self.intercept
        return float(np.exp(np.clip(score, -_SUREST_LOG_RATIO, _SUREST_LOG_RATIO)))


class TrackFit(Record):
    patterns: dict[int, tuple[Pattern, ...]]
    """By the number of sources on offer."""
    odds: dict[str, float]
    """Of a fault, by role."""
    detectors: dict[int, Detector]
    """By state."""
    discord: Detector | None
    """That just one of two sources is wrong, from the gap between them."""
    alarms: dict[str, tuple[float, ...]]
    """For planning: by check and role, the chance in each state that the check speaks against the source."""
    stake: Trees
    """The logarithm of a task's range, over the mean range of its contract."""
    margin: float
    """Half the width of the conformal interval of an answer's worth, for a stake of 1."""

    def patterns_for(self, count: int, *, observed: bool) -> list[Pattern]:
        """Those of the nearest number of sources that training had, in proportion."""
        near = min(self.patterns, key=lambda known: abs(known - count))
        return [
            one.model_copy(update={"sources": one.sources and max(round(one.sources * count / near), 1)})
            for one in self.patterns[near]
            if observed or one.state != RECORD
        ]

    def alarm_rates(self, check: str, setup: Setup) -> Values:
        """A check that training never made is taken to tell nothing."""
        rates = self.alarms.get(f"{check}, {setup.offer}") or self.alarms.get(check)
        return np.array(rates or [0.0] * len(STATES))

    def ratios(self, row: Features) -> Values:
        """The likelihood of a source's signs in each state, over that when it is sound."""
        return np.array(
            [self.detectors[n].ratio(row) if n in self.detectors else 1.0 for n in range(len(STATES))]
        )


class Calibration(Record):
    """From a belief of the controller at play to the frequency of faults, on families that it had not seen."""

    slope: float = 1.0
    intercept: float = 0.0
    intervals: tuple[tuple[float, float], ...] = ((0.0, 1.0),) * (len(BINS) + 1)

    def estimate(self, belief: float) -> Estimate:
        chance = round(float(expit(self.slope * logit(np.clip(belief, 1e-4, 1 - 1e-4)) + self.intercept)), 4)
        low, high = self.intervals[bisect_right(BINS, chance)]
        return Estimate(mean=chance, low=min(low, chance), high=max(high, chance))


class BayesFit(Record):
    format: Literal[2] = 2
    tracks: dict[str, TrackFit]
    terms: dict[str, tuple[float, ...]]
    """By `effects`: its part of the skill in each fold's member, and then of the chance of beating the floor."""
    calibration: Calibration = Calibration()
    card: dict[str, Any] = {}

    @cached_property
    def _sums(self) -> dict[tuple[Setup, Used, Remedy], Values]:
        return {}

    def expected(self, setup: Setup, used: Used, remedy: Remedy) -> Values:
        """An answer's skill by each member, and then its chance of beating the floor."""
        if (key := (setup, used, remedy)) not in self._sums:
            known: Sequence[tuple[float, ...]] = [self.terms[e] for e in effects(*key) if e in self.terms]
            self._sums[key] = np.sum(known, axis=0)
        return self._sums[key]


@cache
def shipped_fit() -> BayesFit:
    return BayesFit.model_validate_json(SHIPPED.read_bytes())


@cache
def shipped_sha256() -> str:
    return digest(SHIPPED.read_text("utf-8"))
