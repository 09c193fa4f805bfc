"""E2: active evidence acquisition at a matched budget, and gate 1."""

from collections.abc import Iterator

import pandas as pd

from agentrun.training.replay import HELD_OUT
from benchmark.ranking.bootstrap import fronts, pareto_front
from benchmark.ranking.diagnostics import coverage_risk, pool_diagnostics
from wrb_web.experiments import measures as m
from wrb_web.experiments.design import CONTROLLER, NO_MODEL, Design, Study
from wrb_web.experiments.findings import Block, Check, Comparison, Estimate, Heading, Plot, Series, Table
from wrb_web.experiments.plan import BEST_SCRIPT, Arm, Condition, Plan
from wrb_web.experiments.verdicts import TOO_FEW, declined, fewer, gains, lead_over, tested

RIVALS = ("fixed-sop", "react", "all-sources", "value-without-health", "static-fusion")
_SOUND = {"natural_fault": (False,)}
_SAME_TWIN = ("task", "fault", "repeat")


def analyse(study: Study) -> Iterator[Block]:
    items, plan = study.items, study.plan
    overall = [
        m.compare(f"{measure.title}, all conditions together", items, measure, CONTROLLER, by=None)
        for measure in (m.SCORE, m.CRITICAL, m.net_score(plan.credit_price))
    ]
    yield from (lead_over(comparison, "fixed-sop") for comparison in overall)
    yield from declined(items, CONTROLLER)
    yield Heading(
        title="At a matched budget",
        text=f"Every arm has the Standard budget. Net utility is the score less {plan.credit_price:g} a credit.",
    )
    yield from overall
    yield from _gate(plan, items, overall)
    conditions = (
        "The suite's hidden conditions, from one run of each arm."
        if plan.suite
        else "The unseen compound faults are never drawn in training."
    )
    yield Heading(title="By condition", text=conditions)
    yield m.compare("Score", items, m.SCORE, CONTROLLER)
    yield m.compare("Critical errors", items, m.CRITICAL, CONTROLLER)
    yield Heading(
        title="Quality, cost and risk",
        text="The dashed line joins the arms that no other beats on both axes.",
    )
    yield from _pareto(items)
    yield Heading(
        title="Stopping and abstaining",
        text="Each choice is judged by what another arm earned on the same twin.",
    )
    yield from _stopping(items, plan.credit_price)


def _gate(plan: Plan, items: pd.DataFrame, overall: list[Comparison]) -> Iterator[Check]:
    arms = dict(items[["system", "arm"]].to_numpy())
    tests = (("utility", gains), ("critical errors", fewer), ("cost and quality together", gains))
    for rival in (*RIVALS, BEST_SCRIPT) if plan.suite else RIVALS:
        if rival not in arms.values():
            yield Check(gate=1, claim=f"Beats {rival}", holds=None, evidence=NO_MODEL)
        for comparison, (name, holds) in zip(overall, tests, strict=True):
            for row in (row for row in comparison.rivals if arms[row.system] == rival):
                verdict = holds(row, plan) if tested([row]) else None
                evidence = TOO_FEW if verdict is None else str(row)
                yield Check(gate=1, claim=f"Beats {row.system} on {name}", holds=verdict, evidence=evidence)


def _pareto(items: pd.DataFrame) -> Iterator[Block]:
    shown = (m.SCORE, m.CRITICAL, m.COST, m.LATENCY)
    found = pd.DataFrame(
        [{s: d.values[0] for s, d in measure.draw(items).items()} for measure in shown]
    ).T.dropna()
    for title, axis, column, sign, scale in (
        ("Quality and cost", "Score", 0, -1, 1),
        ("Risk and cost", "Critical errors, % of tasks", 1, 1, 100),
    ):
        points = [(float(cost), float(scale * y)) for cost, y in zip(found[2], found[column], strict=True)]
        front = pareto_front([(cost, sign * y) for cost, y in points])
        yield Plot(
            title=title,
            x=m.COST.title,
            y=axis,
            series=[
                Series(name=name, points=[point]) for name, point in zip(found.index, points, strict=True)
            ],
            guide=sorted(point for point, kept in zip(points, front, strict=True) if kept),
        )
    on = dict(zip(found.index, fronts(list(found.itertuples(index=False))), strict=True))
    table = m.estimates("Pareto fronts", items, shown)
    rows = [[*row, ", ".join(on.get(row[0], ())) or "none"] for row in table.rows]
    yield table.model_copy(update={"columns": [*table.columns, "On the fronts"], "rows": rows})


def stopping_measures(items: pd.DataFrame, price: float) -> list[m.Measure]:
    items = items.assign(
        net=m.scaled_gain(items) - price * items["cost"],
        sources=items["bought"].map(len),
        bad=items["below_floor"] | items["critical"],
    )

    def of(arm: str, column: str) -> pd.Series:
        return m.beside(items, items[items["arm"] == arm], column, _SAME_TWIN)

    answered, declined = items["outcome"] == "answered", items["outcome"].isin(["abstained", "escalated"])
    early, late = (
        answered & (items["sources"] < of("all-sources", "sources")),
        items["sources"] > of("fixed-sop", "sources"),
    )
    cases = {
        "Declined rightly": (declined, of("fixed-sop", "bad")),
        "Answered below the floor": (answered, items["below_floor"]),
        "Stopped too early": (early, of("all-sources", "net") > items["net"]),
        "Went on in vain": (late, of("fixed-sop", "net") > items["net"]),
    }
    return [m.ratio(title, holds.where(among)) for title, (among, holds) in cases.items()]


def _stopping(items: pd.DataFrame, price: float) -> Iterator[Block]:
    note = (
        "Declined rightly: fixed-sop's answer was below the floor or critical. Stopped too early: of the answers from "
        "fewer sources than all-sources bought, those where its net utility was higher. Went on in vain: the same, "
        "for more sources than fixed-sop bought."
    )
    yield m.estimates(
        "Stop and abstain calibration", items, [m.DECLINED, *stopping_measures(items, price)], note=note
    )
    reliability, curves = [], []
    rows: list[list[Estimate | str]] = []
    for system, own in m.groups(items, "system"):
        answers, health = own[own["outcome"] == "answered"], pool_diagnostics(own["tally"])["health"]
        stated = answers.dropna(subset="confidence").astype({"confidence": float})
        gap = None
        if len(stated):
            bins = stated.assign(sound=~stated["below_floor"]).groupby(
                (stated["confidence"] * 5).clip(upper=4) // 1
            )
            means = bins[["confidence", "sound"]].mean()
            gap = float(((means["confidence"] - means["sound"]).abs() * bins.size()).sum() / len(stated))
            reliability.append(Series(name=system, points=list(means.itertuples(index=False))))
        risks = coverage_risk(
            zip(answers["confidence"].astype(float).fillna(0), answers["below_floor"], strict=True), len(own)
        )
        curves.append(Series(name=system, points=[(point["coverage"], point["risk"]) for point in risks]))
        rows.append([system, *map(Estimate.of, (gap, health["auroc"], health["calibration_error"]))])
    yield Plot(
        title="Stated confidence",
        x="Confidence",
        y="Share not below the floor",
        series=reliability,
        joined=True,
        guide=[(0, 0), (1, 1)],
    )
    yield Plot(
        title="Coverage and risk",
        x="Share of tasks answered",
        y="Share below the floor",
        series=curves,
        joined=True,
    )
    columns = [
        "Arm",
        "Calibration error of confidence",
        "AUROC of source health",
        "Calibration error of source health",
    ]
    yield Table(
        title="Calibration",
        columns=columns,
        rows=rows,
        note="An arm that reports nothing is taken to call its sources healthy.",
    )


UNSEEN = [
    Condition(
        name="unseen compound fault", fault=fault, tracks=("T1",) if number < 2 else ("T2",), where=_SOUND
    )
    for number, fault in enumerate(HELD_OUT)
]
DESIGN = Design(
    name="E2",
    title="Active evidence acquisition",
    hypothesis="At a matched budget the controller scores higher than fixed, exhaustive, static and prompt-only ways "
    "of choosing evidence, with fewer critical errors and a better trade of cost for quality.",
    arms=[
        Arm(agent=CONTROLLER, proposer=True),
        *(Arm(agent=name) for name in (*RIVALS, "prompt-selection")),
    ],
    conditions=[
        Condition(name="clean", where=_SOUND, needs="cases without a natural fault"),
        Condition(
            name="natural failure", where={"natural_fault": (True,)}, needs="cases with a natural fault"
        ),
        Condition(name="seen corruption", fault="random", where=_SOUND),
        *UNSEEN,
    ],
    analyse=analyse,
)
