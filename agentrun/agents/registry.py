"""The agents that can be named in a run: built in, or installed under the entry point `wrb.agents`."""

import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

from agentrun import agents
from agentrun.episode.interface import EpisodeInterface
from benchmark.contracts.errors import Refusal

Answer = Callable[[EpisodeInterface], object]
"""Ends the open task. In a chain it is called once for each."""
SHIPPED_FIT = "shipped_fit"
"""The need of an agent that takes the package's fit, unless it is handed another as `fit`."""


@dataclass(frozen=True)
class AgentOptions:
    seed: int = 0
    model: str = ""
    resources: dict[str, Any] = field(default_factory=dict)
    """What the run hands in, such as a fitted controller."""


@dataclass(frozen=True)
class AgentSpec:
    name: str
    description: str
    make: Callable[[AgentOptions], Answer]
    """Called once an episode."""
    in_order: bool = False
    """It keeps something between episodes, so they run one by one in time order."""
    needs: tuple[str, ...] = ()
    """The resources that a run must hand in: `fit`, `model`, `faulty_sources` or `best_subset`.

    `proposer` asks for the model only if one is configured.
    """
    successor: "AgentSpec | None" = None
    """What plays in its name under protocol 2, if that is another agent."""

    def under(self, protocol: int) -> "AgentSpec":
        return self.successor if self.successor and protocol > 1 else self


def simple(name: str, answer: Answer) -> AgentSpec:
    """An agent that is one function, described by its docstring."""
    return AgentSpec(name, inspect.getdoc(answer) or "", lambda options: answer)


@cache
def _built_in() -> dict[str, AgentSpec]:
    modules = (
        import_module(f"{agents.__name__}.{module.name}") for module in pkgutil.iter_modules(agents.__path__)
    )
    return {spec.name: spec for module in modules for spec in getattr(module, "AGENTS", ())}


def agent_names() -> list[str]:
    return sorted({*_built_in(), *entry_points(group="wrb.agents").names})


def find_agent(name: str) -> AgentSpec:
    if name in _built_in():
        return _built_in()[name]
    for point in entry_points(group="wrb.agents", name=name):
        try:
            loaded = point.load()
        except Exception as error:
            raise Refusal(f"the installed agent {name!r} ({point.value}) does not load: {error}") from error
        return loaded if isinstance(loaded, AgentSpec) else simple(name, loaded)
    raise Refusal(f"there is no agent named {name!r}; there are: {', '.join(agent_names())}")
