"""A board's figures, laid out for its page."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from benchmark.contracts.task import TRACK_TITLES
from benchmark.ranking.published import Board, Entry
from wrb_web.leaderboard.charts import entry_colours, front_chart
from wrb_web.leaderboard.models import Version

Json = dict[str, Any]
_WORDS = {
    "data": {"real": "Real", "simulated": "Simulated"},
    "tier": {
        "core": "Stable Core",
        "frontier": "Prospective Frontier",
        "international": "International",
        "partner": "Partner",
    },
    "availability": {"assumed": "Assumed availability", "known": ""},
    "sample": {
        "all": "",
        "challenge": "Challenge Set",
        "deployment": "Deployment Stream",
        "diagnostic": "Diagnostic sample",
    },
    "mode": {"oracle": "Oracle-Upstream", "chain": "Agent-Chain"},
    "budget": {"low": "Low budget", "standard": "Standard budget", "high": "High budget"},
    "model": {"fixed": "Fixed-Model", "open": "Open-Model"},
    "memory": {"frozen": "", "autonomous": "Autonomous memory", "governed": "Human-Governed memory"},
    "fault": {"none": ""},
}
_PLOTS = (
    ("quality-cost", "cost", "Credits an episode", "quality", "Score"),
    ("risk-cost", "cost", "Credits an episode", "violations", "Critical violations"),
    ("latency-quality", "latency_seconds", "Modelled latency (s)", "quality", "Score"),
)


def title_of(axes: Mapping[str, str]) -> str:
    return " · ".join(
        filter(None, (words.get(axes[axis], f"Fault {axes[axis]}") for axis, words in _WORDS.items()))
    )


def citation(version: Version, address: str = "") -> str:
    title = f"WeatherReliabilityBench leaderboard, version {version.name}, {version.published_at:%Y-%m-%d}"
    return f"{title}. SHA-256 {version.sha256}. {address}".strip()


def gap_notice(board: Board) -> str:
    """One stray run on other tasks takes a track, and so GWAS, from every entry."""
    done = {name for row in board["rows"] for name in row["complete"]}
    tracks = ", ".join(name for name in board["columns"] if name != "gwas" and name not in done)
    return (
        tracks and f"{tracks} cannot be scored: the runs are on different tasks, and no entry did them all."
    )


def present(board: Board, entries: Mapping[str, Entry]) -> Json:
    shared = {
        name: Counter(row["scores"][name]["rank"] for row in board["rows"] if name in row["scores"])
        for name in board["columns"]
    }
    rows: list[Json] = []
    for number, row in enumerate(board["rows"], 1):
        cells: list[Json] = [{"name": name, **row["scores"].get(name, {})} for name in board["columns"]]
        for cell in cells:
            cell["tied"] = bool(cell.get("rank")) and shared[cell["name"]][cell["rank"]] > 1
        kinds = sum((Counter(track["violations"]) for track in row["tracks"].values()), Counter())
        answered = sum(track["outcomes"].get("answered", 0) for track in row["tracks"].values())
        share = answered / sum(track["tasks"] for track in row["tracks"].values())
        own = {
            "self_reported": entries[row["entry"]]["self_reported"],
            "by_type": dict(kinds),
            "answered": 100 * share,
        }
        rows.append({**row, **own, "number": number, "cells": cells})
    colours = entry_colours(board)
    plotted = [{**row, **row["costs"], "colour": colours[row["entry"]]} for row in rows if "fronts" in row]
    plots = [front_chart(plotted, *plot) for plot in _PLOTS] if len(plotted) > 1 else []
    numbers = {row["entry"]: row["number"] for row in rows}
    layout = {
        "people": [{**paired, "number": numbers[paired["entry"]]} for paired in board["people"]],
        "gap_notice": gap_notice(board),
        "headings": [(name, TRACK_TITLES.get(name, "Overall")) for name in board["columns"]],
        "has_gaps": any("mode_gap" in row for row in rows),
        "has_stability": any("stability" in row for row in rows),
    }
    return {**board, **layout, "title": title_of(board["axes"]), "rows": rows, "plots": plots}
