"""Asking an expert. The reply comes from the episode's `expert` service: a live queue, or a simulated expert."""

from typing import Literal

from pydantic import Field

from agentrun.episode.interface import Json
from agentrun.episode.toolbox import tool
from agentrun.episode.workspace import Workspace
from benchmark.contracts.base import Record
from benchmark.contracts.claims import Name, Probability, Prose

CHOICES = {
    "source_health": ("healthy", "faulty", "cannot_judge"),
    "claim_support": ("supported", "unsupported", "cannot_judge"),
}


class AskExpert(Record):
    topic: Literal["source_health", "claim_support"]
    subject: Name = Field(description="A source's name, or a claim's id.")
    note: Prose = ""


class ExpertReply(Record):
    answer: Literal["healthy", "faulty", "supported", "unsupported", "cannot_judge"]
    confidence: Probability | None = None
    comment: Prose = ""
    minutes: float = Field(ge=0)
    simulated: bool


@tool("each")
def ask_expert(work: Workspace, args: AskExpert) -> Json:
    """Asks an expert whether a source is healthy, or a claim supported. The reply says if the expert is simulated."""
    request = {**args.model_dump(), "choices": CHOICES[args.topic], "task": work.position}
    if args.topic == "source_health":
        work.card(args.subject)
    else:
        filed = work.require_claims([args.subject])[args.subject]
        request["claim"] = filed.claim.model_dump(mode="json", exclude_defaults=True)
    reply = ExpertReply.model_validate(work.ask("expert", request))
    work.account.spent.expert_minutes += reply.minutes
    return reply.model_dump()
