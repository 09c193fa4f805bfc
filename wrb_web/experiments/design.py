"""A design, and what its analysis is handed. Each module of `designs` and of `suite_designs` has a `DESIGN`."""

import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from agentrun.ledger.chain import Ledger
from agentrun.runs.models import Result, Run
from agentrun.training.models import Training
from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import Protocol
from benchmark.tasks.models import StoredTask
from wrb_web.experiments import designs, suite_designs
from wrb_web.experiments.drawing import draw_tasks
from wrb_web.experiments.findings import Block
from wrb_web.experiments.materials import Materials, newest_fit
from wrb_web.experiments.plan import Arm, Condition, Data, Plan

if TYPE_CHECKING:
    import pandas as pd

CONTROLLER = "reliability-aware"
CHAIN_FAULTS = "random+random+random"
"""A chain has many sources, and a single drawn fault mostly misses those that its forecasts use."""
NO_MODEL = "a language model (WRB_LLM_URL, and --model or WRB_LLM_MODEL)"


@dataclass(frozen=True)
class Study:
    """One kind of data. Its rows are those of `items.item_rows`, less twins whose fault did not apply."""

    plan: Plan
    data: Data
    protocol: Protocol
    items: "pd.DataFrame"
    apart: "pd.DataFrame"
    """The rows of arms that stay out of comparisons."""


def play_run(run: Run, progress: Callable[[int, int], None]) -> None:
    from agentrun.runs.playing import play_batch

    play_batch(run, 0, run.planned, progress)


@dataclass(frozen=True)
class Design:
    name: str
    title: str
    hypothesis: str
    arms: Sequence[Arm]
    conditions: Sequence[Condition]
    analyse: Callable[[Study], Iterable[Block]]
    effect_size: float = 0.02
    thresholds: Mapping[str, float] = field(default_factory=dict)
    """Further numbers to register."""
    tasks: Callable[[Materials, Condition, Data], Sequence[StoredTask]] = draw_tasks
    """All arms play them, in time order."""
    divide: Callable[[Materials, Condition, Sequence[StoredTask]], Iterable[Sequence[StoredTask]]] = (
        lambda materials, condition, tasks: [tasks]
    )
    """Into the task sets of an arm's runs."""
    fit: Callable[[Materials], Training | None] = newest_fit
    play: Callable[[Run, Callable[[int, int], None]], None] = play_run
    """Closes the episodes that are still open. It is called again after an interruption."""
    columns: Callable[[Result, Ledger], dict[str, Any]] = lambda result, ledger: {}
    """More for a result's item row."""


def _designs_in(package: ModuleType) -> dict[str, Design]:
    names = [module.name for module in pkgutil.iter_modules(package.__path__)]
    found = [import_module(f"{package.__name__}.{name}").DESIGN for name in names]
    return {design.name: design for design in sorted(found, key=lambda design: design.name)}


@cache
def all_designs() -> dict[str, Design]:
    return _designs_in(designs)


@cache
def all_suite_designs() -> dict[str, Design]:
    return _designs_in(suite_designs)


def find_design(name: str, *, on_suite: bool = False) -> Design:
    known = all_suite_designs() if on_suite else all_designs()
    if (design := known.get(name.strip().upper())) is None:
        raise Refusal(f"there is no experiment {name!r}; there are: {', '.join(known)}")
    return design


def design_of(plan: Plan) -> Design:
    return find_design(plan.design, on_suite=plan.suite is not None)
