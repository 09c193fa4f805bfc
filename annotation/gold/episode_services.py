from functools import partial

from agentrun.episode.workspace import Service
from agentrun.runs.models import StoredEpisode
from annotation.gold.live import ask


def offer(row: StoredEpisode, *_: object, **__: object) -> dict[str, Service]:
    return {"expert": partial(ask, row.pk)} if row.run.live_expert else {}
