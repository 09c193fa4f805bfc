"""E7 on a suite: one run of each arm, reported by what its fit was not shown."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

import pandas as pd

from agentrun.ledger.chain import Ledger
from agentrun.runs.models import Result
from agentrun.training.models import Training
from benchmark.contracts.base import digest
from benchmark.contracts.memo import Memo
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Cube
from benchmark.labels.rules.places import coverage, region_of
from benchmark.labels.rules.situation import situation
from benchmark.suites.cache import open_suite
from benchmark.tasks.posed import PosedTask
from benchmark.truth import open_cube
from wrb_web.experiments import states
from wrb_web.experiments.design import CONTROLLER, Study
from wrb_web.experiments.designs import e7_transfer as e7
from wrb_web.experiments.designs.e2_acquisition import UNSEEN
from wrb_web.experiments.findings import Block, NotRun
from wrb_web.experiments.materials import Materials
from wrb_web.experiments.plan import BEST_SCRIPT, Arm, Condition
from wrb_web.experiments.suite_tasks import on_suite

FORECASTS = "forecasts"
TRAINED_HAZARDS = (*e7.MAIN_HAZARDS, "heat")
"""Rain alone leaves too few outlooks to fit T2 on, and the controller would follow the routine there."""
HELD_OUT_REGIONS = (e7.HELD_OUT_REGION, "elsewhere")
"""The second is all that lies outside the United States."""
_regions: Memo[str] = Memo(512)
_regimes: Memo[str] = Memo(2048)


def _traits(name: str, cube: Cube, time: datetime, protocol: Protocol) -> dict[str, str]:
    def region() -> str:
        observed = coverage(cube.truth())
        return region_of(observed.bounds if observed else None)

    regime = _regimes.get((name, time), lambda: situation(cube.at(time), protocol).regime)
    return {"regime": regime, "region": _regions.get(name, region)}


def held_out_fit(materials: Materials) -> Training:
    """Real training cases alone are too few without those regions, so sim-1's always take part."""
    from agentrun.training.suites import fit_on

    progress, seed = materials.job.progress, materials.plan.seed
    suites = [open_suite(name, progress=progress) for name in dict.fromkeys(("sim-1", materials.suite.name))]
    cubes = {name: cube for suite in suites for name, cube in suite.cubes.items()}

    def is_familiar(posed: PosedTask) -> bool:
        if posed.hazard not in TRAINED_HAZARDS:
            return False
        traits = _traits(
            posed.cube_id, cubes[posed.cube_id].open(), posed.decision_time, materials.suite.protocol
        )
        return traits["regime"] != e7.HELD_OUT_REGIME and traits["region"] not in HELD_OUT_REGIONS

    fitted = fit_on(suites, keep=is_familiar, seed=seed, progress=progress)
    document = fitted.model_dump_json()
    return Training.objects.create(
        owner=materials.owner,
        seed=seed,
        parts=0,
        document=document,
        sha256=digest(document),
        card=fitted.card,
    )


def columns(result: Result, ledger: Ledger) -> dict[str, Any]:
    task = result.task
    return _traits(
        task.cube.name, open_cube(task.cube, task.cube_version), task.decision_time, task.protocol.rules
    )


def transfers(items: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A task of a trained hazard may be both of the held-out regime and of a held-out region."""
    own, main = items["condition"] == FORECASTS, items["hazard"].isin(TRAINED_HAZARDS)
    regime, region = items["regime"] == e7.HELD_OUT_REGIME, items["region"].isin(HELD_OUT_REGIONS)
    sound = items["state"].isin([states.CLEAN, states.LOOK_ALIKE])
    chosen = {
        e7.CLEAN: own & main & ~regime & ~region & sound,
        UNSEEN[0].name: ~own,
        e7.REGIME: own & main & regime,
        **{
            name: own & (items["hazard"] == hazard)
            for name, hazard in e7.HAZARDS.items()
            if hazard not in TRAINED_HAZARDS
        },
        e7.ELSEWHERE[0]: own & main & region,
    }
    return {name: items[rows].assign(condition=name) for name, rows in chosen.items()}


def analyse(study: Study) -> Iterator[Block]:
    parts = transfers(study.items)
    yield from e7.analyse(replace(study, items=pd.concat(parts.values(), ignore_index=True)))
    for name in (name for name, own in parts.items() if own.empty):
        yield NotRun(what=f"The condition “{name}”", missing="such tasks in this split of the suite")
    yield NotRun(
        what="Partner data and a future stream",
        missing="Partner cubes and Frontier seasons, which no suite has",
    )


DESIGN = on_suite(
    e7.DESIGN,
    arms=[
        Arm(agent=CONTROLLER, proposer=True),
        Arm(agent=e7.RIVAL),
        Arm(agent="fixed-sop", name=BEST_SCRIPT),
    ],
    conditions=[
        Condition(name=FORECASTS),
        *(condition.model_copy(update={"where": {}, "portion": "twins"}) for condition in UNSEEN),
    ],
    analyse=analyse,
    fit=held_out_fit,
    columns=columns,
)
