"""E3 on a suite: twins of its clean tasks."""

from wrb_web.experiments.designs import e3_twins as e3
from wrb_web.experiments.suite_tasks import on_suite

DESIGN = on_suite(
    e3.DESIGN,
    conditions=[condition.model_copy(update={"portion": "twins"}) for condition in e3.DESIGN.conditions],
)
