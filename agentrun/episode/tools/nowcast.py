"""Tools that make a grid of probabilities."""

import base64
import binascii
import zlib

import numpy as np
from pydantic import Field

from agentrun.episode.interface import Json, ToolError
from agentrun.episode.toolbox import tool
from agentrun.episode.tools.threats import threat_question
from agentrun.episode.workspace import Workspace
from benchmark.contracts.base import Record
from benchmark.contracts.claims import Name
from benchmark.contracts.evidence import Evidence
from benchmark.forecasting import cells, nowcast
from benchmark.tracks.nowcast import drawing, methods
from benchmark.tracks.nowcast.gridded import GridContract
from benchmark.tracks.nowcast.probabilities import GridQuestion, ProbabilityGrid
from benchmark.tracks.nowcast.storm_tracks import LEADS_MINUTES, MOST_STORMS
from benchmark.tracks.nowcast.warnings import WarningCandidates
from benchmark.tracks.registry import contracts
from benchmark.tracks.threats import ThreatProbabilities


def grid_question(work: Workspace) -> GridQuestion:
    if not isinstance(contracts()[work.task.contract], GridContract):
        raise work.refusal(
            f"the task {work.task.contract} does not ask for a grid of probabilities",
            "The brief's `tools` lists those that fit it",
        )
    return work.task.asked(GridQuestion)


def _of_this_task(work: Workspace, artifact: str) -> ProbabilityGrid:
    forecast = work.get(artifact, ProbabilityGrid)
    if forecast.question != grid_question(work):
        raise ToolError(f"{artifact} was made for another task")
    return forecast


class RunNowcast(Record):
    method: methods.Method
    radar: Name = Field(
        description="Half an hour of fetched radar frames; or infrared or flashes in their place."
    )


@tool(per_task=True)
def run_nowcast(work: Workspace, args: RunNowcast) -> Json:
    """Turns radar frames into a probability for each of the task's events at every cell.

    persistence keeps the newest frame, extrapolation moves it with the optical flow, and both answer 0 or 1.
    probabilistic (a regression) and learned (a small network) give calibrated probabilities.
    """
    question, evidence = grid_question(work), work.get(args.radar, Evidence)
    if work.protocol.format > 1 and methods.is_model_rain(evidence):
        values = methods.forecast_from_model(evidence, question)
    else:
        values = methods.forecast(evidence, question, args.method)
    kept = work.keep(ProbabilityGrid.rounded(question, values), [args.radar])
    return {**kept, "version": nowcast.VERSIONS[args.method]}


class TrackStorms(Record):
    radar: Name


@tool(per_task=True)
def track_storms(work: Workspace, args: TrackStorms) -> Json:
    """Lists the largest storms with their motion and forecast centres, as x and y on the task's grid."""
    question = grid_question(work)
    grid = question.grid

    def place(position: cells.Position) -> list[float]:
        return [round(grid.x0 + grid.dx * position[1], 4), round(grid.y0 + grid.dy * position[0], 4)]

    tracks = cells.track_storms(methods.rate_history(work.get(args.radar, Evidence), question), LEADS_MINUTES)
    storms = [
        {
            "centre": place(track.storm.centroid),
            "area_km2": round(track.storm.area_km2),
            "peak_mm_h": round(track.storm.peak, 1),
            "speed_kmh": None if track.speed_kmh is None else round(track.speed_kmh),
            "centre_at_minutes": {f"{lead:g}": place(position) for lead, position in track.forecast.items()},
        }
        for track in tracks[:MOST_STORMS]
    ]
    return {"storms": storms, "count": len(tracks)}


class BlendNowcasts(Record):
    weights: dict[Name, float] = Field(
        min_length=1, max_length=10, description="By probability_grid artifact."
    )


@tool(per_task=True)
def blend_nowcasts(work: Workspace, args: BlendNowcasts) -> Json:
    """Takes the weighted mean of several grids of probabilities."""
    total = sum(args.weights.values())
    if min(args.weights.values()) < 0 or not 1e-6 <= total <= 1e6:
        raise ToolError("weights must be 0 or more, with a sum from 0.000001 to 1,000,000")
    if work.protocol.format > 1 and work.task.contract == WarningCandidates.name:
        threats = threat_question(work).threats
        parts = [work.get(name, ThreatProbabilities) for name in args.weights]
        if any(part.threats != threats for part in parts):
            raise ToolError("one of them was made for another task")
        mean = np.average([part.probabilities for part in parts], axis=0, weights=list(args.weights.values()))
        return work.keep(ThreatProbabilities.rounded(threats, mean.tolist()), args.weights)
    shares = (
        _of_this_task(work, name).probabilities() * (weight / total) for name, weight in args.weights.items()
    )
    return work.keep(ProbabilityGrid.rounded(grid_question(work), np.sum(list(shares), axis=0)), args.weights)


class UploadPolygons(Record):
    contours: tuple[drawing.Contour, ...] = Field(max_length=100)
    start_from: Name | None = Field(
        None, description="A probability_grid to draw over; else all is 0 outside."
    )
    evidence: tuple[Name, ...] = Field(
        (), max_length=50, description="The artifacts that the drawing rests on."
    )


@tool(per_task=True)
def upload_polygons(work: Workspace, args: UploadPolygons) -> Json:
    """Makes a grid of probabilities from nested contours. An answer that uses it is marked untraced."""
    question, levels = grid_question(work), work.protocol.nowcast.contours
    canvas = np.zeros((len(question.events), *question.grid.shape), np.float32)
    if args.start_from:
        canvas = drawing.to_steps(_of_this_task(work, args.start_from).probabilities(), levels)
    drawn = ProbabilityGrid.rounded(question, drawing.draw(args.contours, question.grid, canvas, levels))
    return work.keep(drawn, [*filter(None, [args.start_from]), *work.existing(args.evidence)], traced=False)


class UploadGrid(Record):
    steps: str = Field(
        description="Base64 of zlib of one byte a cell, by event, row and column: probability x 200."
    )
    evidence: tuple[Name, ...] = Field((), max_length=50, description="The artifacts that it rests on.")


@tool(per_task=True)
def upload_grid(work: Workspace, args: UploadGrid) -> Json:
    """Makes an artifact of your own grid of probabilities. An answer that uses it is marked untraced."""
    question = grid_question(work)
    shape = (len(question.events), *question.grid.shape)
    try:
        data = zlib.decompressobj().decompress(
            base64.b64decode(args.steps, validate=True), int(np.prod(shape)) + 1
        )
    except (binascii.Error, ValueError, zlib.error):
        raise ToolError("steps is not Base64 of zlib-compressed bytes") from None
    if len(data) != np.prod(shape):
        raise ToolError("steps must hold {} events x {} rows x {} columns of one byte each".format(*shape))
    forecast = ProbabilityGrid(question, np.frombuffer(data, np.uint8).reshape(shape))
    return work.keep(forecast, work.existing(args.evidence), traced=False)
