"""Each kind of fault in sim-1: its harm, the share that its remedy wins back, and how well it can be detected.

Tasks are posed again with every kind that fits them, so each kind is compared with the same tasks when sound.
The detectors learn on the training split, and all figures are of dev. The weather is simulated.
"""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from agentrun.agents.hand import Hand
from agentrun.episode.conduct import conduct
from agentrun.evaluation.participants import Participant
from agentrun.evaluation.playing import PlannedEpisode, play
from agentrun.evaluation.staging import PlayRules, stage
from agentrun.evaluation.workers import Workers
from bench import probing
from benchmark.conditions.amending import PROPOSALS
from benchmark.conditions.drawing import FAULTED_TRACKS, sound, with_fault
from benchmark.conditions.kinds import SOURCE_FAULTS
from benchmark.contracts.base import derive_seed
from benchmark.contracts.protocol import PROTOCOL_2
from benchmark.evidence.folders import CubeFolder
from benchmark.suites.cache import open_suite
from benchmark.suites.reference import INFORMED
from benchmark.suites.suite import Suite
from benchmark.tasks.posed import PosedTask
from benchmark.tracks.contract import Setting

TASKS_A_TRACK = {"T1": 50, "T2": 70, "T3": 200}
KINDS = {kind.name: kind.track for kind in SOURCE_FAULTS.values()} | dict.fromkeys(PROPOSALS, "T3")


class Variant(NamedTuple):
    task: str
    track: str
    contract: str
    kind: str
    """Empty when sound."""
    listed: probing.Features
    bought: probing.Features
    gains: dict[str, float]
    """Over the floor: of the standard procedure, the informed agent and the oracle. Only on dev."""


def _probed(cube: CubeFolder, posed: PosedTask) -> list[probing.Features]:
    found: list[probing.Features] = []

    def probe(episode: Any) -> None:
        hand = Hand(episode)
        found.extend([probing.listed(hand) | {"id": int(posed.id, 16)}, probing.bought(hand)])
        hand.abstain("It only looks.")

    rules = PlayRules(budget="high")
    episode = conduct(
        stage(cube.open(), [posed.task], PROTOCOL_2, rules, seed=0, services=lambda _: {}).case, probe
    )
    assert found, episode.closures[0].reason
    return found


def _gains(cube: CubeFolder, posed: PosedTask) -> dict[str, float]:
    planned, gains = PlannedEpisode(0, 0, 0, [posed]), {}
    for agent in ("fixed-sop", INFORMED):
        item = play(planned, cube, PROTOCOL_2, PlayRules(), Participant(agent, protocol=2)).tasks[0].item
        gains |= {agent: item.utility - item.floor, "range": item.oracle - item.floor}
    return gains


def variants_of(job: tuple[CubeFolder, PosedTask]) -> list[Variant]:
    cube, posed = job
    opened, task = cube.open(), posed.task.model_copy(update={"hidden": None})
    known = (opened.at(task.decision_time), opened.truth(), PROTOCOL_2)
    setting, found = Setting(*known, family=posed.family, split=posed.split), []
    for kind in ("", *(name for name, track in KINDS.items() if track == task.track)):
        seed = derive_seed(posed.id, kind)
        if changed := with_fault(setting, task, seed, kind) if kind else sound(setting, task, seed):
            one = posed.model_copy(update={"task": changed})
            gains = _gains(cube, one) if posed.split == "dev" else {}
            listed, bought = _probed(cube, one)
            found.append(Variant(posed.id, task.track, task.contract, kind, listed, bought, gains))
    return found


def _variants(suite: Suite, split: str, pool: Workers) -> list[Variant]:
    jobs = []
    for track in FAULTED_TRACKS:
        own = [posed for posed in suite.tasks if (posed.split, posed.track) == (split, track)]
        drawn = random.Random(0).sample(own, min(TASKS_A_TRACK[track], len(own)))
        jobs += [(suite.cubes[posed.cube_id], posed) for posed in drawn]
    return [variant for found in pool.map(variants_of, jobs) for variant in found]


def _with_twins(variants: Sequence[Variant], kind: str) -> list[Variant]:
    """Those with the fault, and the same tasks when clean or look-alikes."""
    fitted = {variant.task for variant in variants if variant.kind == kind}
    return [variant for variant in variants if variant.task in fitted and variant.kind in ("", kind)]


def auroc(train: Sequence[Variant], dev: Sequence[Variant], seen: str) -> float:
    known, new = (pd.DataFrame(getattr(variant, seen) for variant in part) for part in (train, dev))
    forest = RandomForestClassifier(200, min_samples_leaf=2, max_features=0.3, random_state=0)
    forest.fit(known.fillna(0), [bool(variant.kind) for variant in train])
    chances = forest.predict_proba(new.reindex(columns=known.columns).fillna(0))[:, 1]
    return float(roc_auc_score([bool(variant.kind) for variant in dev], chances))


def _harm(dev: Sequence[Variant], kind: str) -> dict[str, float]:
    """The informed agent less the standard procedure, and the latter's loss against its score when sound."""
    frame = pd.DataFrame({"contract": one.contract, "faulty": bool(one.kind), **one.gains} for one in dev)
    scaled = frame[["fixed-sop", INFORMED, "range"]].div(
        frame.groupby("contract")["range"].transform("mean"), axis=0
    )
    sums = scaled.replace([np.inf, -np.inf], np.nan).groupby(frame["faulty"]).sum()
    scores = sums.div(sums["range"], axis=0)
    harm = scores["fixed-sop"][False] - scores["fixed-sop"][True]
    return {"harm": harm, "won back": (scores[INFORMED][True] - scores["fixed-sop"][True]) / harm}


def main() -> None:
    with Workers() as pool:
        suite = open_suite("sim-1", mapper=pool.map)
        train, dev = (_variants(suite, split, pool) for split in ("train", "dev"))
    rows = {}
    for kind in KINDS:
        known, new = _with_twins(train, kind), _with_twins(dev, kind)
        detected = {f"AUROC, {seen}": auroc(known, new, seen) for seen in ("bought", "listed")}
        rows[kind] = {"tasks": len(new) // 2, **_harm(new, kind), **detected}
    table = pd.DataFrame.from_dict(rows, "index")
    print(table.round(2).to_string())
    print(f"Mean AUROC from ids, listings and prices: {table['AUROC, listed'].mean():.3f}")
