"""E4 on a suite: its sample of forecasts, reported by hidden condition."""

from dataclasses import replace

from wrb_web.experiments.designs import e4_workflows as e4
from wrb_web.experiments.plan import Condition
from wrb_web.experiments.states import by_state
from wrb_web.experiments.suite_tasks import on_suite

DESIGN = on_suite(
    e4.DESIGN,
    conditions=[Condition(name="sample of forecasts", portion="sample")],
    analyse=lambda study: e4.analyse(replace(study, items=by_state(study.items))),
)
