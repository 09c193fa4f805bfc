"""Evidence-subset replay: what an answer from each set of sources would have earned."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import combinations
from typing import Any

from agentrun.controller import specialists
from agentrun.controller.features import task_features
from agentrun.controller.specialists import Desk
from agentrun.episode.conduct import conduct
from agentrun.episode.engine import Episode
from agentrun.episode.interface import EpisodeInterface, Json
from agentrun.episode.workspace import Case
from benchmark.contracts.task import FAILED, Task
from benchmark.faults import inject
from benchmark.tracks.contract import Setting
from benchmark.tracks.scoring import score_task

HELD_OUT = (
    "delay+clutter",
    "beam-blockage+wrong-unit",
    "regime-bias+time-zone",
    "collapsed-ensemble+stale-cycle",
)
"""Compound faults that training never draws, so that they can be tested as unseen."""
MOST_SUBSETS = 10
_FAULTS = ("", "", "", "random", "random", "random", "random", "random", "random+random", "random+random")
SUBTLE = {
    "T1": ("beam-blockage", "attenuation", "clutter", "satellite-artefact"),
    "T2": ("regime-bias", "model-upgrade", "true-disagreement", "coarse-resolution", "station-move"),
}
_LATE = ("delay", "outage", "stale-cycle")
_ASPECT_OF_FAMILY = {"physics": "representativeness", "forecast": "regime_skill"}


def subsets(sources: Sequence[str], draw: random.Random) -> list[tuple[str, ...]]:
    if 2 ** len(sources) <= MOST_SUBSETS:
        return [c for size in range(1, len(sources) + 1) for c in combinations(sources, size)]
    drawn = (set(draw.sample(sources, draw.randint(1, len(sources)))) for _ in range(MOST_SUBSETS - 1))
    return list(dict.fromkeys([tuple(sources), *(tuple(s for s in sources if s in one) for one in drawn)]))


def outcome(
    case: Case, setting: Setting, sources: Sequence[str], errors: Mapping[str, float], screened: bool
) -> Json:
    def answer(episode: EpisodeInterface) -> None:
        desk = Desk(episode, screened=screened)
        desk.errors = dict(errors)
        desk.play.answer(desk, sources)

    [end] = conduct(case, answer).closures
    score = score_task(end.task, end.outcome, end.submission, setting)
    critical = end.outcome in FAILED or any(finding.violation for finding in end.findings)
    return {"gain": score.utility - score.floor, "range": score.oracle - score.floor, "critical": critical}


def survey(case: Case) -> Json:
    """Inspects every source that the task can use."""
    desk = Desk(Episode(replace(case, budget="high")), screened=True)
    dossiers, stations = desk.dossiers(), desk.verifier
    for source, dossier in dossiers.items():
        specialists.inspect(desk, source, dossier)
        specialists.preview(desk, source, dossier)
        if stations and dossier.usable:
            specialists.verify(desk, source, dossier)
            specialists.compare_with_stations(desk, source, stations, dossier)
    return {
        "task": task_features(desk),
        "dossiers": {source: asdict(dossier) for source, dossier in dossiers.items()},
        "stations": {stations: asdict(specialists.inspect_stations(desk, stations))} if stations else {},
        "errors": desk.errors,
    }


def faulty_aspects(manifest: Mapping[str, Any] | None) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for part in (manifest or {}).get("parts", ()):
        if part["applied"] and part["family"] != "terms":
            aspect = (
                "timeliness" if part["kind"] in _LATE else _ASPECT_OF_FAMILY.get(part["family"], "integrity")
            )
            found.setdefault(part["source"], ["any"]).append(aspect)
    return found


def replay(setting: Setting, task: Task, seed: int) -> Iterator[Json]:
    """One twin with the outcome of each subset, and one more that is only inspected, which costs little."""
    draw = random.Random(seed)
    for scored, fault in (
        (True, draw.choice(_FAULTS)),
        (False, draw.choice(("random", *SUBTLE[task.track]))),
    ):
        severity = round(draw.uniform(0.3, 1), 2)
        twin = inject(
            setting.snapshot, [task], fault, severity=severity, seed=seed + scored, held_out=HELD_OUT
        )
        case = Case([task], twin.snapshot, setting.protocol, budget="high")
        found = survey(case)
        errors, outcomes = found.pop("errors"), []
        touched = {s for s, d in found["dossiers"].items() if not d["usable"] or d["signs"].get("mended")}
        for sources in subsets(list(found["dossiers"]), draw) if scored else ():
            checked = outcome(case, setting, sources, errors, screened=True)
            same = touched.isdisjoint(sources) and not any(
                found["dossiers"][s]["signs"].get("proved") for s in sources
            )
            blind = checked if same else outcome(case, setting, sources, errors, screened=False)
            outcomes.append({"sources": sources, "screened": checked, "blind": blind})
        yield {
            **found,
            "contract": task.contract,
            "faulty": faulty_aspects(twin.manifest),
            "outcomes": outcomes,
        }


def best_subset(case: Case, setting: Setting, position: int) -> tuple[tuple[str, ...], dict[str, float]]:
    """With hindsight: the sources that earn most within the budget (none, if the floor does), and their errors."""
    alone = replace(case, tasks=[case.tasks[position]], mode="oracle", handed={}, services={})
    found = survey(alone)
    tried = subsets(list(found["dossiers"]), random.Random(0))
    gains = {(): 0.0} | {s: outcome(alone, setting, s, found["errors"], screened=True)["gain"] for s in tried}
    return max(gains, key=gains.__getitem__), found["errors"]
