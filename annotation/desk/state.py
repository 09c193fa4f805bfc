"""All that the browser is told of an open case. It is drawn from the brief and the ledger's results."""

from typing import Any
from urllib.parse import urlencode

from django.urls import reverse
from django.utils import timezone

from agentrun.episode.interface import Json
from agentrun.ledger.events import CallEvent, ResultEvent
from annotation.desk.editors import details_of, labels_of
from annotation.desk.mending import problem_of
from annotation.desk.shelf import shelf_of
from annotation.desk.working import Desk
from benchmark.displays import colours
from benchmark.displays.scene import Frame, Layer, build_scene
from benchmark.displays.viewing import Viewing
from benchmark.presentation.base import Presentation
from benchmark.presentation.maps import situation
from benchmark.presentation.words import Clock

PREVIEW = "Your forecast"


def shown(value: Json, viewing: Viewing) -> Json:
    """A tool's result with its texts in words, and without their dates."""
    clock = Clock(viewing.now, viewing.hide_dates)
    texts = [{**text, "text": viewing.masked(clock.plain(text["text"]))} for text in value.get("texts", ())]
    return {**value, "texts": texts} if texts else value


def _log(desk: Desk, viewing: Viewing) -> list[Json]:
    calls = {call["seq"]: call for call in desk.episode.ledger.events(CallEvent)}
    return [
        {
            **{key: calls[entry["call"]][key] for key in ("tool", "task", "arguments")},  # type: ignore[literal-required]
            "result": shown(entry["value"], viewing),
        }
        for entry in desk.episode.ledger.events(ResultEvent)
        if "value" in entry
    ]


def state_of(desk: Desk, choices: Json) -> Json:
    episode, row = desk.episode, desk.live.row
    if episode.closed:
        return {"closed": True}
    viewing, presentation, brief = desk.viewing(), desk.presentation(), episode.brief()
    listing, *log = _log(desk, viewing)
    sources, clock, terms = listing["result"]["sources"], presentation.clock, presentation.terms()
    assert row.deadline
    told = {
        **brief,
        "task": {**brief["task"], "question": presentation.question()},
        "title": presentation.contract.title,
        "form": presentation.form,
        "now": f"{clock.time(clock.now)} {clock.day(clock.now.date())}",
        "rows": presentation.rows(),
        "givens": presentation.givens(),
        "terms": terms and terms._asdict(),
        "details": details_of(episode, presentation, sources, log),
        "labels": labels_of(log, clock),
        "seconds_left": (row.deadline - timezone.now()).total_seconds(),
        "shelf": shelf_of(episode, presentation, sources, log),
        "log": log,
        "draft": desk.assignment.draft,
        "stamp": desk.assignment.draft_stamp,
        "problem": problem_of(episode, desk.draft),
        "revision": desk.assignment.revision,
        "levels": episode.case.protocol.nowcast.contours,
        "colours": colours.PROBABILITY.model_dump(include={"bounds", "colours"}),
    }
    return {**desk.calendar.outward(told), **_map(desk, presentation, viewing, choices)}


def _map(desk: Desk, presentation: Presentation, viewing: Viewing, choices: Json) -> Json:
    address = reverse("desk:layer", args=[desk.assignment.pk])
    made = situation(presentation, viewing, lambda query: f"{address}?{urlencode(query)}", choices)
    scene: Any = made.scene
    drawable = False
    if presentation.form == "drawing" and (grid := presentation.grid()):
        frame = Frame(
            url=reverse("desk:preview", args=[desk.assignment.pk]), valid_time=viewing.shown(viewing.now)
        )
        preview = Layer(name=PREVIEW, scale=colours.PROBABILITY, frames=[frame], timing="fixed")
        blank = build_scene(grid, [preview])
        if drawable := scene["grid"] == blank["grid"]:
            layers = [*scene["layers"], *blank["layers"]]
            scene = {**scene, "layers": layers, "panels": [scene["panels"][0], [PREVIEW]]}
    return {"scene": scene, "grids": made.grids, "comparisons": made.comparisons, "drawable": drawable}
