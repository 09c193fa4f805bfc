"""Offers a stored episode the simulated expert, unless its run has a live one."""

from collections.abc import Mapping
from typing import Any

from agentrun.episode.simulated_expert import simulated_expert
from agentrun.episode.workspace import Service
from agentrun.runs.models import StoredEpisode


def offer(row: StoredEpisode, manifest: Mapping[str, Any] | None = None) -> dict[str, Service]:
    return {} if row.run.live_expert else {"expert": simulated_expert(row.seed, row.cube_id, manifest)}
