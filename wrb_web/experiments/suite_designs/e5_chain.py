"""E5 on a suite: a chain in each family, with the faults that its tasks hide."""

from collections.abc import Iterator

import numpy as np

from wrb_web.experiments import measures as m
from wrb_web.experiments.design import Study
from wrb_web.experiments.designs import e5_chain as e5
from wrb_web.experiments.findings import Block, Heading
from wrb_web.experiments.plan import Arm, Condition
from wrb_web.experiments.states import is_injected
from wrb_web.experiments.suite_tasks import on_suite
from wrb_web.experiments.suite_weather import NO_CHAINS


def analyse(study: Study) -> Iterator[Block]:
    yield from e5.analyse(study)
    chains = study.items[study.items["mode"] == "chain"]
    faulty = (
        (is_injected(chains) & chains["track"].isin(["T1", "T2"])).groupby(chains["episode"]).transform("any")
    )
    yield Heading(
        title="With and without a fault upstream", text="The chains, by what their forecast's task hides."
    )
    yield m.estimates(
        "Scores in Agent-Chain",
        chains.assign(forecast=np.where(faulty, "injected fault", "sound")),
        [*map(m.score, ("T1", "T2", "T3", "T4")), m.CRITICAL],
        by="forecast",
    )


DESIGN = on_suite(
    e5.DESIGN,
    arms=[*e5.DESIGN.arms, Arm(agent="keyword-reader")],
    conditions=[
        Condition(name=e5.ORACLE, whole_chains=True, needs=NO_CHAINS),
        Condition(name="Agent-Chain", mode="chain", whole_chains=True, needs=NO_CHAINS),
    ],
    analyse=analyse,
)
