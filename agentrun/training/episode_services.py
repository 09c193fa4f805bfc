"""Moved to `agentrun.runs.simulated_expert`."""

from agentrun.episode.simulated_expert import ACCURACY, MINUTES
from agentrun.runs.simulated_expert import offer

__all__ = ["ACCURACY", "MINUTES", "offer"]
