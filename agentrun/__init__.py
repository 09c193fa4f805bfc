"""Who answers: episodes, agents and their runs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agentrun.episode.interface import EpisodeInterface, ToolError
    from agentrun.evaluation.environment import Environment
    from agentrun.evaluation.evaluating import evaluate
    from agentrun.evaluation.result import Evaluation

__all__ = ["Environment", "EpisodeInterface", "Evaluation", "ToolError", "evaluate"]

_HOMES = {
    "evaluate": "agentrun.evaluation.evaluating",
    "Environment": "agentrun.evaluation.environment",
    "Evaluation": "agentrun.evaluation.result",
    "EpisodeInterface": "agentrun.episode.interface",
    "ToolError": "agentrun.episode.interface",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `agentrun.client` needs none of the scientific libraries."""
    if name not in _HOMES:
        raise AttributeError(f"module 'agentrun' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
