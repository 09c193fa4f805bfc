"""What each of the desk's editors shows, beyond the task's presentation. All of it follows from what was bought."""

from collections.abc import Sequence
from datetime import timedelta
from typing import cast

import numpy as np

from agentrun.episode.engine import Episode
from agentrun.episode.interface import Json
from agentrun.episode.view import variables_of
from annotation.desk import measuring
from annotation.desk.shelf import series_title, windows_of
from benchmark.contracts.evidence import Evidence
from benchmark.contracts.grid import KM_PER_DEGREE
from benchmark.presentation.base import Presentation
from benchmark.presentation.decisions import DecisionPresentation, describe_card
from benchmark.presentation.distributions import DistributionPresentation
from benchmark.presentation.lookups import stated
from benchmark.presentation.words import Clock, sentence, words
from benchmark.tracks.decision.cards import DecisionCard
from benchmark.tracks.exposure import Exposure, exposure_at
from benchmark.tracks.grounding.asking import UNITS
from benchmark.tracks.short_term.distribution import Distribution

_OPERATIONS = {"difference": "minus", "ratio": "divided by", "sum": "plus"}


def labels_of(log: Sequence[Json], clock: Clock) -> dict[str, str]:
    """A name in words for each artifact, by id."""
    labels: dict[str, str] = {}
    for step in log:
        made, asked = step["result"], step["arguments"]
        if not (name := made.get("artifact")):
            continue
        if made["kind"] == "evidence":
            mended = ", mended" * bool(made["corrections"])
            label = f"{series_title(made['variable'])} from {made['source']}{mended}"
        elif step["tool"] == "statistics":
            where = f" at {asked['station']}" if asked.get("station") else ""
            statistic = measuring.STATISTICS.get(asked["statistic"], words(asked["statistic"]))
            source = labels.get(asked["evidence"], "").lower()
            label = f"{statistic} of {source}{where}, {clock.plain(made['time'])}"
        elif step["tool"] == "convert_units":
            label = labels.get(asked["measurement"], "")
        elif step["tool"] == "combine":
            values = {one["result"].get("artifact"): one["result"] for one in log}
            first, second = (
                stated(values[asked[k]]["value"], values[asked[k]]["units"]) for k in ("first", "second")
            )
            label = f"{first} {_OPERATIONS[asked['operation']]} {second}"
        else:
            label = f"{sentence(words(step['tool']))}, result {len(labels) + 1}"
        labels.setdefault(name, label)
    return labels


def details_of(
    episode: Episode, presentation: Presentation, sources: Sequence[Json], log: Sequence[Json]
) -> Json:
    own = [step for step in log if step["task"] == episode.work.position]
    match presentation.form:
        case "reading":
            return _pickers(presentation, sources, own)
        case "distribution" | "gauges":
            return _forecasts(episode, cast(DistributionPresentation, presentation), own)
        case "cards":
            return _stakes(episode, cast(DecisionPresentation, presentation), own)
    return {}


def _pickers(presentation: Presentation, sources: Sequence[Json], log: Sequence[Json]) -> Json:
    clock, params = presentation.clock, presentation.task.params
    series = [
        {
            "source": source["source"],
            "variable": variable,
            "window_hours": hours,
            "title": series_title(variable, hours),
        }
        for source in sources
        for variable in (listed["variable"] for listed in variables_of(source))
        for hours in dict.fromkeys(
            windows_of(source, variable)
            + [params.get("window_hours", 0)] * (variable == params.get("variable"))
        )
        if source["kind"] != "text"
    ]
    converted = {step["arguments"]["measurement"] for step in log if step["tool"] == "convert_units"}
    results = {
        made["artifact"]: stated(made["value"], made["units"], made["rows"]) if "value" in made else "A map"
        for made in (step["result"] for step in log)
        if made.get("kind") in ("measurement", "field") and made["artifact"] not in converted
    }
    days = ((n, clock.day(clock.now.date() + timedelta(days=n)).removeprefix("on ")) for n in measuring.DAYS)
    return {
        "series": series,
        "statistics": list(measuring.STATISTICS.items()),
        "clocks": list(measuring.CLOCKS.items()),
        "units": list(UNITS.items()),
        "days": list(days),
        "results": list(results.items()),
    }


def _forecasts(episode: Episode, presentation: DistributionPresentation, log: Sequence[Json]) -> Json:
    artifacts = episode.work.record.artifacts
    made = {name: artifacts[name].product for step in log if (name := step["result"].get("artifact"))}
    forecasts = {
        name: presentation.describe(product)
        for name, product in made.items()
        if isinstance(product, Distribution)
    }
    gauges = _gauges(episode, presentation) if presentation.form == "gauges" else []
    return {"forecasts": forecasts, "by_station": presentation.by_station, "gauges": gauges}


def _gauges(episode: Episode, presentation: DistributionPresentation) -> list[Json]:
    """Each bought gauge's report, its nearest place, and its past error if that record was bought too."""
    products = (artifact.product for artifact in episode.work.record.artifacts.values())
    tables = [p.newest for p in products if isinstance(p, Evidence) and p.newest.header.kind == "table"]
    errors = {
        station: value
        for piece in tables
        if piece.header.variable == "gauge_error"
        for station, value in zip(piece.table["station"], piece.table["value"], strict=True)
    }
    targets, gauges = presentation.targets, {}
    east, north = np.array(targets.positions, float).T
    for piece in tables:
        if (piece.header.variable, piece.header.valid_time) != (targets.variable, targets.origin):
            continue
        for row in piece.table.dropna(subset=["value", "longitude", "latitude"]).to_dict("records"):
            across = (east - row["longitude"]) * np.cos(np.radians(north))
            away = KM_PER_DEGREE * np.hypot(across, north - row["latitude"])
            error = errors.get(row["station"])
            gauges[row["station"]] = {
                "name": row["station"],
                "rain": round(float(row["value"]), 1),
                "place": targets.stations[int(away.argmin())],
                "km": round(float(away.min())),
                "error": None if error is None or np.isnan(error) else round(float(error), 2),
            }
    return sorted(gauges.values(), key=lambda gauge: (gauge["place"], gauge["km"]))


def _stakes(episode: Episode, presentation: DecisionPresentation, log: Sequence[Json]) -> Json:
    """Losses are under the standing terms; the page applies the person's own amendments."""
    question, artifacts = presentation.asked, episode.work.record.artifacts
    found = [step["result"]["artifact"] for step in log if step["tool"] == "exposure"]
    exposure = cast(Exposure, artifacts[found[-1]].product) if found else exposure_at(question.threats, ())
    priced = [step["result"]["cards"] for step in log if step["tool"] == "cost_loss"]
    weight = question.maker.exposure
    return {
        "losses": question.stakes(exposure).losses,
        "exposure": found[-1] if found else None,
        "lacks_exposure": bool(weight and not found)
        and all(getattr(place, str(weight)) is None for place in exposure.places.values()),
        "cards": [
            {"place": card["place"], "action": card["action"], "text": describe_card(DecisionCard(**card))}
            for card in (priced[-1] if priced else ())
        ],
    }
