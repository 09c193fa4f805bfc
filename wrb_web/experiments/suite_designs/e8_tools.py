"""E8 on a suite: twins of its clean outlooks, and the faults that its other outlooks hide."""

from collections.abc import Iterator
from dataclasses import replace

from wrb_web.experiments import measures as m
from wrb_web.experiments.design import CONTROLLER, Study
from wrb_web.experiments.designs import e8_tools as e8
from wrb_web.experiments.findings import Block, Heading
from wrb_web.experiments.plan import Condition
from wrb_web.experiments.suite_tasks import on_suite

OWN = "the suite's own faults"


def analyse(study: Study) -> Iterator[Block]:
    own = study.items["condition"] == OWN
    if not own.all():
        yield from e8.analyse(replace(study, items=study.items[~own]))
    yield Heading(
        title="The suite's own faults", text="The sample of its T2 tasks, by the fault that each hides."
    )
    items = study.items[own]
    yield m.compare(
        "Score", items.assign(kind=items["hidden_fault"].replace("", "none")), m.SCORE, CONTROLLER, by="kind"
    )


DESIGN = on_suite(
    e8.DESIGN,
    conditions=[
        *(condition.model_copy(update={"portion": "twins"}) for condition in e8.DESIGN.conditions),
        Condition(name=OWN, tracks=("T2",), portion="sample"),
    ],
    analyse=analyse,
)
