"""E4: ways to use a workflow, from none through a fixed one to a prior that may be left."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from agentrun.ledger.chain import Ledger
from agentrun.ledger.events import CallEvent, DeviationEvent
from agentrun.runs.models import Result
from wrb_web.experiments import measures as m
from wrb_web.experiments.design import CONTROLLER, NO_MODEL, Design, Study
from wrb_web.experiments.findings import Block, Heading, NotRun
from wrb_web.experiments.plan import Arm, Condition
from wrb_web.experiments.verdicts import lead_over

FOLLOWER, UNGUIDED = "workflow-only", "ablation-no-workflow"


def columns(result: Result, ledger: Ledger) -> dict[str, Any]:
    deviations = list(ledger.events(DeviationEvent))
    return {
        "read_workflow": any(call["tool"] == "retrieve_workflow" for call in ledger.events(CallEvent)),
        "deviations": len(deviations),
        "invalid_deviations": sum(not entry["valid"] for entry in deviations),
    }


def sorted_deviations(items: pd.DataFrame, price: float) -> pd.DataFrame:
    """Adds what leaving the workflow earned over following it, and which kind of deviation that makes it."""
    items = items.assign(net=m.scaled_gain(items).fillna(0) - price * items["cost"])
    earned = items["net"] - m.beside(
        items, items[items["arm"] == FOLLOWER], "net", ("task", "fault", "repeat")
    )
    left, rejected = (
        items["deviations"] > 0,
        (items["invalid_deviations"] > 0) | (items["violations"].map(len) > 0),
    )
    return items.assign(
        left=left,
        earned=earned.where(left),
        beneficial=(~rejected & (earned > 0)).where(left),
        unhelpful=(~rejected & (earned <= 0)).where(left),
        rejected=rejected.where(left),
    )


def analyse(study: Study) -> Iterator[Block]:
    price = study.plan.credit_price
    items = sorted_deviations(study.items, price)
    scores = m.compare("Score", items, m.SCORE, CONTROLLER)
    yield lead_over(scores, FOLLOWER)
    yield Heading(
        title="Ways to use a workflow",
        text="fixed-sop is a static procedure, specialist-pipeline a fixed pipeline, and workflow-only a retrieved "
        "workflow that is never left. deviable-prior buys the routine sources and may drop them.",
    )
    yield scores
    yield m.compare("Critical errors", items, m.CRITICAL, CONTROLLER, by=None)
    yield Heading(
        title="Deviations",
        text=f"A recorded deviation is rejected if it lacks a reason or evidence, or its answer has a violation. "
        f"Otherwise it is beneficial if its net utility is above that of {FOLLOWER} on the same twin.",
    )
    kinds = [m.ratio(name.capitalize(), name) for name in ("beneficial", "unhelpful", "rejected")]
    shown = [
        m.ratio("Tasks with one", "left"),
        *kinds,
        m.ratio("Net utility gained", "earned", style="score"),
    ]
    deviating = items[items.groupby("system")["left"].transform("any")]
    yield m.estimates(
        "Deviations by kind", deviating, shown, by="condition", note="Arms that never deviate are left out."
    )
    yield Heading(
        title="Dependence on the workflow",
        text="What the controller loses without its workflow prior, with each proposer.",
    )
    pairs = items[items["arm"].isin([CONTROLLER, UNGUIDED])]
    pairs = pairs.assign(proposer=pairs["model"].replace("", "rules"))
    dependence = m.compare(
        "Net utility with and without the prior", pairs, m.net_score(price), CONTROLLER, by="proposer"
    )
    yield dependence
    yield lead_over(dependence, UNGUIDED)
    yield m.estimates(
        "Use of the workflow",
        items,
        [m.ratio("Tasks in which it was read", "read_workflow"), m.COST, m.DECLINED],
    )
    if len(study.plan.models) < 2:
        yield NotRun(
            what="Dependence on the workflow, model by model",
            missing="a second language model" if study.plan.models else NO_MODEL,
        )


DESIGN = Design(
    name="E4",
    title="Workflow integration",
    hypothesis="A workflow that acts as a prior, and may be left for a reason, scores higher than one that binds "
    "and than none at all.",
    arms=[
        Arm(agent=CONTROLLER, proposer=True),
        *(Arm(agent=name) for name in ("react", "fixed-sop", "specialist-pipeline", FOLLOWER)),
        Arm(agent="health-without-acquisition", name="deviable-prior"),
        Arm(agent=UNGUIDED, proposer=True),
    ],
    conditions=[Condition(name="clean"), Condition(name="faulty twins", fault="random")],
    analyse=analyse,
    columns=columns,
)
