"""The tool for estimating rain between gauges."""

from typing import Annotated

import pandas as pd
from pydantic import Field

from agentrun.episode.interface import Json, ToolError
from agentrun.episode.toolbox import tool
from agentrun.episode.workspace import Workspace
from benchmark.contracts.base import Record
from benchmark.contracts.claims import Name
from benchmark.contracts.evidence import Evidence
from benchmark.tracks.nowcast import gauges
from benchmark.tracks.nowcast.gauges import Method


class EstimateFromGauges(Record):
    gauges: tuple[Name, ...] = Field(min_length=1, max_length=50, description="Fetched groups of gauges.")
    weights: dict[Name, Annotated[float, Field(ge=0, le=1e6)]] = Field(
        {}, description="By gauge: 1 if left out, and 0 drops it."
    )
    method: Method = "median"
    nearest: int = Field(3, ge=1, le=50, description="How many gauges count at each place.")


@tool(per_task=True, since=2)
def estimate_from_gauges(work: Workspace, args: EstimateFromGauges) -> Json:
    """Makes the distribution that answers the task from each place's nearest gauges, the nearer counting for more."""
    if work.task.contract != gauges.GaugeRain.name:
        raise ToolError(f"the task {work.task.contract} asks for no estimate from gauges")
    targets, tables = work.task.asked(gauges.GaugeQuestion).basis, []
    for name in args.gauges:
        newest = work.get(name, Evidence).newest
        if (newest.header.variable, newest.header.valid_time) != (targets.variable, targets.origin):
            raise ToolError(
                f"{name} is not the rain of the task's hour; its `groups` name the sources that have it"
            )
        tables.append(newest.table)
    reports = pd.concat(tables).drop_duplicates("station").dropna(subset=["value", "longitude", "latitude"])
    made = gauges.estimate(targets, reports, args.weights, args.method, args.nearest)
    return {
        **work.keep(made, args.gauges),
        "reports": dict(zip(reports["station"], reports["value"], strict=True)),
    }
