"""E7 on a suite: one run of each arm, reported by what the fit was not shown."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from wrb_web.experiments import measures as m
from wrb_web.experiments.design import CONTROLLER, Study
from wrb_web.experiments.designs import e7_transfer as e7
from wrb_web.experiments.designs.e2_acquisition import UNSEEN
from wrb_web.experiments.findings import Block, Check
from wrb_web.experiments.plan import BEST_SCRIPT, Arm, Condition
from wrb_web.experiments.suite_tasks import on_suite


def analyse(study: Study) -> Iterator[Block]:
    items = study.items
    clean = items[(items["condition"] == "forecasts") & (items["state"] == "clean")].assign(
        condition=e7.CLEAN
    )
    items = pd.concat([clean, items[items["condition"] != "forecasts"]])
    yield (main := m.compare("Score", items, m.SCORE, CONTROLLER))
    checks = e7._gate(replace(study, items=items), [row for row in main.rivals if row.system == e7.RIVAL])
    for check in checks:
        yield (
            Check(**dict(check) | {"evidence": "a fit that leaves it out"}) if check.holds is None else check
        )


DESIGN = on_suite(
    e7.DESIGN,
    arms=[
        Arm(agent=CONTROLLER, proposer=True),
        Arm(agent=e7.RIVAL),
        Arm(agent="fixed-sop", name=BEST_SCRIPT),
    ],
    conditions=[
        Condition(name="forecasts"),
        *(condition.model_copy(update={"where": {}, "portion": "twins"}) for condition in UNSEEN),
    ],
    analyse=analyse,
)
