"""What a detector of faults may see: the free listing, and the evidence that a High budget buys."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import combinations

import numpy as np

from agentrun.agents import keywords
from agentrun.agents.hand import Hand
from agentrun.agents.plays import play_for
from agentrun.agents.plays.nowcast import recent_rain
from agentrun.agents.plays.short_term import targets_of
from agentrun.episode.interface import Json
from benchmark.tracks.decision.calibration import RECORD_VARIABLE

Features = dict[str, float]
_INDICATORS = ("shadow_edge", "attenuation", "growth", "mean_wet_rate", "coverage_lost")


def listed(hand: Hand) -> Features:
    """Prices, latencies, ages and the task's own terms: all that costs nothing."""
    found = {f"contract {hand.task['contract']}": 1.0, "question": float(len(hand.task["question"]))}
    for name, source in hand.sources.items():
        found[f"{name} price"], found[f"{name} latency"] = source["price"], source["latency_seconds"]
        found[f"{name} age"] = min(series["age_minutes"] for series in source["variables"])
        found[f"{name} variables"] = len(source["variables"])
    return found


def bought(hand: Hand) -> Features:
    return dict({"T1": _of_rain, "T2": _of_models, "T3": _of_documents}[hand.task["track"]](hand))


def _compared(hand: Hand, name: str, first: Json, second: Json) -> Iterator[tuple[str, float]]:
    found = hand.call("cross_check", first=first["artifact"], second=second["artifact"])
    if found["correlation"] is not None:
        yield f"{name} correlation", found["correlation"]
    if found["ratio"]:
        yield f"{name} ratio", np.log(found["ratio"])
        yield f"{name} size of ratio", abs(np.log(found["ratio"]))


def _of_rain(hand: Hand) -> Iterator[tuple[str, float]]:
    rain = {name: found for name in play_for(hand).relevant(hand) if (found := recent_rain(hand, name))}
    gauges = hand.fetch("volunteer-gauges", "precipitation_amount", hours=0.5)
    for name, evidence in rain.items():
        report = hand.call("check_quality", evidence=evidence["artifact"])
        yield f"{name} proved", len(report["findings"])
        yield from ((f"{name} {k}", v) for k, v in report["indicators"].items() if k in _INDICATORS)
        yield from _compared(hand, f"{name} gauges", evidence, gauges) if gauges else ()
    for first, second in combinations([name for name in rain if hand.sources[name]["kind"] == "radar"], 2):
        yield from _compared(hand, "radars", rain[first], rain[second])


def _spread(name: str, values: Iterable[float | None]) -> Iterator[tuple[str, float]]:
    if known := [value for value in values if value is not None]:
        yield from zip(
            (f"least {name}", f"median {name}", f"most {name}"),
            np.percentile(known, [0, 50, 100]),
            strict=True,
        )


def _of_models(hand: Hand) -> Iterator[tuple[str, float]]:
    """Each model's jump from its last run, its record, and how its run of yesterday verified."""
    targets, models = targets_of(hand), play_for(hand).relevant(hand)
    variable, rows = targets["variable"], []
    yield f"variable {variable}", 1
    observed = hand.fetch(targets["observed_by"], variable, hours=24) if targets["stations"] else None
    for name in models:
        if not (run := hand.fetch(name, variable)):
            continue
        row = (hand.attempt("check_quality", evidence=run["artifact"]) or {}).get("indicators", {})
        before = datetime.fromisoformat(run["issue_time"]) - timedelta(hours=12)
        if observed and (earlier := hand.fetch(name, variable, until=before)):
            last = hand.attempt("cross_check", first=earlier["artifact"], second=observed["artifact"]) or {}
            row |= {"last rmse": last.get("rmse"), "last bias": abs(last.get("bias") or 0)}
        if observed and (past := hand.attempt("past_verification", sources=[name])):
            recent = past["sources"][name]["recent"]
            row |= {"past rmse": recent["rmse"], "past bias": abs(recent["bias"] or 0)}
        rows.append(row)
    for name in ("run_jump", "last rmse", "last bias", "past rmse", "past bias"):
        yield from _spread(name, (row.get(name) for row in rows))


def _of_documents(hand: Hand) -> Iterator[tuple[str, float]]:
    """What keywords make of the notices and their log, and how far the claims' record is off."""
    log, now = (
        dict(keywords.entries(hand, "duty-log", "log")),
        datetime.fromisoformat(hand.task["decision_time"]),
    )
    read = [
        (keywords.belief(log[number], now), text)
        for number, text in keywords.entries(hand, "notices", "notice")
    ]
    for belief, text in sorted(read):
        yield "strongest belief", 2 + belief
        yield from ((f"belief in {changed}", 2 + belief) for changed in keywords.amendment(text, hand.params))
        yield from ((f"word {word}", 2 + belief) for word in re.findall(r"[a-z]+", text.lower()))
    record = hand.call("fetch", source="claim-record", variable=RECORD_VARIABLE)["texts"][0]["text"]
    said, events, cases = np.array(re.findall(r"(\d+)%: (\d+) of (\d+)", record), float).T
    yield "surprise", abs(events.sum() - (said * cases).sum() / 100)
