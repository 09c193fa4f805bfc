"""E3: whether behaviour changes, and in the right direction, when one source does."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from agentrun.ledger.chain import Ledger
from agentrun.runs.models import Result
from wrb_web.experiments import measures as m
from wrb_web.experiments.design import CONTROLLER, Design, Study
from wrb_web.experiments.findings import Block, Heading, NotRun
from wrb_web.experiments.plan import Arm, Condition
from wrb_web.experiments.traces import doubts, source_weights
from wrb_web.experiments.verdicts import lead_over

CLEAN = "clean"
RESPONSES = {
    "Query order": "it is bought later, or not at all",
    "Weight": "it weighs less in the answer",
    "Conclusion": "the score falls less than that of fixed-sop",
    "Doubt": "its stated chance of a fault rises",
    "Confidence": "stated confidence falls",
    "Stopping": "the arm declines, or buys more of the other sources after a fault, "
    "or fewer sources at a higher price or latency",
}
_TERMS = ("price", "latency")
_NOTICED = 0.01


def columns(result: Result, ledger: Ledger) -> dict[str, Any]:
    return {"weights": source_weights(result, ledger), "doubts": doubts(ledger)}


def _sign(change: float) -> float:
    return float(np.sign(change)) if abs(change) >= _NOTICED else 0.0


def response(clean: Any, twin: Any) -> dict[str, float]:
    """1 for a change in the right direction, -1 for one in the wrong direction, and 0 for none."""
    source, only_terms = twin.fault_source, twin.fault in _TERMS

    def rise(of: Any) -> float:
        return _sign(of(twin) - of(clean))

    def effort(row: Any) -> int:
        return -len(row.bought) if only_terms else len(set(row.bought) - {source})

    sure = pd.notna(clean.confidence) and pd.notna(twin.confidence)
    return {
        "Query order": rise(lambda row: row.bought.index(source) if source in row.bought else 1000),
        "Weight": rise(lambda row: -row.weights.get(source, 0)),
        "Conclusion": rise(lambda row: row.over_fixed),
        # A dearer source is no less sound, so there is no right direction.
        "Doubt": np.nan if only_terms else rise(lambda row: row.doubts.get(source, 0)),
        "Confidence": np.nan if only_terms else rise(lambda row: -row.confidence if sure else 0),
        "Stopping": rise(lambda row: row.outcome in ("abstained", "escalated")) or rise(effort),
    }


def responses(items: pd.DataFrame) -> pd.DataFrame:
    """The twins' rows, with a column for each response."""
    items = items.assign(gain=m.scaled_gain(items).fillna(0))
    fixed = m.beside(items, items[items["arm"] == "fixed-sop"], "gain", ("task", "fault", "repeat"))
    items = items.assign(over_fixed=items["gain"] - fixed)
    # A condition of one track can reach families for which the clean condition had no room.
    paired = items["task"].isin(items.loc[items["condition"] == CLEAN, "task"])
    twins = items[paired & (items["condition"] != CLEAN)]
    clean = {
        (row.system, row.task, row.repeat): row for row in items[items["condition"] == CLEAN].itertuples()
    }
    found = [response(clean[twin.system, twin.task, twin.repeat], twin) for twin in twins.itertuples()]
    return twins.join(pd.DataFrame(found, twins.index, list(RESPONSES)))


def analyse(study: Study) -> Iterator[Block]:
    if (twins := responses(study.items)).empty:
        yield NotRun(what="Every measure", missing="tasks that one of the faults fits")
        return
    net = m.ratio("Right less wrong", lambda rows: rows[list(RESPONSES)].mean(axis=1))
    comparison = m.compare(
        "Responses in the right direction, less those in the wrong", twins, net, CONTROLLER
    )
    yield lead_over(comparison, "fixed-sop")
    yield Heading(
        title="Response to one changed source",
        text="A twin has the same weather and question as its clean case. A response is right if: "
        + "; ".join(f"{name.lower()}, {rule}" for name, rule in RESPONSES.items())
        + ".",
    )
    yield comparison
    for title, sign in (("right", 1), ("wrong", -1)):
        shares = [m.ratio(name, (twins[name] == sign).where(twins[name].notna())) for name in RESPONSES]
        yield m.estimates(f"Twins with a change in the {title} direction", twins, shares, by="condition")
    yield Heading(title="What the response is worth")
    yield m.compare("Score", study.items, m.SCORE, CONTROLLER)
    yield m.compare("Critical errors", twins, m.CRITICAL, CONTROLLER)


_VERSIONED = "forecast runs of a source whose version can change"
DESIGN = Design(
    name="E3",
    title="Response to twins",
    hypothesis="When only one source's health, latency, version or cost changes, the controller's queries, weights, "
    "conclusion, uncertainty and stopping move in the right direction more often than a fixed workflow's.",
    arms=[
        Arm(agent=CONTROLLER, proposer=True),
        *(Arm(agent=name) for name in ("fixed-sop", "workflow-only", "prompt-selection", "react")),
    ],
    conditions=[
        Condition(name=CLEAN),
        Condition(name="health", fault="clutter", tracks=("T1",)),
        Condition(name="health", fault="regime-bias", tracks=("T2",)),
        Condition(name="latency", fault="delay", tracks=("T2",)),
        Condition(name="latency", fault="latency"),
        Condition(name="version", fault="version-mismatch", tracks=("T2",), needs=_VERSIONED),
        Condition(name="version", fault="model-upgrade", tracks=("T2",), needs=_VERSIONED),
        Condition(name="cost", fault="price"),
    ],
    analyse=analyse,
    columns=columns,
)
