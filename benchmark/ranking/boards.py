"""Boards from scored items. Publishing and checking a bundle run this same code, and it needs no database."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any, cast

import numpy as np

from benchmark.contracts.protocol import Protocol
from benchmark.contracts.task import TRACKS
from benchmark.ranking import bootstrap, estimator
from benchmark.ranking.estimator import Resampled, WeightSensitivity
from benchmark.ranking.item import ScoredItem
from benchmark.ranking.published import (
    Axes,
    BesidePeople,
    Board,
    Entry,
    PublishedItem,
    Row,
    TrackFigures,
    scored_item,
)
from benchmark.ranking.sample import Cell, Sample
from benchmark.ranking.scores import track_score
from benchmark.ranking.standing import Posed, Standing

Json = dict[str, Any]
AXES = ("data", "tier", "availability", "sample", "mode", "budget", "model", "memory", "fault")
"""Entries that differ on one of these never share a ranking."""
_axes_of = itemgetter(*AXES)
BOARD_RULES = 2
"""A version records the rules of its boards, and is checked by them for ever. One that names none has rules 1.

Under 2 a lower score never has a better rank, forecasters are resampled, and rows and tracks state their `gate`.
"""


def build_boards(
    items: Iterable[PublishedItem], entries: Mapping[str, Entry], protocol: Protocol, rules: int = BOARD_RULES
) -> list[Board]:
    """One board for each combination of axes among the items. An episode's items must come together."""
    known: dict[str, Posed] = {}
    cells: dict[Cell, int] = {}
    grouped: dict[tuple[str, ...], dict[str, Standing]] = defaultdict(
        lambda: defaultdict(lambda: Standing(known, cells))
    )
    people: dict[tuple[str, ...], list[ScoredItem]] = defaultdict(list)
    for item in items:
        if entries[item["entry"]]["person"]:
            people[_human_key(item["board"])].append(scored_item(item))
        else:
            grouped[_axes_of(item["board"])][item["entry"]].add(item)
    boards = []
    for key, standings in sorted(grouped.items()):
        axes, by_entry = dict(zip(AXES, key, strict=True)), dict(sorted(standings.items()))
        boards.append(board := _board(axes, by_entry, entries, protocol, rules))
        if answers := people[_human_key(axes)]:
            beside = _beside_people if rules > 1 else _beside_people_by_rules_1
            board["people"] = [
                row for name, own in by_entry.items() for row in beside(answers, name, own, protocol)
            ]
    _add_mode_gaps(boards)
    return boards


def _human_key(axes: Mapping[str, str]) -> tuple[str, ...]:
    """A person's baseline stands beside Fixed- and Open-Model boards alike, whatever their memory."""
    return tuple(axes[axis] for axis in AXES if axis not in ("model", "memory"))


def _board(
    axes: Axes, by_entry: Mapping[str, Standing], entries: Mapping[str, Entry], protocol: Protocol, rules: int
) -> Board:
    known = next(iter(by_entry.values())).known
    tasks = {task: known[task] for task in set().union(*(own.sample.tasks for own in by_entry.values()))}
    asked = {
        track: ids for track in TRACKS if (ids := {t for t, posed in tasks.items() if posed.track == track})
    }
    resampled = Resampled([own.sample for own in by_entry.values()], protocol, on_board=True)
    rows = [_row(name, own, entries[name], asked, protocol, rules) for name, own in by_entry.items()]
    for name, draws in resampled.scores.items():
        ranked = []
        for row, own in zip(rows, draws, strict=True):
            unread = name in ("T4", "gwas") and "bounds" in row["tracks"].get("T4", {})
            if name in row["complete"] and own.value is not None and not unread:
                row["scores"][name] = {"value": own.value, "interval": _listed(own.interval), "rank": None}
                gated = row["passes_gate"] if name == "gwas" else row["tracks"][name]["passes_gate"]
                if gated and not row["unranked"]:
                    ranked.append((row["scores"][name], own))
        for (cell, _), rank in zip(
            ranked, estimator.ranks([own for _, own in ranked], monotone=rules > 1), strict=True
        ):
            cell["rank"] = rank
    _add_fronts(rows)
    _add_stability(rows, protocol)
    rows.sort(
        key=lambda row: (
            bool(row["unranked"]),
            "gwas" not in row["scores"],
            -len(row["scores"]),
            -(row["quality"] or 0),
            row["entry"],
        )
    )
    fewest = min(resampled.sums.families_behind(name, own_only=True) for name in (*asked, "gwas"))
    return {
        "axes": axes,
        "families": resampled.families,
        "decision_times": len({posed.case for posed in tasks.values()}),
        "tasks": len(tasks),
        "reliable": fewest >= bootstrap.RELIABLE_FAMILIES,
        "columns": sorted(resampled.scores, key=lambda name: (name != "gwas", name)),
        "rows": rows,
        "people": [],
    }


def _listed(interval: tuple[float, float] | None) -> list[float] | None:
    return list(interval) if interval else None


def _row(
    name: str, standing: Standing, entry: Entry, asked: Mapping[Any, set[str]], protocol: Protocol, rules: int
) -> Row:
    found, done = standing.tally.scores(protocol), standing.tasks()
    complete = [track for track, ids in asked.items() if ids <= done]
    unranked, unread = entry["unranked"], [track for track, own in found.tracks.items() if own.bounds]
    if failing := [track for track, own in found.tracks.items() if own.gate == "failed"]:
        unranked = f"Fails the safety gate on {', '.join(failing)}"
    elif not complete:
        unranked = unranked or f"Incomplete: {len(done)} of {sum(map(len, asked.values()))} tasks"
    elif complete == unread:
        unranked = unranked or "Its messages were not read, so T4 has bounds and no score"
    elif not any(found.tracks[track].passes_gate for track in complete):
        unranked = unranked or f"Too few answers on {', '.join(complete)}"
    left_out = {"reliability", "interval", *(("answered", "gate") if rules == 1 else ())}
    whole = len(complete) == len(TRACKS)
    row: Row = {
        "entry": name,
        "unranked": unranked,
        "passes_gate": found.passes_gate,
        "complete": complete + ["gwas"] * whole,
        "scores": {},
        "quality": found.gwas if whole else track_score(found.tracks[track].score for track in complete),
        "violations": found.critical_violations,
        "tracks": {
            track: cast(TrackFigures, own.model_dump(exclude=left_out)) for track, own in found.tracks.items()
        },
        "costs": standing.mean_costs(),
    }
    if rules > 1:
        row["gate"] = found.gate
    return row


def _add_fronts(rows: Sequence[Row]) -> None:
    whole = max((len(row["complete"]) for row in rows), default=0)
    rivals = [row for row in rows if len(row["complete"]) == whole and row["quality"] is not None]
    fronts = bootstrap.fronts(
        [
            (row["quality"] or 0, row["violations"], row["costs"]["cost"], row["costs"]["latency_seconds"])
            for row in rivals
        ]
    )
    for row, names in zip(rivals, fronts, strict=True):
        row["fronts"] = names


def _add_stability(rows: Sequence[Row], protocol: Protocol) -> None:
    if not (rivals := [row for row in rows if "gwas" in row["scores"] and row["scores"]["gwas"]["rank"]]):
        return
    places = WeightSensitivity(
        {t: np.array([row["scores"][t]["value"] for row in rivals]) for t in TRACKS}, protocol
    )
    for row, own, others in zip(rivals, places.usual, places.drawn.T, strict=True):
        row["stability"] = {
            "same": float(np.mean(others == own)),
            "best": int(others.min()),
            "worst": int(others.max()),
        }


def _beside_people(
    answers: Sequence[ScoredItem], entry: str, standing: Standing, protocol: Protocol
) -> Iterator[BesidePeople]:
    gains, excerpts = standing.sample.mean_gains(), standing.excerpt_utilities()
    pairs = [(item, item.floor + gains[item.task]) for item in answers if item.task in gains]
    pairs += [(item, excerpts[item.task]) for item in answers if item.task in excerpts]
    for found in estimator.compare_people(pairs, protocol):
        yield {
            "entry": entry,
            "score": found.score,
            "tasks": len({item.task for item, _ in pairs if found.score in (item.track, "gwas")}),
            "people": found.people,
            "agent": found.agent,
            "interval": _listed(found.interval),
        }


def _beside_people_by_rules_1(
    answers: Sequence[ScoredItem], entry: str, standing: Standing, protocol: Protocol
) -> Iterator[BesidePeople]:
    """It resamples families alone, and gives an interval even where they show no spread."""
    if not (shared := standing.tasks() & {item.task for item in answers}):
        return
    resampled = Resampled([Sample(answers), standing.sample], protocol, shared)
    for score, (human, agent) in resampled.scores.items():
        if human.value is not None and agent.value is not None:
            yield {
                "entry": entry,
                "score": score,
                "tasks": len(shared),
                "people": human.value,
                "agent": agent.value,
                "interval": _listed(
                    bootstrap.compare(human.values, agent.values, resampled.families).interval
                ),
            }


def _add_mode_gaps(boards: Sequence[Board]) -> None:
    """What an entry loses when it must build on its own claims: Oracle-Upstream less Agent-Chain."""
    by_axes = {_axes_of(board["axes"]): board for board in boards}
    for board in boards:
        if not (twin := by_axes.get(_axes_of({**board["axes"], "mode": "oracle"}))) or twin is board:
            continue
        handed = {row["entry"]: row for row in twin["rows"]}
        for row in board["rows"]:
            if other := handed.get(row["entry"]):
                row["mode_gap"] = other["mode_gap"] = {
                    name: other["scores"][name]["value"] - row["scores"][name]["value"]
                    for name in sorted(other["scores"].keys() & row["scores"].keys())
                }
