"""All that an agent gets. The same two methods work in process and over HTTP."""

from typing import Any, Literal, Protocol

Json = dict[str, Any]
ErrorCode = Literal["unknown_tool", "bad_arguments", "not_found", "over_budget", "closed"]


class ToolError(Exception):
    """A call was refused. The episode goes on, unless the code is `closed`."""

    def __init__(self, message: str, code: ErrorCode = "bad_arguments") -> None:
        super().__init__(message)
        self.code = code


class PlatformFault(BaseException):
    """A tool failed, which is never the agent's fault. An agent's `except Exception` does not hide it."""


class EpisodeInterface(Protocol):
    def brief(self) -> Json:
        """The open task with its answer's schema and readable claims, and what is left of the budget. Free."""

    def call(self, tool: str, /, **arguments: Any) -> Json:
        """Runs a tool, or raises `ToolError`."""
