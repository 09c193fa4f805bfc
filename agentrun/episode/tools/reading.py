"""Tools that read evidence: statistics, conversions, expressions, rows and pictures."""

import base64
import json
from datetime import UTC, datetime
from functools import cache
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
from pydantic import Field

from agentrun.episode.interface import Json, ToolError
from agentrun.episode.toolbox import tool
from agentrun.episode.workspace import Workspace
from benchmark.contracts.base import Record, iso
from benchmark.contracts.claims import Name
from benchmark.contracts.evidence import Evidence
from benchmark.contracts.grid import Grid
from benchmark.contracts.products import Product
from benchmark.displays import colours
from benchmark.displays.frames import render_frame
from benchmark.tracks.grounding import expressions
from benchmark.tracks.grounding.results import DerivedField, Measurement, Operation
from benchmark.tracks.grounding.statistics import Query, measure
from benchmark.tracks.nowcast.probabilities import ProbabilityGrid

MAP_PIXELS = 256
_known_zones = cache(available_timezones)


class Statistics(Query):
    evidence: Name


@tool()
def statistics(work: Workspace, args: Statistics) -> Json:
    """Measures a fetched grid or table, over all cells or stations or at one station."""
    return work.keep(Measurement(measure(work.get(args.evidence, Evidence).pieces, args)), [args.evidence])


class ConvertUnits(Record):
    measurement: Name
    units: str = Field(
        max_length=24,
        pattern=r"^[A-Za-z°_/ ]+(-?[1-3][A-Za-z ]*){0,3}$",
        description="Such as degF, K, inch, knot.",
    )


@tool()
def convert_units(work: Workspace, args: ConvertUnits) -> Json:
    """Gives a measurement in other units."""
    reading = work.get(args.measurement, Measurement).reading
    return work.keep(Measurement(reading.converted(args.units)), [args.measurement])


class Combine(Record):
    first: Name
    second: Name
    operation: Operation = Field(
        description="The difference is first minus second, and the ratio first over second."
    )


@tool(since=2)
def combine(work: Workspace, args: Combine) -> Json:
    """Takes the difference, ratio or sum of two measurements. Convert both to the units that you want first."""
    first, second = (work.get(name, Measurement).reading for name in (args.first, args.second))
    return work.keep(Measurement(first.combined(second, args.operation)), [args.first, args.second])


class ConvertTime(Record):
    time: datetime = Field(description="With an offset, or without one for a local time in the zone.")
    zone: Name = Field(description="Such as America/Chicago.")


@tool("free")
def convert_time(work: Workspace, args: ConvertTime) -> Json:
    """Converts between UTC and a zone's local time."""
    if args.zone not in _known_zones() or not 1800 < args.time.year < 3000:
        raise ToolError("give a time from 1801 to 2999, and a zone by its IANA name, such as America/Chicago")
    moment = args.time if args.time.tzinfo else args.time.replace(tzinfo=ZoneInfo(args.zone))
    return {"utc": iso(moment), "local": moment.astimezone(UTC).astimezone(ZoneInfo(args.zone)).isoformat()}


def _field(work: Workspace, artifact: str) -> DerivedField:
    """Of evidence, its newest frame; members are averaged."""
    product = work.get(artifact, Product)  # type: ignore[type-abstract]
    if isinstance(product, DerivedField):
        return product
    if not isinstance(product, Evidence) or product.newest.header.kind != "grid":
        raise work.refusal(
            f"{artifact} is not a grid", "Give fetched evidence whose `form` is grid; read_rows reads a table"
        )
    field = product.newest.grid
    grid, field = Grid.of(field), field.isel(time=-1) if "time" in field.dims else field
    return DerivedField(
        grid, product.newest.header.valid_time, field.to_numpy().reshape(-1, *grid.shape).mean(axis=0)
    )


class Evaluate(Record):
    expression: str = Field(
        max_length=300, description=f"Arithmetic, comparisons and {', '.join(expressions.FUNCTIONS)}."
    )
    fields: dict[Annotated[str, Field(pattern=r"^[a-z]\w{0,15}$")], Name] = Field(min_length=1, max_length=6)


@tool()
def evaluate(work: Workspace, args: Evaluate) -> Json:
    """Computes a field from an expression such as `rain >= 8`, naming grid artifacts (their newest frames)."""
    fields = {name: _field(work, artifact) for name, artifact in args.fields.items()}
    first = next(iter(fields.values()))
    if any(field.grid != first.grid for field in fields.values()):
        raise ToolError("the fields lie on different grids")
    values = expressions.evaluate(args.expression, {name: field.values for name, field in fields.items()})
    return work.keep(
        DerivedField(first.grid, max(field.time for field in fields.values()), values), args.fields.values()
    )


class DrawMap(Record):
    artifact: Name
    event: int = Field(0, ge=0, description="For a grid of probabilities: which of the task's events.")


@tool()
def draw_map(work: Workspace, args: DrawMap) -> Json:
    """A small PNG of a grid, north up, with its colour scale. Each pixel shows the highest of its cells."""
    product = work.get(args.artifact, Product)  # type: ignore[type-abstract]
    if isinstance(product, ProbabilityGrid):
        if args.event >= len(product.steps):
            raise ToolError(f"it has events 0 to {len(product.steps) - 1}")
        values, scale, question = product.probability(args.event), colours.PROBABILITY, product.question
        grid, title = question.grid, f"Chance of {question.events[args.event].describe(question.units)}"
    else:
        field = _field(work, args.artifact)
        values, grid, title = field.values, field.grid, iso(field.time)
        scale = colours.SCALES.get(getattr(product, "variable", "")) or colours.scale_over(values)
    if work.protocol.format > 1:
        from benchmark.displays.picture import draw_picture

        if isinstance(product, Evidence):
            header = product.newest.header
            title = f"{header.source}: {header.variable}, {title}"
            scale = colours.scale_for(header.variable, header.window_hours) or colours.scale_over(
                values, header.units
            )
        return {"png": base64.b64encode(draw_picture(values, grid, scale, title)).decode(), "shows": title}
    step = -(-max(values.shape) // MAP_PIXELS)
    padded = np.pad(values, [(0, -size % step) for size in values.shape], constant_values=np.nan)
    coarse = np.fmax.reduce(padded.reshape(padded.shape[0] // step, step, -1, step), axis=(1, 3))
    picture = base64.b64encode(render_frame(coarse, scale)).decode()
    return {"png": picture, "cells_a_pixel": step, "scale": scale.model_dump(mode="json")}


class ReadRows(Record):
    evidence: Name
    station: Name | None = None
    skip: int = Field(0, ge=0, le=10**7)
    count: int = Field(20, ge=1, le=100)


@tool()
def read_rows(work: Workspace, args: ReadRows) -> Json:
    """Lists rows of a fetched table, the newest object first."""
    pieces = work.get(args.evidence, Evidence).pieces
    if pieces[-1].header.kind != "table":
        raise work.refusal(f"{args.evidence} is not a table", "Give fetched evidence whose `form` is table")
    rows: list[Json] = []
    total = 0
    for piece in reversed(pieces):
        table = piece.table if args.station is None else piece.table[piece.table["station"] == args.station]
        part = table.iloc[max(args.skip - total, 0) :][: args.count - len(rows)]
        rows += json.loads(part.to_json(orient="records", date_format="iso", date_unit="s"))
        total += len(table)
    return {"units": pieces[-1].header.units, "total": total, "rows": rows}
