"""The frozen radar nowcasts."""

from typing import Literal

from pydantic import Field

from agentrun.episode.interface import Json, ToolError
from agentrun.episode.toolbox import tool
from agentrun.episode.workspace import Workspace
from benchmark.contracts.base import Record
from benchmark.contracts.claims import Name
from benchmark.contracts.evidence import Evidence
from benchmark.forecasting import nowcast
from benchmark.tracks.nowcast.gridded import GridContract
from benchmark.tracks.nowcast.probabilities import GridQuestion, ProbabilityGrid
from benchmark.tracks.nowcast.radar import gives_rate, minutes_after, rate_stack
from benchmark.tracks.registry import contracts


class RunNowcast(Record):
    method: Literal["persistence", "extrapolation", "probabilistic"]
    radar: Name = Field(description="Fetched radar frames. Half an hour of them is enough.")


def grid_question(work: Workspace) -> GridQuestion:
    if not isinstance(contracts()[work.task.contract], GridContract):
        raise ToolError(f"the task {work.task.contract} does not ask for a grid of probabilities")
    return GridQuestion.model_validate(work.task.params)


def radar_history(evidence: Evidence, question: GridQuestion) -> nowcast.RadarHistory:
    by_time = {piece.header.valid_time: piece for piece in evidence.pieces if gives_rate(piece.header)}
    if not by_time:
        raise ToolError("a nowcast needs observed grids of rain rate, reflectivity or a short accumulation")
    times = sorted(by_time)
    used = [t for t in times if minutes_after(t, times[-1]) <= nowcast.HISTORY_MINUTES + 1 or t in times[-2:]]
    # Frames stamped after the origin are a fault of the source. The tool takes the newest as current.
    origin = max(question.origin, times[-1])
    frames = rate_stack([by_time[moment] for moment in used], question.grid)
    return nowcast.RadarHistory(
        frames, [minutes_after(origin, moment) for moment in used], question.grid.cell_km
    )


@tool(per_task=True)
def run_nowcast(work: Workspace, args: RunNowcast) -> Json:
    """Turns radar frames into a probability for each of the task's events at every cell.

    persistence keeps the newest frame, extrapolation moves it with the optical flow, and both answer 0 or 1.
    probabilistic gives calibrated probabilities.
    """
    question = grid_question(work)
    history = radar_history(work.get(args.radar, Evidence), question)
    events = [asked.event for asked in question.events]
    if args.method == "probabilistic":
        values = nowcast.probabilistic(history, events, floor=[asked.floor for asked in question.events])
    else:
        values = getattr(nowcast, args.method)(history, events)
    kept = work.keep(ProbabilityGrid.rounded(question, values), [args.radar])
    return {**kept, "version": nowcast.VERSIONS[args.method]}
