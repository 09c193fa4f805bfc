"""Sets up the memory that a baseline asks for."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from agentrun.agents.registry import AgentSpec
from agentrun.runs.models import Run

_DEFAULTS: dict[str, Any] = {"policy": {}}
_OPTIONS: dict[str, dict[str, Any]] = {
    "fixed_memory": _DEFAULTS,
    "episodic_memory": {"policy": {"retrieval": "episodic", "roll_back_on_revision": False}},
    "evolving_memory": {**_DEFAULTS, "evolves": True},
    "clean_memory": {**_DEFAULTS, "feedback": "clean"},
    "poisoned_memory": {**_DEFAULTS, "feedback": "poisoned"},
    "stale_memory": {**_DEFAULTS, "feedback": "stale"},
}


def prepare(run: Run, spec: AgentSpec) -> dict[str, Any]:
    return next(({"memory": _OPTIONS[need]} for need in spec.needs if need in _OPTIONS), {})


def provide(*_: Any) -> AbstractContextManager[dict[str, Any]]:
    return nullcontext({})
