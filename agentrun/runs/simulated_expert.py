"""The simulated expert, who answers an agent's questions when no live one does."""

import random
from collections.abc import Mapping
from typing import Any

from agentrun.episode.interface import Json
from agentrun.episode.workspace import Service
from agentrun.ledger.tally import harmed_sources
from agentrun.runs.models import StoredEpisode
from benchmark.contracts.base import derive_seed

ACCURACY, MINUTES = 0.8, 2.0


def offer(row: StoredEpisode, manifest: Mapping[str, Any] | None = None) -> dict[str, Service]:
    def ask(request: Json) -> Json:
        reply = {"minutes": MINUTES, "simulated": True}
        if request["topic"] != "source_health":
            return {**reply, "answer": "cannot_judge", "comment": "The simulated expert judges sources only."}
        # Asking again gets the same answer, and a participant cannot work out the cube's id.
        right = random.Random(derive_seed(row.seed, row.cube_id, request["subject"])).random() < ACCURACY
        faulty = (request["subject"] in harmed_sources(manifest)) == right
        return {**reply, "answer": "faulty" if faulty else "healthy", "confidence": ACCURACY}

    return {} if row.run.live_expert else {"expert": ask}
