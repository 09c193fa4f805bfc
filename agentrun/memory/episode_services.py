"""Offers an episode its run's memory, unless the run is Frozen."""

from typing import Any

from agentrun.runs.models import StoredEpisode


def offer(row: StoredEpisode, *_: Any) -> dict[str, Any]:
    if row.run.memory == "frozen":
        return {}
    from agentrun.memory.reading import Reader

    return {"memory": Reader(row)}
