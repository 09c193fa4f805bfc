"""The map and claim graph beside a rubric or a live question. Their URLs name only the seat or the question."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.cache import patch_cache_control

from agentrun.ledger.graph import ClaimGraph
from agentrun.runs.models import StoredEpisode
from agentrun.viewer.layout import lay_out
from annotation.gold import seats, showing
from annotation.gold.models import Item, LiveQuestion
from annotation.gold.views.access import own_seat, rating
from benchmark.evidence.services import record_sighting
from wrb_web.accounts.access import SignedInRequest

if TYPE_CHECKING:
    from benchmark.presentation.base import Presentation

PRELOAD_SECONDS = 600
FRAMES = 12


@dataclass(frozen=True)
class Shown:
    episode: StoredEpisode
    item: Item | None = None

    @property
    def twin(self) -> bool:
        return bool(self.item and self.item.subject_kind == "twin")

    def graph(self) -> ClaimGraph:
        if not self.item or not self.item.result or self.twin or self.item.other_id:
            return ClaimGraph()
        graph = showing.blind_graph(self.episode, self.item.result.position, self.item.campaign.names)
        if self.item.campaign.rubric.asks_risk_level:  # All else would tell the system's own level.
            return ClaimGraph({name: node for name, node in graph.nodes.items() if node.type == "evidence"})
        return graph


def _shown(request: SignedInRequest, key: UUID) -> Shown:
    if question := LiveQuestion.objects.filter(pk=key, rater__user=request.user, reply__isnull=True).first():
        return Shown(StoredEpisode.objects.get(pk=question.episode_id))
    seat = own_seat(request, key)
    elsewhere = seat.sealed_at and seats.held_seats().filter(rater=seat.rater).exclude(campaign=seat.campaign)
    if not seat.item.episode or seat.campaign.rubric.audience or elsewhere:
        raise Http404
    return Shown(seat.item.episode, seat.item)


@rating
def evidence(request: SignedInRequest, key: UUID) -> HttpResponse:
    shown = _shown(request, key)
    record_sighting(request.user, shown.episode.cube, shown.episode.decision_time)
    context = _twin_maps(shown, key) if shown.twin else {"maps": [{"scene": _scene(shown, key)}]}
    if not any(one["scene"] for one in context["maps"]):
        context |= _series(shown, key, {})
    graph, item = shown.graph(), shown.item
    position = (
        item.result.position if item and item.result and not item.campaign.rubric.asks_risk_level else None
    )
    if graph.nodes:
        laid_out = lay_out(graph, position, across=2)
        used = {box["node"].label: box["node"] for box in laid_out["boxes"] if box["node"].type == "evidence"}
        read = {name: node.details["texts"][-1] for name, node in used.items() if node.details.get("texts")}
        context |= {"key": key, "graph": laid_out, "used": list(used), "read": read}
    response = render(request, "gold/evidence.html", context)
    patch_cache_control(response, private=True, max_age=PRELOAD_SECONDS)
    return response


def _layer_url(key: UUID, **extra: str) -> Callable[[Mapping[str, str]], str]:
    address = reverse("gold:layer", args=[key])
    return lambda query: f"{address}?{urlencode({**query, **extra})}"


def _twin_maps(shown: Shown, key: UUID) -> dict[str, Any]:
    from annotation.gold.twins import changes
    from benchmark.displays.composite import compose
    from benchmark.displays.fields import fields_of

    faulty, sound = (showing.viewing_of(shown.episode, clean=clean) for clean in (False, True))
    changed = changes(faulty.snapshot, sound.snapshot)
    series = {(change["source"], change["variable"]) for change in changed}
    grids = {name: field.items[0] for name, field in fields_of(sound).items()}
    base = next((name for name, item in grids.items() if (item.source, item.variable) in series), "")
    sides = (("With the fault", faulty, _layer_url(key)), ("Clean", sound, _layer_url(key, clean="1")))
    maps = [
        {"title": title, "scene": compose(viewing, url, base=base, frame_count=FRAMES).scene}
        for title, viewing, url in sides
    ]
    return {"maps": maps, "changes": changed}


def _scene(shown: Shown, key: UUID) -> dict[str, Any] | None:
    """The evidence with the item's places on it, and beside it a forecast that is a map."""
    from benchmark.displays.composite import compose
    from benchmark.presentation.maps import situation

    viewing, item = showing.viewing_of(shown.episode), shown.item
    if not item or not item.result:
        return compose(viewing, _layer_url(key), frame_count=FRAMES).scene
    presentation = showing.presentation_for(item.result)
    scene = situation(presentation, viewing, _layer_url(key), frame_count=FRAMES, uncluttered=True).scene
    if scene and (claim := showing.judged_claim(item)):
        scene["places"] = [place for place in scene["places"] if place["name"] == claim.place]
    elif scene and presentation.form == "drawing":
        _add_forecasts(scene, item, presentation, key)
    return scene


def _series(shown: Shown, key: UUID, choices: Mapping[str, Any]) -> dict[str, Any]:
    """One station through time, opening on a place that the item is about. Empty if there is no station."""
    from benchmark.displays.stations import station_list
    from benchmark.displays.tabs import meteogram, usual_span

    sides = {"With the fault": False, "Clean": True} if shown.twin else {"": False}
    viewings = [showing.viewing_of(shown.episode, clean=clean) for clean in sides.values()]
    if not len(stations := station_list(viewings[-1]).index):
        return {}
    asked = []
    if (item := shown.item) and item.result:
        claim = showing.judged_claim(item)
        asked = [claim.place] if claim else [p.name for p in showing.presentation_for(item.result).places()]
    station = choices.get("station") or next((name for name in asked if name in stations), stations[0])
    span = choices.get("span") or usual_span(viewings[-1])
    drawn = [meteogram(viewing, {"station": station, "span": span}) for viewing in viewings]
    series = [(title, one["figures"]) for title, one in zip(sides, drawn, strict=True)]
    return {"key": key, "controls": drawn[-1]["controls"], "series": series}


@rating
def series(request: SignedInRequest, key: UUID) -> HttpResponse:
    shown = _shown(request, key)
    record_sighting(request.user, shown.episode.cube, shown.episode.decision_time)
    if not (context := _series(shown, key, request.GET)):
        raise Http404
    return render(request, "gold/series.html", context)


def _add_forecasts(scene: dict[str, Any], item: Item, presentation: "Presentation", key: UUID) -> None:
    from benchmark.displays.colours import PROBABILITY
    from benchmark.displays.scene import Frame, Layer, build_scene

    grid, events = presentation.grid(), presentation.rows()
    makers = ["First: ", "Second: "] if item.other_id else [""]
    layers = [
        Layer(
            name=f"{maker}{event}",
            scale=PROBABILITY,
            frames=[
                Frame(url=reverse("gold:forecast", args=[key, side, n]), valid_time=presentation.ends_at())
            ],
            timing="fixed",
            group="The forecast",
        )
        for side, maker in enumerate(makers)
        for n, event in enumerate(events)
    ]
    if grid and (forecasts := build_scene(grid, layers))["grid"] == scene["grid"]:
        scene["layers"] += forecasts["layers"]
        opening = [[f"{maker}{events[len(events) // 2]}"] for maker in makers]
        scene["panels"] = [*scene["panels"][: 2 - len(opening)], *opening]


@rating
def forecast(request: SignedInRequest, key: UUID, side: int, event: int) -> HttpResponse:
    """One event of the judged forecast; `side` 1 is a pair's second."""
    from agentrun.viewer.reviews import submission_of
    from benchmark.displays.colours import PROBABILITY
    from benchmark.evidence.maps import frame_response
    from benchmark.tracks.nowcast.probabilities import ProbabilityGrid

    item = _shown(request, key).item
    result = item and item.subject_kind in ("result", "pair") and {0: item.result, 1: item.other}.get(side)
    submission = submission_of(result) if result else None
    grid = next(iter(submission.products.values()), None) if submission else None
    if not isinstance(grid, ProbabilityGrid) or event >= len(grid.steps):
        raise Http404
    return frame_response(request, grid.probability(event), PROBABILITY)


@rating
def layer(request: SignedInRequest, key: UUID) -> HttpResponse:
    from benchmark.evidence.browsing import layer_response

    shown = _shown(request, key)
    record_sighting(request.user, shown.episode.cube, shown.episode.decision_time)
    return layer_response(
        request, showing.viewing_of(shown.episode, clean=shown.twin and "clean" in request.GET)
    )


@rating
def node(request: SignedInRequest, key: UUID, name: str, index: int | None = None) -> HttpResponse:
    """A node's panel, or with `index` one of its pictures."""
    from agentrun.viewer.evidence_views import replayed
    from agentrun.viewer.exhibits import exhibit, pictures
    from benchmark.evidence.maps import frame_response

    shown = _shown(request, key)
    if not shown.item or not (found := shown.graph().nodes.get(name)):
        raise Http404
    product = replayed(shown.episode, shown.episode.ledger()).artifacts[name].product if found.tool else None
    if index is not None:
        if not product or index >= len(frames := pictures(product)):
            raise Http404
        return frame_response(request, frames[index].values(), frames[index].scale)
    context: dict[str, Any] = {
        "node": found,
        "details": json.dumps(found.details, indent=1, ensure_ascii=False),
    }
    if product:
        context |= exhibit(
            product,
            lambda n: reverse("gold:frame", args=[key, name, n]),
            simulated=shown.episode.cube.simulated,
        )
    return render(request, "gold/node.html", context)
