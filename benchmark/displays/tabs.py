"""The displays beside the map. Each takes a viewing and the person's choices, and gives a template's context."""

from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any

from benchmark.contracts.objects import FORECAST_KINDS, TIMELESS, SourceObject
from benchmark.displays import meteograms
from benchmark.displays.figures import Chart, Mark
from benchmark.displays.outlines import alert_name
from benchmark.displays.skewt import skew_t_chart
from benchmark.displays.stations import station_list
from benchmark.displays.viewing import Viewing, address_of, span_of, title_of, units_of
from benchmark.official.warnings import warnings_in_force

Choices = Mapping[str, Any]
Context = dict[str, Any]

SPANS = {"6": "6 hours", "24": "24 hours", "72": "3 days", "168": "7 days", "720": "30 days"}
LISTED = 60
_TIMELINE_STEPS = 400
"""Of a source's arrivals within one such part of the period, one is drawn."""
_STATION_KINDS = {"station", "reanalysis", *FORECAST_KINDS}


def _choice(
    name: str, label: str, options: Mapping[str, str], choices: Choices, default: str = ""
) -> Context:
    chosen = choices.get(name) if choices.get(name) in options else default or next(iter(options), "")
    return {"name": name, "label": label, "options": options, "value": chosen}


def _at_station(viewing: Viewing, choices: Choices, span: str) -> tuple[list[Context], tuple[Any, ...]]:
    places = station_list(viewing)
    names = sorted({*places.index, *filter(None, [choices.get("station")])})
    first = next(iter(places.index), "")
    station = _choice("station", "Station", {name: name for name in names}, choices, first)
    past = _choice("span", "Looking back", SPANS, choices, span)
    place = places.reindex([station["value"]]).iloc[0]
    hours = timedelta(hours=int(past["value"]))
    return [station, past], (station["value"], (float(place["longitude"]), float(place["latitude"])), hours)


def usual_span(viewing: Viewing) -> str:
    """Longer for a record of one value a day."""
    tables = viewing.series("table", ["station"]).values()
    gaps = [abs(items[-1].valid_time - items[-5].valid_time) for items in tables if len(items) > 4]
    return "720" if gaps and min(gaps) >= timedelta(days=2) else "72"


def meteogram(viewing: Viewing, choices: Choices) -> Context:
    controls, where = _at_station(viewing, choices, usual_span(viewing))
    return {"controls": controls, "figures": meteograms.meteogram(viewing, *where)}


def plumes(viewing: Viewing, choices: Choices) -> Context:
    controls, where = _at_station(viewing, choices, "72")
    kinds = {source: viewing.snapshot.card(source).kind for source, _ in viewing.snapshot.series()}
    names = sorted((s for s in kinds if kinds[s] in FORECAST_KINDS), key=lambda s: kinds[s] != "ensemble")
    source = _choice("model", "Forecast", {name: name for name in names}, choices)
    station, place, past = where
    return {
        "controls": [*controls, source],
        "figures": meteograms.plumes(viewing, station, place, past, source["value"]),
    }


def _newest_first(series: Mapping[Any, list[SourceObject]]) -> list[SourceObject]:
    return sorted(
        (item for items in series.values() for item in items), key=lambda o: o.valid_time, reverse=True
    )


def sounding(viewing: Viewing, choices: Choices) -> Context:
    items = [o for o in _newest_first(viewing.series("table")) if o.variable == "sounding"][: 4 * LISTED]
    if not items:
        return {}
    options = {
        address_of(o): f"{viewing.masked(o.part) or o.source}, {viewing.label(o.valid_time)}" for o in items
    }
    control = _choice("sounding", "Sounding", options, choices)
    diagram, figures = skew_t_chart(viewing.snapshot.table(viewing.find(control["value"], "table")))
    return {"controls": [control], "diagram": diagram, "indices": figures}


def texts(viewing: Viewing, choices: Choices) -> Context:
    items = _newest_first(viewing.series("text"))
    kinds = {
        "": "All",
        **{name: title_of(name).capitalize() for name in sorted({item.variable for item in items})},
    }
    kind, words = _choice("product", "Kind", kinds, choices), str(choices.get("words", "")).casefold().split()
    products: list[Context] = []
    for item in (item for item in items if kind["value"] in ("", item.variable)):
        document = viewing.snapshot.document(item)
        # Searched as shown, or a search would tell a hidden date.
        body = viewing.masked(document["text"])
        if all(word in body.casefold() for word in words):
            products.append(
                {
                    "address": address_of(item),
                    "headline": viewing.masked(
                        document.get("headline") or title_of(item.variable).capitalize()
                    ),
                    "about": f"{document.get('office') or item.source} · {viewing.label(item.valid_time)}",
                    "flags": [flag.replace("_", " ") for flag in item.flags],
                    "text": body,
                }
            )
        if len(products) > LISTED:
            break
    alerts = [
        (
            alert_name(a),
            a.office,
            viewing.label(a.start),
            viewing.label(a.end) if a.end else "–",
            " ".join(a.ugc),
        )
        for a in warnings_in_force(viewing.snapshot)
    ]
    chosen = next((p for p in products if p["address"] == choices.get("text")), next(iter(products), None))
    return {
        "controls": [kind, {"name": "words", "label": "Containing", "value": choices.get("words", "")}],
        "products": products[:LISTED],
        "more": len(products) > LISTED,
        "chosen": chosen,
        "alerts": alerts,
    }


def _arrival(viewing: Viewing, item: SourceObject) -> Context:
    arrived = item.available_time or item.valid_time
    run = item.issue_time if item.kind != "text" else None
    # A run's leads and members may each be an object, and would otherwise be rows that look alike.
    part = f" ({item.part})" if item.kind == "grid" and item.part else ""
    single = run and item.kind == "grid" and item.first_valid_time is None
    lead = f" +{(item.valid_time - run).total_seconds() / 3600:g} h" if run and single else ""
    return {
        "arrived": viewing.label(arrived),
        "source": item.source,
        "what": title_of(item.variable, item.window_hours) + part,
        "valid": "–"
        if item.valid_time == TIMELESS
        else f"run of {viewing.label(run)}{lead}"
        if run
        else viewing.label(item.valid_time),
        "delay": "–" if item.valid_time == TIMELESS else span_of(arrived - (run or item.valid_time)),
        "revision": "" if item.kind == "layer" and viewing.hide_dates else item.revision or "",
        "basis": item.basis,
        "flags": [flag.replace("_", " ") for flag in item.flags],
    }


def _arrivals_chart(
    viewing: Viewing, events: list[tuple[datetime, SourceObject]], lanes: list[str], past: timedelta
) -> Chart:
    axis = meteograms.TimeAxis(viewing)
    marks = [axis.decision(-0.5, len(lanes) - 0.5)] * (events[0][0] >= viewing.now - past)
    for revised, name in ((False, "arrival"), (True, "a later revision, which replaced the earlier one")):
        apart = {
            (_TIMELINE_STEPS * (time - viewing.now) // past, item.source): (time, item)
            for time, item in events
            if (item.revision > 1) == revised
        }.values()
        points = [(axis.at(time), float(lanes.index(item.source))) for time, item in apart]
        tips = ["{what}, {valid}: arrived {arrived}".format(**_arrival(viewing, item)) for _, item in apart]
        marks.append(Mark("dots", points, f"series-{1 + revised}", name, tips, shape="square"))
    return Chart("Arrivals", marks, axis.label, y_ticks=list(enumerate(lanes)), height=70 + 22 * len(lanes))


def timeline(viewing: Viewing, choices: Choices) -> Context:
    """What has always been there did not arrive, and is left out."""
    dated = [
        (o.available_time, o) for o in viewing.snapshot.objects() if o.available_time not in (None, TIMELESS)
    ]
    events = sorted(((time, o) for time, o in dated if time), key=lambda event: event[0], reverse=True)
    sources = {"": "All", **{name: name for name in sorted({item.source for _, item in events})}}
    source = _choice("feed", "Source", sources, choices)
    span = _choice("span", "Looking back", SPANS, choices, "720" if usual_span(viewing) == "720" else "24")
    if not (events := [event for event in events if source["value"] in ("", event[1].source)]):
        return {}
    past = timedelta(hours=int(span["value"]))
    end = events[0][0] if events[0][0] < viewing.now - past else max(viewing.now, events[0][0])
    events = [event for event in events if event[0] >= end - past]
    lanes = sorted({item.source for _, item in events})
    return {
        "controls": [source, span],
        "figures": [_arrivals_chart(viewing, events, lanes, past)],
        "arrivals": [_arrival(viewing, item) for _, item in events[:LISTED]],
        "count": len(events),
    }


def sources(viewing: Viewing, choices: Choices) -> Context:
    held = viewing.snapshot
    cards: dict[str, Context] = {}
    for source, variable in held.series():
        if not (items := held.objects_of(source, variable)):
            continue
        if source not in cards:
            card = held.card(source)
            words = {
                name: viewing.masked(getattr(card, name)) for name in ("title", "description", "licence")
            }
            latency = span_of(card.latency) if card.latency is not None else ""
            cards[source] = {"name": source, "kind": card.kind.replace("_", " "), "latency": latency, **words}
            cards[source] |= {"rows": [], "bases": set(), "versions": set()}
        entry = cards[source]
        newest = max(item.issue_time or item.valid_time for item in items)
        entry["bases"] = sorted({*entry["bases"], *(item.basis for item in items)})
        entry["versions"] = sorted({*entry["versions"], *(o.model_version for o in items if o.model_version)})
        age = "–" if newest == TIMELESS else span_of(viewing.now - newest)
        entry["rows"].append((title_of(variable), units_of(items[-1].units), len(items), age))
    return {"cards": list(cards.values())}


TABS: dict[str, tuple[str, Callable[[Viewing, Choices], Context]]] = {
    "meteogram": ("Meteogram", meteogram),
    "plumes": ("Plumes and runs", plumes),
    "sounding": ("Skew-T", sounding),
    "text": ("Text", texts),
    "timeline": ("Timeline", timeline),
    "sources": ("Sources", sources),
}


def tabs_of(viewing: Viewing) -> dict[str, str]:
    """The titles of those that have something to show."""
    held = viewing.snapshot
    at_stations = bool(viewing.series("table", _STATION_KINDS))
    useful = {
        "meteogram": at_stations,
        "plumes": at_stations
        and any(held.card(source).kind in FORECAST_KINDS for source, _ in held.series()),
        "sounding": any(variable == "sounding" for _, variable in held.series()),
        "text": bool(viewing.series("text")),
    }
    return {name: title for name, (title, _) in TABS.items() if useful.get(name, bool(held.series()))}
