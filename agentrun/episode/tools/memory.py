"""Reading the run's memory, and proposing an item for it. A Frozen run has none."""

from datetime import timedelta
from typing import Literal

from pydantic import Field

from agentrun.episode.interface import Json, ToolError
from agentrun.episode.toolbox import tool
from agentrun.episode.tools.sources import NoArguments
from agentrun.episode.workspace import Workspace
from agentrun.ledger.events import MemoryEvent
from benchmark.contracts.base import Record, canonical_json
from benchmark.contracts.claims import Name
from benchmark.tracks.nowcast.gauges import GaugeRain
from benchmark.tracks.short_term.targets import Targets, targets_in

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


def about_targets(work: Workspace, targets: Targets) -> Json:
    reports = work.snapshot.objects_of(targets.observed_by, targets.variable)
    return {
        **targets.model_dump(include={"variable", "window_hours", "stations", "times"}),
        "leads_hours": [targets.lead(time) / timedelta(hours=1) for time in targets.times],
        "reported": reports[-1].valid_time if reports else None,
    }


@tool(per_task=True)
def recall_sources(work: Workspace, args: NoArguments) -> Json:
    """What this run's memory has on each source, with nothing to buy: the share of recent episodes in which it was
    proved faulty, and on T2 its recent errors at the task's leads (rain's in square roots of mm). Null is unknown.
    """
    versions = dict.fromkeys((source for source, _ in work.snapshot.series()), "")
    request: Json = {"leads_hours": []}
    if work.task.track == "T2" and (targets := targets_in(work.task.params)).stations:
        request = about_targets(work, targets)
        held = {source: work.snapshot.objects_of(source, targets.variable) for source in versions}
        versions |= {source: items[-1].model_version for source, items in held.items() if items}
    elif work.task.contract == GaugeRain.name:
        request["gauges"] = {group: list(own) for group, own in work.task.params["groups"].items()}
    return recall(work, {**request, "versions": versions})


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
    work.ledger.write(
        MemoryEvent(
            type="memory",
            task=work.position,
            kind=args.kind,
            text=args.text,
            source=args.source,
            bias=args.bias,
        )
    )
    return {}
