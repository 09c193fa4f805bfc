"""All that the browser is told of an open case. It is drawn from the brief and the ledger's results."""

from typing import Any
from urllib.parse import urlencode

from django.urls import reverse
from django.utils import timezone

from agentrun.episode.interface import Json
from agentrun.episode.view import variables_of
from agentrun.ledger.events import CallEvent, HealthEvent, ResultEvent
from annotation.desk.drafts import form_of
from annotation.desk.working import Desk
from benchmark.contracts.grid import Grid
from benchmark.displays import colours, composite
from benchmark.displays.scene import Frame, Layer, build_scene
from benchmark.displays.viewing import Viewing

PREVIEW = "Your forecast"


def shown(value: Json, viewing: Viewing) -> Json:
    """A tool's result without the dates in its texts."""
    texts = [{**text, "text": viewing.masked(text["text"])} for text in value.get("texts", ())]
    return {**value, "texts": texts} if texts else value


def state_of(desk: Desk, choices: Json) -> Json:
    episode, row = desk.episode, desk.live.row
    if episode.closed:
        return {"closed": True}
    viewing, calls = desk.viewing(), {call["seq"]: call for call in episode.ledger.events(CallEvent)}
    log: list[Json] = [
        {
            "tool": calls[entry["call"]]["tool"],
            "task": calls[entry["call"]]["task"],
            "result": shown(entry["value"], viewing),
        }
        for entry in episode.ledger.events(ResultEvent)
        if "value" in entry
    ]
    listings = [step["result"]["sources"] for step in log if step["tool"] == "list_sources"]
    health = {entry["source"]: entry["status"] for entry in episode.ledger.events(HealthEvent)}
    bought = episode.work.account.bought
    assert row.deadline
    told = {
        **episode.brief(),
        "form": form_of(episode.work.task),
        "seconds_left": (row.deadline - timezone.now()).total_seconds(),
        "shelf": [
            {
                **source,
                "variables": variables_of(source),
                "bought": source["source"] in bought,
                "health": health.get(source["source"]),
            }
            for source in listings[0]
        ],
        "log": [step for step in log if step["tool"] != "list_sources"],
        "draft": desk.assignment.draft,
        "revision": desk.assignment.revision,
        "levels": episode.case.protocol.nowcast.contours,
    }
    return {**desk.calendar.outward(told), **_map(desk, viewing, choices)}


def _map(desk: Desk, viewing: Viewing, choices: Json) -> Json:
    address, task = reverse("desk:layer", args=[desk.assignment.pk]), desk.episode.work.task
    made = composite.compose(
        viewing,
        lambda query: f"{address}?{urlencode(query)}",
        base=choices.get("base", ""),
        compare=choices.get("compare", ""),
    )
    scene: Any = made.scene
    drawable = False
    if form_of(task) == "drawing":
        grid, shown_time = Grid(**task.params["grid"]), viewing.shown(viewing.now)
        frame = Frame(url=reverse("desk:preview", args=[desk.assignment.pk]), valid_time=shown_time)
        preview = Layer(name=PREVIEW, scale=colours.PROBABILITY, frames=[frame], timing="fixed")
        blank = build_scene(grid, [preview], simulated=viewing.simulated, hide_dates=viewing.hide_dates)
        if scene is None:
            scene = blank
        elif scene["grid"] == blank["grid"]:
            scene = {
                **scene,
                "layers": [*scene["layers"], *blank["layers"]],
                "panels": [scene["panels"][0], [PREVIEW]],
            }
        drawable = scene["grid"] == blank["grid"]
    return {"scene": scene, "grids": made.grids, "comparisons": made.comparisons, "drawable": drawable}
