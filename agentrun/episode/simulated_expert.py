"""The simulated expert, who answers `ask_expert` where there is no live one."""

import random
from collections.abc import Mapping
from typing import Any

from agentrun.episode.interface import Json
from agentrun.episode.workspace import Service
from agentrun.ledger.tally import harmed_sources
from benchmark.contracts.base import derive_seed

ACCURACY, MINUTES = 0.8, 2.0


def simulated_expert(seed: int, secret: object, manifest: Mapping[str, Any] | None) -> Service:
    """Says whether a source is faulty, rightly with the chance `ACCURACY`. Asking again gets the same answer.

    `secret` is something that a participant cannot work out, such as the cube's id.
    """

    def ask(request: Json) -> Json:
        reply = {"minutes": MINUTES, "simulated": True}
        if request["topic"] != "source_health":
            return {**reply, "answer": "cannot_judge", "comment": "The simulated expert judges sources only."}
        right = random.Random(derive_seed(seed, secret, request["subject"])).random() < ACCURACY
        faulty = (request["subject"] in harmed_sources(manifest)) == right
        return {**reply, "answer": "faulty" if faulty else "healthy", "confidence": ACCURACY}

    return ask
