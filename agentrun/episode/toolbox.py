"""The registry of tools. Each module in `tools` adds its own with `@tool`."""

import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import Any, Literal, TypeVar, get_type_hints

from pydantic import ValidationError

from agentrun.episode import revisions
from agentrun.episode import tools as tool_modules
from agentrun.episode.interface import Json
from agentrun.episode.schemas import concise
from benchmark.contracts.base import Record

Function = TypeVar("Function", bound=Callable[..., Json])
Billing = Literal["once", "each", "free", "closing", "uncounted"]
"""once: a repeat of the same call gives the same result at no price. each: every call is priced.
free: counts as a call and has no price. closing and uncounted: work whatever is left of the budget."""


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
    protocol: int = 1
    """The protocol whose wording it has."""

    def describe(self) -> Json:
        schema = self.arguments.model_json_schema()
        if self.protocol > 1:
            schema = concise(schema)
            for argument, text in revisions.ARGUMENTS.get(self.name, {}).items():
                schema["properties"][argument].pop("description", None)
                schema["properties"][argument] |= {"description": text} if text else {}
        elif added := revisions.ADDED_ARGUMENTS.get(self.name):
            schema["properties"] = {k: v for k, v in schema["properties"].items() if k not in added}
            del schema["$defs"]  # Only the added arguments refer to any.
        return {"name": self.name, "description": self.description, "schema": schema}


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
def all_tools(protocol: int = 1) -> dict[str, Tool]:
    """The tools of a protocol, by name. Protocol 2 has all of protocol 1's."""
    for module in pkgutil.iter_modules(tool_modules.__path__):
        import_module(f"{tool_modules.__name__}.{module.name}")
    tools = {name: tool for name, tool in sorted(_tools.items()) if tool.since <= protocol}
    return tools if protocol == 1 else {name: _revised(tool) for name, tool in tools.items()}


def _revised(tool: Tool) -> Tool:
    return replace(
        tool,
        protocol=2,
        description=revisions.DESCRIPTIONS.get(tool.name) or " ".join(tool.description.split()),
        billing="uncounted" if tool.name == "report_tokens" else tool.billing,
    )


@cache
def described_tools(protocol: int) -> list[Json]:
    """Every tool of a protocol, as an agent is told of it. The list is shared, so do not change it."""
    return [tool.describe() for tool in all_tools(protocol).values()]


def explain(error: ValidationError) -> str:
    """Pydantic's complaints in one line, without its links and its echo of the input."""
    faults: list[Any] = error.errors()[:5]
    return "; ".join(f"{'.'.join(map(str, fault['loc'])) or 'arguments'}: {fault['msg']}" for fault in faults)
