"""Reading the run's memory, and proposing an item for it. A Frozen run has none."""

from typing import Literal

from pydantic import Field

from agentrun.episode.interface import Json, ToolError
from agentrun.episode.toolbox import tool
from agentrun.episode.workspace import Workspace
from benchmark.contracts.base import Record, canonical_json
from benchmark.contracts.claims import Name

MemoryType = Literal["reliability", "procedural", "failure", "episodic", "decision"]


def recall(work: Workspace, request: Json) -> Json:
    reply = work.ask("memory", request)
    work.account.spent.memory_bytes += len(canonical_json(reply))
    return reply


class ReadMemory(Record):
    type: MemoryType | None = None
    source: Name | None = None
    limit: int = Field(10, ge=1, le=50)


@tool()
def read_memory(work: Workspace, args: ReadMemory) -> Json:
    """Lists what earlier episodes of this run have taught, as far as their truth had arrived; the newest first."""
    return recall(work, args.model_dump())


class ProposeMemory(Record):
    kind: MemoryType
    text: str = Field(min_length=1, max_length=300)
    source: Name = ""
    bias: float | None = Field(
        None, description="For a reliability item: the source's forecast less the observation."
    )


@tool("free")
def propose_memory(work: Workspace, args: ProposeMemory) -> Json:
    """Proposes an item. It stays in quarantine unless this task's truth bears it out."""
    if "memory" not in work.case.services:
        raise ToolError("this episode has no memory", "not_found")
    work.ledger.append("memory", task=work.position, **args.model_dump())
    return {}
