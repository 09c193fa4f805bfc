"""E8: governing forecast sources whose availability, skill, version or latency changes."""

from collections.abc import Iterator
from typing import Any

from agentrun.ledger.chain import Ledger
from agentrun.runs.models import Result
from wrb_web.experiments import measures as m
from wrb_web.experiments.design import CONTROLLER, Design, Study
from wrb_web.experiments.findings import Block, Heading
from wrb_web.experiments.plan import Arm, Condition
from wrb_web.experiments.traces import source_weights
from wrb_web.experiments.verdicts import lead_over

USUAL = "usual"
_CHANGES = (
    (USUAL, ""),
    ("availability", "outage"),
    ("skill", "regime-bias"),
    ("skill", "collapsed-ensemble"),
    ("version", "model-upgrade"),
    ("version", "version-mismatch"),
    ("latency", "delay"),
)


def columns(result: Result, ledger: Ledger) -> dict[str, Any]:
    return {"weights": source_weights(result, ledger)}


def analyse(study: Study) -> Iterator[Block]:
    items = study.items.assign(gain=m.scaled_gain(study.items))
    scores = m.compare("Score", items, m.SCORE, CONTROLLER)
    yield from (lead_over(scores, rival) for rival in ("fixed-ensemble", "static-calibration"))
    yield Heading(
        title="Fixed-Model",
        text=f"Every arm has the same frozen forecast tools. {CONTROLLER} routes among the sources.",
    )
    yield scores
    yield m.compare("Critical errors", items, m.CRITICAL, CONTROLLER, by=None)
    yield Heading(title="What a change costs", text="Each twin against the same arm's usual case.")
    usual, changed = items[items["condition"] == USUAL], items[items["condition"] != USUAL]
    gain, weights = (
        m.beside(changed, usual, name, ("system", "task", "repeat")) for name in ("gain", "weights")
    )
    sources = changed["fault_source"]
    changed = changed.assign(
        lost=gain - changed["gain"],
        before=[found.get(source, 0) for found, source in zip(weights, sources, strict=True)],
        after=[found.get(source, 0) for found, source in zip(changed["weights"], sources, strict=True)],
    )
    shown = [
        m.ratio("Score lost", "lost", style="score"),
        m.ratio("Its usual weight", "before"),
        m.ratio("Its weight now", "after"),
        m.DECLINED,
        m.COST,
    ]
    yield m.estimates("The changed source", changed, shown, by="condition")
    yield Heading(
        title="Kept apart",
        text="An oracle that knows the best sources bounds the Fixed-Model arms. model-only makes its own numbers, "
        "so it is Open-Model. Neither enters the comparisons above.",
    )
    yield m.estimates(
        "Upper bound and Open-Model", study.apart, [m.SCORE, m.CRITICAL, m.COST], by="condition"
    )


DESIGN = Design(
    name="E8",
    title="Governance of forecast tools",
    hypothesis="When a forecast source's availability, skill, version or latency changes, routing by an agent scores "
    "higher than a fixed ensemble and than a static calibration.",
    arms=[
        Arm(agent=CONTROLLER, proposer=True),
        *(Arm(agent=name) for name in ("fixed-ensemble", "static-calibration", "prompt-selection")),
        Arm(agent="oracle-subset", only=(USUAL,), apart="an oracle"),
        Arm(agent="model-only", only=(USUAL,), apart="Open-Model"),
    ],
    conditions=[Condition(name=name, fault=fault, tracks=("T2",)) for name, fault in _CHANGES],
    analyse=analyse,
    columns=columns,
)
