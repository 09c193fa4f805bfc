"""Moved to `agentrun.runs.simulated_expert`."""

from agentrun.runs.simulated_expert import ACCURACY, MINUTES, offer

__all__ = ["ACCURACY", "MINUTES", "offer"]
