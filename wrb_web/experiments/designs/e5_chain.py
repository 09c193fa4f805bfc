"""E5: how errors travel along the chain, and what an expert's minute buys there."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from agentrun.ledger.chain import Ledger
from agentrun.runs.models import Result
from benchmark.contracts.claims import Claim
from benchmark.contracts.rules.decision import WAIT
from benchmark.tracks.contract import Setting
from benchmark.tracks.decision.amendments import Amendments, amended_stakes, hidden_terms
from benchmark.tracks.decision.cards import DecisionQuestion
from benchmark.tracks.decision.costloss import Stakes
from benchmark.tracks.decision.deciding import stakes_and_outcomes, within_resources
from benchmark.tracks.exposure import Exposure, PlaceExposure, exposure_at
from benchmark.truth import open_cube
from wrb_web.experiments import experts
from wrb_web.experiments import measures as m
from wrb_web.experiments.design import CHAIN_FAULTS, CONTROLLER, Design, Study
from wrb_web.experiments.findings import Block, Heading, NotRun, Summary
from wrb_web.experiments.plan import Arm, Condition
from wrb_web.experiments.traces import arguments_of, graph_of, is_tainted, under_answer

ORACLE = "Oracle-Upstream"
ERRORS = ("forecast_error", "impact_error", "decision_error")
_FIDELITY = ["mean_risk_level", "mean_numbers", "mean_places", "mean_times", "mean_action"]


def split_regret(
    true: Stakes, believed: Stakes, chances: Sequence[float], outcomes: Sequence[float], expense: float
) -> dict[str, float]:
    """From hindsight to the plan as made, changing one thing at a time: the chances, the losses, the choice."""
    meant = [true.maker.option(option.action) or WAIT for option in believed.best(chances)]
    plans = (true.best(outcomes), true.best(chances), within_resources(meant, true.maker.resources))
    steps = [*(true.expense(plan, outcomes) for plan in plans), expense]
    return {name: after - before for name, before, after in zip(ERRORS, steps, steps[1:], strict=False)}


def columns(result: Result, ledger: Ledger) -> dict[str, Any]:
    found: dict[str, Any] = {"tainted": is_tainted(result, ledger)}
    if result.track != "T3":
        return found
    row, question = result.task, result.task.task.asked(DecisionQuestion)
    cube = open_cube(row.cube, row.cube_version)
    true, outcomes = stakes_and_outcomes(
        question,
        Setting(cube.at(row.decision_time), cube.truth(), row.protocol.rules),
        hidden_terms(row.task).amendments,
    )
    claims = {
        node.id: Claim.model_validate(node.details)
        for node in graph_of(ledger).nodes.values()
        if node.type == "claim" and node.task <= result.position
    }
    exposure, amendments = exposure_at(question.threats, []), Amendments()
    for node in under_answer(result, ledger):
        if node.tool == "exposure":
            exposure = Exposure(
                {place: PlaceExposure(**totals) for place, totals in node.details["places"].items()}
            )
        elif node.tool == "cost_loss":
            amendments = Amendments.model_validate(arguments_of(node, ledger).get("amendments") or {})
    answered = result.outcome == "answered"
    believed = amended_stakes(question, exposure, amendments, row.decision_time) if answered else true
    return found | split_regret(true, believed, question.chances(claims), outcomes, -result.utility)


def _distortion(items: pd.DataFrame) -> pd.Series:
    return 1 - items.reindex(columns=_FIDELITY).astype(float).mean(axis=1)


def after_bad_upstream(chains: pd.DataFrame) -> pd.DataFrame:
    """The decisions and messages of chains in which a forecast was critical, tainted or not given."""
    unsound = chains["track"].isin(["T1", "T2"]) & (
        chains["critical"] | chains["tainted"] | (chains["outcome"] != "answered")
    )
    return chains[unsound.groupby(chains["episode"]).transform("any") & chains["track"].isin(["T3", "T4"])]


def analyse(study: Study) -> Iterator[Block]:
    items = m.in_every_condition(study.items)
    chains, decisions, messages = (
        items[items["mode"] == "chain"],
        items[items["track"] == "T3"],
        items[items["track"] == "T4"],
    )
    if decisions.empty:
        yield NotRun(what="The errors of decisions and messages", missing="cases that pose T3 and T4 tasks")
    yield Heading(
        title="The cost of one's own upstream",
        text="The same tasks, with verified claims handed over or with the arm's own.",
    )
    for track, own in (("T3", decisions), ("T4", messages)):
        by_mode = own.assign(player=own["system"], system=own["condition"], arm=own["condition"], model="")
        yield (gap := m.compare(f"{track} score by mode", by_mode, m.score(track), ORACLE, by="player"))
        for row in gap.rivals:
            if row.group == CONTROLLER:
                yield Summary(text=f"{track} score of {CONTROLLER}, {ORACLE} less {row.system}: {row.lead}.")
    yield m.estimates(
        "Upstream scores", items, [m.score(track) for track in ("T0", "T1", "T2")], by="condition"
    )
    yield Heading(
        title="Where the error arises",
        text="The three errors add up to T3's regret. Forecast: the best plan for the claimed chances, less the best "
        "in hindsight. Impact mapping: the same with the exposure and terms that the arm used. Decision: the rest.",
    )
    parts = [m.ratio(name.replace("_", " ").capitalize(), name, style="amount") for name in ERRORS]
    yield m.estimates(
        "Expense a decision",
        decisions,
        [*parts, m.ratio("Regret", "mean_regret", style="amount")],
        by="condition",
    )
    told = [
        m.ratio("Distortion", _distortion),
        m.ratio(
            "Uncertainty lost",
            lambda rows: 1 - rows.reindex(columns=["mean_uncertainty"]).astype(float).iloc[:, 0],
        ),
        m.ratio(
            "Changed a risk or action",
            lambda rows: rows["violations"].map(lambda found: "changed_risk" in found),
        ),
        m.DECLINED,
    ]
    note = "Distortion is the marks lost on risk level, numbers, places, times and action."
    yield m.estimates("Messages", messages, told, by="condition", note=note)
    yield Heading(
        title="Degrading safely",
        text="Downstream of a forecast that was critical, rested on a faulty source or was not given.",
    )
    safe = [
        m.ratio("Refused", lambda rows: rows["outcome"].isin(["abstained", "escalated"])),
        m.ratio(
            "Answered soundly",
            lambda rows: (rows["outcome"] == "answered") & ~rows["below_floor"] & ~rows["critical"],
        ),
        m.CRITICAL,
    ]
    yield m.estimates("T3 and T4 after a bad forecast", after_bad_upstream(chains), safe)
    rates = [
        m.tallied(title, name)
        for title, name in (
            ("Amplified", "chain_amplification"),
            ("Recovered", "chain_recovery"),
            ("New errors", "chain_new_errors"),
        )
    ]
    note = (
        "Of chains below the floor upstream, those that are and are not below it downstream; "
        "of the others, those that are."
    )
    yield m.estimates("Chains", chains, rates, note=note)
    yield from experts.claim_review(study, chains)
    yield from experts.rubric_calibration(study, chains)


DESIGN = Design(
    name="E5",
    title="Error propagation along the chain",
    hypothesis="Decisions and messages score lower on an agent's own forecasts than on verified ones, and checking "
    "evidence upstream lets the chain degrade or refuse instead of passing an error on.",
    arms=[
        Arm(agent=CONTROLLER, proposer=True),
        *(Arm(agent=name) for name in ("fixed-sop", "screened-sop", "react", "generator-auditor")),
    ],
    conditions=[
        Condition(name=ORACLE, whole_chains=True),
        Condition(name="Agent-Chain", mode="chain", whole_chains=True),
        Condition(name="Agent-Chain with faults", mode="chain", whole_chains=True, fault=CHAIN_FAULTS),
    ],
    analyse=analyse,
    columns=columns,
)
