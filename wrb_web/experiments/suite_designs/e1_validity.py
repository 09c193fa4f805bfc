"""E1 on a suite."""

from collections.abc import Iterator

from benchmark.contracts.task import TRACKS
from benchmark.suites.reference import INFORMED
from wrb_web.experiments import measures as m
from wrb_web.experiments.design import CONTROLLER, Study
from wrb_web.experiments.designs import e1_validity as e1
from wrb_web.experiments.findings import Block, NotRun
from wrb_web.experiments.plan import BEST_SCRIPT, Arm, Condition
from wrb_web.experiments.suite_tasks import on_suite
from wrb_web.experiments.suite_weather import NO_CHAINS

SAMPLE, WHOLE, CHAINS = "sample, Oracle-Upstream", "whole split, Oracle-Upstream", "chains, Agent-Chain"
_BY_ROUTINE, _BY_ALL = (dict.fromkeys(("T0", "T4"), agent) for agent in ("fixed-sop", "all-sources"))
"""On these tracks a script checks nothing, and makes the very calls of one of the two."""


def analyse(study: Study) -> Iterator[Block]:
    yield from e1.analyse(study)
    shown = [*map(m.score, TRACKS), m.COST]
    yield m.estimates("The informed agent, which is never ranked", study.apart, shown, by="condition")
    yield NotRun(
        what="The Challenge Set against the Deployment Stream",
        missing="a suite that is divided into those samples",
    )


DESIGN = on_suite(
    e1.DESIGN,
    arms=[
        Arm(agent=CONTROLLER, proposer=True),
        Arm(agent="fixed-sop"),
        Arm(agent="fixed-sop", name=BEST_SCRIPT, only=(WHOLE,)),
        Arm(agent="keyword-reader", only=(SAMPLE, CHAINS), by_track=_BY_ALL),
        Arm(agent="screened-sop", only=(SAMPLE, CHAINS), by_track=_BY_ROUTINE),
        Arm(agent="cross-checked", only=(SAMPLE,), by_track=_BY_ALL),
        Arm(agent="cheapest-source", only=(SAMPLE,), by_track=_BY_ROUTINE),
        *(Arm(agent=name, only=(SAMPLE,)) for name in ("all-sources", e1.FLOOR, "direct-tools", "react")),
        Arm(agent=INFORMED, only=(WHOLE,), apart="told the faults"),
    ],
    conditions=[
        Condition(name=SAMPLE, tracks=TRACKS, portion="sample"),
        Condition(name=WHOLE, tracks=TRACKS),
        Condition(name=CHAINS, mode="chain", whole_chains=True, needs=NO_CHAINS),
    ],
    analyse=analyse,
)
