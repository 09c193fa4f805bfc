"""The analyst's operators, on fetched evidence."""

import numpy as np
import pandas as pd
from pydantic import Field

from agentrun.episode.interface import Json, ToolError
from agentrun.episode.toolbox import tool
from agentrun.episode.workspace import Workspace
from benchmark.contracts.base import canonical_json, digest
from benchmark.contracts.claims import Name
from benchmark.contracts.evidence import Evidence, Piece
from benchmark.contracts.grid import Grid
from benchmark.contracts.products import Product
from benchmark.operators import calls, evidence
from benchmark.operators.series import CannotCompute, Series, step_of


class OperatorResult(Product):
    kind = "operator_result"

    def __init__(self, fields: Json) -> None:
        self.fields = fields

    def content(self) -> str:
        return digest(canonical_json(self.fields))

    def summary(self) -> Json:
        return self.fields


class RunOperator(calls.Arguments):
    evidence: Name
    other_evidence: Name | None = Field(None, description="The second series of a correlation.")
    station: Name | None = Field(
        None, description="By default the mean of all stations, or of all cells by area."
    )


def _series(pieces: list[Piece], station: str | None) -> Series:
    name = pieces[-1].header.variable
    variable = evidence.variable_of(name)
    if variable is None:
        raise ToolError(f"the operators take temperature, rain, wind speed and pressure, not {name}")
    if pieces[-1].header.kind == "table":
        wide = evidence.station_values(pd.concat([piece.table for piece in pieces], ignore_index=True), name)
        if station and station not in wide:
            raise ToolError(f"there is no station {station!r} in it")
        stamps = wide.index.to_numpy()
        values = evidence.mean_of_sites(stamps, (wide[[station]] if station else wide).to_numpy(float).T)
    elif station:
        raise ToolError("a grid has no stations")
    else:
        areas = {grid: evidence.cells_of(grid)[2] for grid in {Grid.of(piece.grid) for piece in pieces}}
        means = [
            evidence.weighted_mean(evidence.frame_values(p.header, p.grid), areas[Grid.of(p.grid)])
            for p in pieces
        ]
        times = np.concatenate([evidence.frame_stamps(piece.header, piece.grid) for piece in pieces])
        merged = pd.Series(np.concatenate(means)).groupby(times).mean()
        stamps, values = merged.index.to_numpy(), merged.to_numpy()
    return Series(variable, stamps, values, step_of(stamps) if len(stamps) > 1 else "hour")


def _members(work: Workspace, artifact: str, station: str | None) -> list[calls.Member]:
    return [calls.Member(_series(list(work.get(artifact, Evidence).pieces), station))]


@tool()
def run_operator(work: Workspace, args: RunOperator) -> Json:
    """A climate statistic of fetched evidence: description, trend, anomaly, quantile, count, return level and more."""
    other = _members(work, args.other_evidence, args.station) if args.other_evidence else []
    try:
        result = calls.run(args, _members(work, args.evidence, args.station), other)
    except CannotCompute as refusal:
        raise ToolError(str(refusal)) from refusal
    fields = result.model_dump(mode="json", exclude={"series", "curve", "pairs"}, exclude_none=True)
    return work.keep(OperatorResult(fields), filter(None, (args.evidence, args.other_evidence)))
