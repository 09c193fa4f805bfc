"""The registry of tools. Each module in `tools` adds its own with `@tool`."""

import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, Literal, TypeVar, get_type_hints

from pydantic import ValidationError

from agentrun.episode import tools as tool_modules
from agentrun.episode.interface import Json
from benchmark.contracts.base import Record

Function = TypeVar("Function", bound=Callable[..., Json])
Billing = Literal["once", "each", "free", "closing"]
"""once: a repeat of the same call gives the same result at no price. each: every call is priced.
free: counts as a call and has no price. closing: works whatever is left of the budget."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Record]
    function: Callable[..., Json]
    billing: Billing
    per_task: bool
    """Whether its result depends on the open task."""
    since: int = 1
    """The first protocol that has it."""

    def describe(self) -> Json:
        return {
            "name": self.name,
            "description": self.description,
            "schema": self.arguments.model_json_schema(),
        }


_tools: dict[str, Tool] = {}


def tool(
    billing: Billing = "once", *, per_task: bool = False, since: int = 1
) -> Callable[[Function], Function]:
    """Registers `function(work, args)` under its own name. Agents read its docstring and the schema of `args`.

    It must depend on nothing but the workspace and its arguments, and raise `ToolError` for a bad call.
    """

    def register(function: Function) -> Function:
        arguments = get_type_hints(function)["args"]
        description = inspect.cleandoc(function.__doc__ or "")
        _tools[function.__name__] = Tool(
            function.__name__, description, arguments, function, billing, per_task, since
        )
        return function

    return register


@cache
def all_tools(protocol: int = 2) -> dict[str, Tool]:
    """The tools of a protocol, by name. Protocol 2 has all of protocol 1's."""
    for module in pkgutil.iter_modules(tool_modules.__path__):
        import_module(f"{tool_modules.__name__}.{module.name}")
    return {name: tool for name, tool in sorted(_tools.items()) if tool.since <= protocol}


def explain(error: ValidationError) -> str:
    """Pydantic's complaints in one line, without its links and its echo of the input."""
    faults: list[Any] = error.errors()[:5]
    return "; ".join(f"{'.'.join(map(str, fault['loc'])) or 'arguments'}: {fault['msg']}" for fault in faults)
