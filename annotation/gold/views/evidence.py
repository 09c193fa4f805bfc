"""The map and claim graph beside a rubric or a live question. Their URLs name only the seat or the question."""

import json
from dataclasses import dataclass
from typing import Any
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

PRELOAD_SECONDS = 600


@dataclass(frozen=True)
class Shown:
    episode: StoredEpisode
    item: Item | None = None

    @property
    def twin(self) -> bool:
        return bool(self.item and self.item.subject_kind == "twin")

    @property
    def variables(self) -> tuple[str, ...]:
        """What the map should open on, where that is not the radar loop."""
        if not self.item or not self.item.result or self.item.result.track == "T1" or self.twin:
            return ()
        row = self.item.result.task
        if isinstance(variable := row.task.params.get("variable"), str):
            return (variable,)
        rule = row.protocol.rules.short_term.hazards.get(row.task.hazard)
        return rule.variables if rule and row.task.hazard != "heavy_rain" else ()

    def graph(self) -> ClaimGraph:
        if not self.item or not self.item.result or self.twin or self.item.other_id:
            return ClaimGraph()
        return showing.blind_graph(self.episode, self.item.result.position, self.item.campaign.names)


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
    from annotation.gold.twins import changes
    from benchmark.displays.composite import compose
    from benchmark.displays.fields import fields_of

    shown, layers = _shown(request, key), reverse("gold:layer", args=[key])
    record_sighting(request.user, shown.episode.cube, shown.episode.decision_time)
    maps, changed, base = [], [], ""
    if shown.twin:
        faulty, sound = (showing.viewing_of(shown.episode, clean=clean) for clean in (False, True))
        changed = changes(faulty.snapshot, sound.snapshot)
        series = {(change["source"], change["variable"]) for change in changed}
        grids = {name: field.items[0] for name, field in fields_of(sound).items()}
        base = next((name for name, item in grids.items() if (item.source, item.variable) in series), "")
    for title, clean in (("With the fault", False), ("Clean", True)) if shown.twin else (("", False),):
        extra = {"clean": "1"} if clean else {}
        composite = compose(
            showing.viewing_of(shown.episode, clean=clean),
            lambda query, extra=extra: f"{layers}?{urlencode({**query, **extra})}",  # type: ignore[misc]
            base=base,
            about=shown.variables,
            frame_count=12,
        )
        maps.append({"title": title, "scene": composite.scene})
    graph = shown.graph()
    position = shown.item.result.position if shown.item and shown.item.result else None
    context = {"maps": maps, "key": key, "graph": lay_out(graph, position) if graph.nodes else None}
    response = render(request, "gold/evidence.html", context | {"changes": changed})
    patch_cache_control(response, private=True, max_age=PRELOAD_SECONDS)
    return response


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
