"""Accounts of what is broken in a task, and Bayes' rule over them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from agentrun.controller.fit import Values
from benchmark.contracts.base import Record

STATES = ("sound", "content", "scale", "position", "record")
"""Of a source. No tool mends wrong content. Gauges mend a scale, a shift a position, and doing without it a record."""
SOUND, CONTENT, SCALE, POSITION, RECORD = range(len(STATES))
_LONE_FAULTS = 0.02
"""The prior of a fault in one source alone, which is kept even if training never showed one."""


class Pattern(Record):
    """How often tasks had this fault in so many sources. With 0 sources, it is of the observations or there is none."""

    state: int
    sources: int
    share: float


def state_of(fault: int, kind: str) -> int:
    """A model that starts from badly scaled or placed radar is simply wrong."""
    return CONTENT if fault in (SCALE, POSITION) and kind != "radar" else fault


def _spread(pattern: Pattern, odds: Sequence[float]) -> Iterator[tuple[tuple[int, ...], float]]:
    groups = list(combinations(range(len(odds)), pattern.sources))
    weights = np.array([np.prod([odds[n] for n in group]) for group in groups])
    return zip(groups, pattern.share * weights / weights.sum(), strict=True)


@dataclass(frozen=True)
class Accounts:
    """Each row is one account. Faults are shared, so what one source shows bears on the others."""

    states: NDArray[np.int_]
    """By account and source."""
    blamed: NDArray[np.bool_]
    """Where the fault lies: by account, and by source with the observations last."""
    chances: Values

    @classmethod
    def prior(cls, patterns: Sequence[Pattern], kinds: Sequence[str], odds: Sequence[float]) -> "Accounts":
        """`odds` says how much more often than the others each source is hit."""
        states, blamed, chances = [], [], []
        for pattern in [*patterns, Pattern(state=CONTENT, sources=1, share=_LONE_FAULTS)]:
            for group, chance in _spread(pattern, odds):
                hit = [n in group or not group for n in range(len(kinds))]
                states.append([state_of(pattern.state, k) * h for k, h in zip(kinds, hit, strict=True)])
                blamed.append(
                    [*(n in group for n in range(len(kinds))), not group and pattern.state != SOUND]
                )
                chances.append(chance)
        return cls(np.array(states), np.array(blamed), np.array(chances) / sum(chances))

    def given(self, likelihoods: Values) -> "Accounts":
        """After evidence with these likelihoods, one for each account."""
        joint = self.chances * likelihoods
        return replace(self, chances=joint / joint.sum())

    def given_signs(self, ratios: Mapping[int, Values]) -> "Accounts":
        """`ratios` has, for some sources, the likelihood of their signs in each state."""
        return self.given(np.prod([one[self.states[:, source]] for source, one in ratios.items()], axis=0))

    def given_disagreement(self, first: int, second: int, ratio: float) -> "Accounts":
        """`ratio` says how much likelier the gap between two sources is if just one of them is wrong."""
        wrong = self.states == CONTENT
        return self.given(np.where(wrong[:, first] != wrong[:, second], ratio, 1.0))

    def given_bulletins(self, ratios: Values, reported_share: float) -> "Accounts":
        """`ratios`: how much likelier each note is if its report stands. A fault is reported whole, or not at all."""
        if_reported = np.where(self.blamed, ratios, 1).prod(axis=1)
        return self.given(reported_share * if_reported + 1 - reported_share)

    def of_source(self, source: int) -> Values:
        """The chance of each state."""
        return np.asarray(np.bincount(self.states[:, source], self.chances, len(STATES)), float)

    def any_wrong(self, sources: Sequence[int]) -> float:
        """The chance that one of them has a fault that no tool mends."""
        return float(self.chances @ (self.states[:, list(sources)] == CONTENT).any(axis=1))
