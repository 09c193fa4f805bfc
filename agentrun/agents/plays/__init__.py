"""How to answer each contract from a given set of sources. Agents differ in which sources they choose.

Each module here has `PLAYS`, keyed by a contract's name or by a track. A key that ends in `/2` is for protocol 2.
"""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import ClassVar

from agentrun.agents.hand import Hand


class Play(ABC):
    sifts: ClassVar[bool] = False
    """Its sources stand in for each other, so it can do without a faulty one."""

    @abstractmethod
    def relevant(self, hand: Hand) -> list[str]:
        """The listed sources that this task can use, the most useful first."""

    def routine(self, hand: Hand) -> list[str]:
        """Those that the standard operating procedure buys."""
        return self.best_of(hand, self.relevant(hand))

    def best_of(self, hand: Hand, sources: Sequence[str]) -> list[str]:
        """Those that it would buy if these relevant sources were all that there is."""
        return list(sources[:1])

    @abstractmethod
    def answer(self, hand: Hand, sources: Sequence[str]) -> None:
        """Fetches from these sources alone, through `hand.fetch`, and submits or abstains."""


@cache
def _plays() -> dict[str, Play]:
    modules = (import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return {key: play for module in modules for key, play in getattr(module, "PLAYS", {}).items()}


def play_for(hand: Hand) -> Play:
    """The play for the open task's contract, or else for its track."""
    names = (hand.task["contract"], hand.task["track"])
    return next(
        _plays()[key] for name in names for key in (f"{name}/{hand.protocol}", name) if key in _plays()
    )
