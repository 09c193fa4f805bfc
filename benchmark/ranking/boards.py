"""Boards from scored items. Publishing and checking a bundle run this same code, and it needs no database."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import chain, combinations
from operator import itemgetter
from typing import Any

import numpy as np

from benchmark.contracts.protocol import Protocol
from benchmark.contracts.task import TRACKS
from benchmark.ranking import bootstrap
from benchmark.ranking.scores import track_score
from benchmark.ranking.standing import Posed, Standing

Json = dict[str, Any]
AXES = ("data", "tier", "availability", "sample", "mode", "budget", "model", "memory", "fault")
"""Entries that differ on one of these never share a ranking."""
_axes_of = itemgetter(*AXES)
SIGNIFICANCE = 0.05
WEIGHT_DRAWS, WEIGHT_CONCENTRATION = 500, 50


def build_boards(items: Iterable[Json], entries: Mapping[str, Json], protocol: Protocol) -> list[Json]:
    """An item is one task's result for one entry; `board` holds its value on each axis.

    An entry has `name`, `person`, `self_reported`, and `unranked` with the reason, if there is one.
    """
    known: dict[Posed, Posed] = {}
    grouped: dict[tuple[str, ...], dict[str, Standing]] = defaultdict(
        lambda: defaultdict(lambda: Standing(known))
    )
    people: dict[tuple[str, ...], Standing] = defaultdict(lambda: Standing(known))
    for item in items:
        if entries[item["entry"]]["person"]:
            people[_human_key(item["board"])].add(item)
        else:
            grouped[_axes_of(item["board"])][item["entry"]].add(item)
    boards = []
    for key, by_entry in sorted(grouped.items()):
        axes = dict(zip(AXES, key, strict=True))
        board = _board(dict(sorted(by_entry.items())), entries, protocol)
        boards.append(
            {"axes": axes, **board, "people": _people(people[_human_key(axes)], by_entry, protocol)}
        )
    _add_mode_gaps(boards)
    return boards


def _human_key(axes: Mapping[str, str]) -> tuple[str, ...]:
    """A person's baseline stands beside Fixed- and Open-Model boards alike, whatever their memory."""
    return tuple(axes[axis] for axis in AXES if axis not in ("model", "memory"))


def _sums(standings: Iterable[Standing], tasks: Container[str] | None = None) -> bootstrap.FamilySums:
    rows = (standing.sum_rows(system, tasks) for system, standing in enumerate(standings))
    return bootstrap.FamilySums.of(chain.from_iterable(rows))


def _board(by_entry: Mapping[str, Standing], entries: Mapping[str, Json], protocol: Protocol) -> Json:
    tasks = {posed.task: posed for standing in by_entry.values() for posed in standing.posed}
    asked = {
        track: ids for track in TRACKS if (ids := {t for t, posed in tasks.items() if posed.track == track})
    }
    sums = _sums(by_entry.values())
    draws = sums.scores(protocol.weights)
    families = {track: len({tasks[t].family for t in ids}) for track, ids in asked.items()} | {
        "gwas": sums.families
    }
    families = {name: count if sums.shows_spread(name) else 1 for name, count in families.items()}
    rows = [_row(name, standing, entries[name], asked, protocol) for name, standing in by_entry.items()]
    for name, by_system in draws.items():
        scored = [
            n for n, row in enumerate(rows) if name in row["complete"] and not np.isnan(by_system[n, 0])
        ]
        for n in scored:
            bounds = bootstrap.interval(by_system[n], families[name])
            rows[n]["scores"][name] = {
                "value": float(by_system[n, 0]),
                "interval": bounds and list(bounds),
                "rank": None,
            }
        ranked = [n for n in scored if not rows[n]["unranked"]]
        for n, rank in _ranks(ranked, by_system, families[name]).items():
            rows[n]["scores"][name]["rank"] = rank
    _add_fronts(rows)
    if "gwas" in draws:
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
    return {
        "families": sums.families,
        "decision_times": len({posed.case for posed in tasks.values()}),
        "tasks": len(tasks),
        "reliable": min(families.values()) >= bootstrap.RELIABLE_FAMILIES,
        "columns": sorted(draws, key=lambda name: (name != "gwas", name)),
        "rows": rows,
    }


def _row(
    name: str, standing: Standing, entry: Json, asked: Mapping[Any, set[str]], protocol: Protocol
) -> Json:
    summary, done = standing.tally.summary(protocol), standing.tasks()
    complete = [track for track, ids in asked.items() if ids <= done]
    failing = [track for track, found in summary["tracks"].items() if not found["passes_gate"]]
    unranked = entry["unranked"]
    if failing:
        unranked = f"Fails the safety gate on {', '.join(failing)}"
    elif not complete:
        unranked = unranked or f"Incomplete: {len(done)} of {sum(map(len, asked.values()))} tasks"
    scores = [summary["tracks"][track]["score"] for track in complete]
    return {
        "entry": name,
        "unranked": unranked,
        "passes_gate": not failing,
        "complete": complete + ["gwas"] * (len(complete) == len(TRACKS)),
        "scores": {},
        "quality": summary["gwas"] if len(complete) == len(TRACKS) else track_score(scores),
        "violations": summary["critical_violations"],
        "tracks": {
            track: {
                k: v for k, v in found.items() if k not in ("reliability", "interval", "answered", "gate")
            }
            for track, found in summary["tracks"].items()
        },
        "costs": standing.mean_costs(),
    }


def _ranks(systems: Sequence[int], draws: bootstrap.Values, families: int) -> dict[int, int]:
    """One more than the number of entries that are better beyond doubt, so those that cannot be told apart tie."""
    pairs = list(combinations(systems, 2))
    tests = [bootstrap.compare(draws[a], draws[b], families) for a, b in pairs]
    ranks = dict.fromkeys(systems, 1)
    for (a, b), test, p in zip(pairs, tests, bootstrap.holm([test.p_value for test in tests]), strict=True):
        if p is not None and p < SIGNIFICANCE and test.difference:
            ranks[b if test.difference > 0 else a] += 1
    return ranks


def _add_fronts(rows: Sequence[Json]) -> None:
    whole = max((len(row["complete"]) for row in rows), default=0)
    rivals = [row for row in rows if len(row["complete"]) == whole and row["quality"] is not None]
    fronts = bootstrap.fronts(
        [
            (row["quality"], row["violations"], row["costs"]["cost"], row["costs"]["latency_seconds"])
            for row in rivals
        ]
    )
    for row, names in zip(rivals, fronts, strict=True):
        row["fronts"] = names


def _add_stability(rows: Sequence[Json], protocol: Protocol) -> None:
    """Each entry's place by GWAS under weights drawn about the protocol's."""
    rivals = [row for row in rows if row["scores"].get("gwas", {}).get("rank")]
    tracks: dict[str, Any] = {t: np.array([row["scores"][t]["value"] for row in rivals]) for t in TRACKS}

    def places(weights: Sequence[float]) -> Any:
        overall = bootstrap.overall(tracks, dict(zip(TRACKS, weights, strict=True)))
        return 1 + (overall[None, :] > overall[:, None] + 1e-12).sum(axis=1)

    usual = np.array([protocol.weights[track] for track in TRACKS])
    drawn = np.random.default_rng(0).dirichlet(
        usual / usual.sum() * WEIGHT_CONCENTRATION + 1e-3, WEIGHT_DRAWS
    )
    for row, own, others in zip(
        rivals, places(usual.tolist()), np.array([places(w) for w in drawn]).T, strict=True
    ):
        row["stability"] = {
            "same": float(np.mean(others == own)),
            "best": int(others.min()),
            "worst": int(others.max()),
        }


def _people(answers: Standing, by_entry: Mapping[str, Standing], protocol: Protocol) -> list[Json]:
    """For each entry, the people's score and its own on the tasks that both did."""
    rows, answered = [], answers.tasks()
    for name, standing in sorted(by_entry.items()) if answered else ():
        if not (shared := standing.tasks() & answered):
            continue
        sums = _sums((answers, standing), shared)
        for score, (human, agent) in sums.scores(protocol.weights).items():
            found = bootstrap.compare(human, agent, sums.families)
            if found.difference is not None:
                values = {
                    "people": float(human[0]),
                    "agent": float(agent[0]),
                    "interval": found.interval and list(found.interval),
                }
                rows.append({"entry": name, "score": score, "tasks": len(shared), **values})
    return rows


def _add_mode_gaps(boards: Sequence[Json]) -> None:
    """What an entry loses when it must build on its own claims: Oracle-Upstream less Agent-Chain."""
    by_axes = {tuple(board["axes"].items()): board for board in boards}
    for board in boards:
        twin = by_axes.get(tuple({**board["axes"], "mode": "oracle"}.items()))
        for row in board["rows"] if twin and board is not twin else ():
            other = (
                next((other for other in twin["rows"] if other["entry"] == row["entry"]), None)
                if twin
                else None
            )
            if other:
                shared = sorted(other["scores"].keys() & row["scores"].keys())
                row["mode_gap"] = other["mode_gap"] = {
                    s: other["scores"][s]["value"] - row["scores"][s]["value"] for s in shared
                }
