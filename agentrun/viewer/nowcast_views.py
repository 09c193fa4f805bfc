"""A gridded nowcast beside what happened."""

from datetime import timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from agentrun.runs.models import Result, Run
from benchmark.evidence.services import record_sighting
from benchmark.evidence.store import get_blob
from benchmark.truth import open_cube
from wrb_web.accounts.access import Role, SignedInRequest, roles_required

if TYPE_CHECKING:
    from benchmark.tracks.nowcast.probabilities import ProbabilityGrid

researchers = roles_required(Role.RESEARCHER)


def _forecast_blob(result: Result) -> str | None:
    return next((p["blob"] for p in result.products.values() if p["kind"] == "probability_grid"), None)


@lru_cache(maxsize=8)
def _probability_grid(blob: str) -> "ProbabilityGrid":
    from benchmark.tracks.nowcast.probabilities import ProbabilityGrid

    return ProbabilityGrid.from_bytes(get_blob(blob))


def forecast_beside_truth(request: SignedInRequest, result: Result) -> dict[str, Any] | None:
    """The scene for one threshold, with its leads as frames."""
    from benchmark.displays.colours import EVENT, PROBABILITY
    from benchmark.displays.scene import Frame, Layer, build_scene
    from benchmark.displays.viewing import units_of
    from benchmark.presentation.registry import presentation_of
    from benchmark.tracks.nowcast.probabilities import GridQuestion

    if not _forecast_blob(result):
        return None
    question = result.task.task.asked(GridQuestion)
    thresholds = {f"{asked.threshold:g}": asked.threshold for asked in question.events}
    chosen = request.GET.get("threshold", "")
    chosen = chosen if chosen in thresholds else list(thresholds)[len(thresholds) // 2]
    units = units_of(question.units)

    def frames(view: str) -> list[Frame]:
        return [
            Frame(
                url=reverse(view, args=[result.pk, index]),
                valid_time=question.origin + timedelta(minutes=asked.end_minutes),
                note=asked.describe(units or question.units),
            )
            for index, asked in enumerate(question.events)
            if asked.threshold == thresholds[chosen]
        ]

    layers = [
        Layer(name="Forecast", scale=PROBABILITY, frames=frames("viewer:forecast")),
        Layer(name="Observed", scale=EVENT, frames=frames("viewer:truth")),
    ]
    simulated = result.episode.cube.simulated
    scene = build_scene(
        question.grid, layers, panels=[["Forecast"], ["Observed"]], start="first", simulated=simulated
    )
    return {
        "scene": scene,
        "thresholds": list(thresholds),
        "chosen": chosen,
        "units": units,
        "result": result,
        "question": presentation_of(result.task.task).question(),
    }


def _grid_result(request: SignedInRequest, result_id: UUID, event: int) -> tuple[Result, "ProbabilityGrid"]:
    results = Result.objects.filter(run__in=Run.objects.readable_by(request.user))
    result = get_object_or_404(results.select_related("task__cube").defer("metrics"), pk=result_id)
    if not (blob := _forecast_blob(result)) or event >= len((forecast := _probability_grid(blob)).steps):
        raise Http404
    return result, forecast


@researchers
def forecast_frame(request: SignedInRequest, result_id: UUID, event: int) -> HttpResponse:
    from benchmark.displays.colours import PROBABILITY
    from benchmark.evidence.maps import frame_response

    return frame_response(request, _grid_result(request, result_id, event)[1].probability(event), PROBABILITY)


@researchers
def truth_frame(request: SignedInRequest, result_id: UUID, event: int) -> HttpResponse:
    from benchmark.displays.colours import EVENT
    from benchmark.evidence.maps import frame_response
    from benchmark.tracks.registry import contracts

    result, forecast = _grid_result(request, result_id, event)
    record_sighting(request.user, result.task.cube, None)
    truth = open_cube(result.task.cube, result.episode.truth_version or result.task.cube_version).truth()
    one = forecast.question.model_copy(update={"events": forecast.question.events[event : event + 1]})
    contract: Any = contracts()[result.contract]
    return frame_response(request, next(contract.observed(one, truth)), EVENT)
