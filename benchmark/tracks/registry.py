"""Finds the tracks' contracts and clocks.

A track is a sub-package with a `contracts` module, which lists `CONTRACTS` and may define
`decision_times(cube, protocol)`.
"""

import pkgutil
from datetime import datetime
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from benchmark import tracks
from benchmark.contracts.base import Record
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Cube
from benchmark.contracts.task import Task, Track
from benchmark.tracks.contract import Contract, Setting


@cache
def _modules() -> list[ModuleType]:
    names = [
        f"{tracks.__name__}.{m.name}.contracts" for m in pkgutil.iter_modules(tracks.__path__) if m.ispkg
    ]
    return [import_module(name) for name in names if find_spec(name)]


@cache
def contracts() -> dict[str, Contract[Any]]:
    """Every contract by name, in the order of the tracks."""
    found = [contract for module in _modules() for contract in module.CONTRACTS]
    return {contract.name: contract for contract in sorted(found, key=lambda contract: contract.track)}


def decision_times(cube: Cube, protocol: Protocol, wanted: set[Track]) -> list[datetime]:
    """When the wanted tracks decide. A track with no clock of its own decides whenever another does."""
    clocks = {m.CONTRACTS[0].track: m.decision_times for m in _modules() if hasattr(m, "decision_times")}
    if wanted <= clocks.keys():
        clocks = {track: clocks[track] for track in wanted}
    return sorted({moment for clock in clocks.values() for moment in clock(cube, protocol)})


def pose(setting: Setting, track: Track) -> list[Task]:
    own = (c for c in contracts().values() if c.track == track and setting.protocol.format in c.protocols)
    return [task for contract in own for task in contract.pose(setting)]


def question_of(task: Task) -> Record:
    """The task's question, in its contract's type."""
    return contracts()[task.contract].question(task)
