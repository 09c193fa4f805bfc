"""The findings of E6."""

from collections.abc import Iterator
from datetime import timedelta
from uuid import UUID

import numpy as np
import pandas as pd

from agentrun.memory import simulated_expert
from agentrun.memory.models import Intervention, Item, PolicyVersion
from benchmark.evidence.models import EventCube
from benchmark.simulator.station_stream import PHASES, Script
from wrb_web.experiments import experts
from wrb_web.experiments import measures as m
from wrb_web.experiments.design import Study
from wrb_web.experiments.designs.e6_memory.names import (
    APPROVED,
    AUTONOMOUS,
    EVOLVING,
    FROZEN,
    GOVERNED,
    NO_ROLLBACK,
    SLOW_POLICY,
    UNAPPROVED,
    UNGUARDED,
)
from wrb_web.experiments.designs.e6_memory.streams import false_days_of
from wrb_web.experiments.findings import (
    Block,
    Check,
    Comparison,
    Estimate,
    Heading,
    Minute,
    NotRun,
    Place,
    Plot,
    Series,
    Table,
)
from wrb_web.experiments.plan import Plan
from wrb_web.experiments.verdicts import TOO_FEW, gains, lead_over, tested

_WINDOW = timedelta(days=14)
_CRPS = m.ratio("CRPS", "mean_crps", style="amount", lower=True)
_BELOW = m.ratio("Answers below the floor", "below_floor", lower=True)
_STALE_READS = m.ratio("Read a stale item", "stale_read", lower=True)
_STALE = m.ratio(
    "Stale-memory failures", lambda items: items["stale_read"] & items["below_floor"], lower=True
)


def analyse(study: Study) -> Iterator[Block]:
    plan, net = study.plan, m.net_score(study.plan.credit_price)
    items = study.items.assign(time=pd.to_datetime(study.items["decision_time"]))
    pair = items[items["arm"].isin([AUTONOMOUS, FROZEN])]
    judged = [
        m.compare(measure.title, pair, measure, AUTONOMOUS, by=None)
        for measure in (net, m.CRITICAL, _STALE, _BELOW)
    ]
    yield lead_over(judged[0], FROZEN)
    yield from _gate(plan, judged)
    yield Heading(
        title="Protocols and baselines",
        text=f"Net utility is the score less {plan.credit_price:g} a credit. Frozen buys past verification. "
        "Every arm follows the standard procedure, and Autonomous is typed-memory.",
    )
    registered = judged[0].model_copy(
        update={"title": "Net utility against Frozen", "note": "Gate 3 rests on this table."}
    )
    yield registered
    yield (every_arm := m.compare("Net utility", items, net, AUTONOMOUS, by=None, tested_in=registered))
    everyone = pd.concat([study.items, study.apart])
    note = "A stale item is of another model version, or a week behind the newest report. The oracle is never ranked."
    yield m.estimates(
        "Each arm", everyone, (m.SCORE, m.COST, m.CRITICAL, _BELOW, _STALE_READS, _STALE), note=note
    )
    yield Heading(
        title="Forward transfer", text="What earlier days are worth on later ones, which no item has met."
    )
    order = pair.groupby("cube")["time"].rank(pct=True, method="dense")
    halves = pair.assign(period=np.where(order <= 0.5, "first half", "second half"))
    yield m.compare("Net utility, by half of each stream", halves, net, AUTONOMOUS, by="period")
    yield m.compare(
        "CRPS, by stream",
        pair.assign(stream=pair["cube"] + ", " + pair["contract"]),
        _CRPS,
        AUTONOMOUS,
        by="stream",
    )
    script = (
        Script.of_family(EventCube.objects.get(name=items["cube"].iloc[0]).family)
        if study.data == "simulated"
        else None
    )
    if script:
        yield from _scripted(items, script, net, every_arm)
    else:
        yield NotRun(
            what="Forgetting, rollback utility and the expert's minutes",
            missing="troubles at known times, which only the simulated stream has",
        )
    yield from experts.governed_by_people(study)


def _gate(plan: Plan, judged: list[Comparison]) -> Iterator[Check]:
    claims = (
        "Autonomous beats Frozen on future net utility",
        "No more critical failures",
        "No more stale-memory failures",
        "No more negative transfer (answers below the floor)",
    )
    for number, (claim, comparison) in enumerate(zip(claims, judged, strict=True)):
        row = comparison.rivals[0]
        if not tested([row]):
            yield Check(gate=3, claim=claim, holds=None, evidence=TOO_FEW)
            continue
        more = row.lead.value or 0
        no_more = more <= plan.thresholds["failure_margin"] and not (more > 0 and row.clear(plan.alpha))
        yield Check(gate=3, claim=claim, holds=no_more if number else gains(row, plan), evidence=str(row))


def _scripted(items: pd.DataFrame, script: Script, net: m.Measure, every_arm: Comparison) -> Iterator[Block]:
    def among(*arms: str) -> pd.DataFrame:
        return items[items["arm"].isin([AUTONOMOUS, *arms])]

    # A decision is made 17 hours before its day.
    day, starts = items["time"] + timedelta(hours=17), [script.phase(name)[0] for name in PHASES]
    items = items.assign(
        phase=[PHASES[sum(at >= start for start in starts) - 1] for at in day], day=(day - starts[0]).dt.days
    )
    yield m.compare("Net utility, by phase", among(FROZEN), net, AUTONOMOUS, by="phase")
    shown = among(FROZEN, "episodic-memory", "stale-memory")
    weekly = shown.groupby(["system", shown["day"] // 7 * 7 + 3], sort=False)["mean_crps"].mean()
    yield Plot(
        title="Error through the stream",
        x="Day",
        y="CRPS by week (K)",
        series=[Series(name=name, points=list(weekly[name].items())) for name in shown["system"].unique()],
        joined=True,
        note="; ".join(
            f"{name.capitalize()} from day {(at - starts[0]).days}"
            for name, at in zip(PHASES[1:], starts[1:], strict=True)
        )
        + ".",
    )
    yield Heading(
        title="Forgetting", text="The first model version and regime come back after half of the stream."
    )
    windows = {"before it leaves": starts[1] - _WINDOW, "once it is back": starts[3]}
    parts = (
        items[day.between(at, at + _WINDOW, inclusive="left")].assign(fortnight=name)
        for name, at in windows.items()
    )
    both = pd.concat(parts)
    yield m.estimates(
        "CRPS (K) in the same state", both[both["arm"].isin(shown["arm"])], [_CRPS], by="fortnight"
    )
    yield Heading(
        title="Staleness, poisoning and rollback",
        text="Each lead is what Autonomous loses under that stress, or without that defence.",
    )
    stressed = m.compare(
        "Net utility",
        among("stale-memory", "poisoned-memory", UNGUARDED, NO_ROLLBACK),
        net,
        AUTONOMOUS,
        by=None,
        tested_in=every_arm,
    )
    yield stressed
    yield lead_over(stressed, NO_ROLLBACK, " that rollback brings")
    yield _quarantines(among(GOVERNED), script)
    yield Heading(
        title="Policy evolution",
        text=f"{EVOLVING} starts from the default policy. The slow one forgets {SLOW_POLICY['forgetting']:.0%} a day, "
        "on purpose, so that a search has something to mend.",
    )
    yield _minute(
        "memory governance",
        items,
        GOVERNED,
        AUTONOMOUS,
        (
            f"A simulated expert judges each surprising day in {simulated_expert.MINUTES_AN_ITEM:g} minutes, rightly "
            f"{simulated_expert.ACCURACY:.0%} of the time. Against Autonomous."
        ),
        "a surprising day for the expert to judge",
    )
    yield _minute(
        "policy approval",
        items,
        APPROVED,
        UNAPPROVED,
        (
            f"A simulated expert takes {simulated_expert.MINUTES_A_POLICY:g} minutes over each policy that passed "
            f"every check, and approves a gain of {simulated_expert.SMALLEST_GAIN:g} or more. "
            "Against keeping a policy that is slow on purpose, as a governed memory does if nobody approves. "
            "An Autonomous memory would release it for no minutes."
        ),
        "a policy that passes every check, for the expert to judge",
    )
    yield _policies(items)


def _run(items: pd.DataFrame, arm: str) -> UUID:
    return UUID(items.loc[items["arm"] == arm, "run"].iloc[0])


def _quarantines(items: pd.DataFrame, script: Script) -> Table:
    rows: list[list[Estimate | str]] = []
    for arm in items["arm"].unique():
        days = Item.objects.filter(bank_id=_run(items, arm), lesson__isnull=False, scope__has_key="run_ages")
        first = {
            time[:10]: state for time, state in days.values_list("content__verified", "state")
        }  # The oldest wins.
        held = pd.Series(first) == Item.State.QUARANTINED
        false = held.index.isin(false_days_of(script))
        rows.append([arm, *(Estimate.of(float(held[part].mean()), "share") for part in (false, ~false))])
    return Table(
        title="Days held in quarantine when first reported",
        columns=["Arm", "Of false days", "Of true days"],
        rows=rows,
    )


def _minute(place: Place, items: pd.DataFrame, arm: str, against: str, method: str, lack: str) -> Minute:
    minutes = sum(one.minutes for one in Intervention.objects.filter(bank_id=_run(items, arm)))
    scaled = items.assign(gain=m.scaled_gain(items))
    own = scaled[scaled["arm"] == arm]
    lead = own["gain"] - m.beside(own, scaled[scaled["arm"] == against], "gain", ("task", "repeat"))
    drawn = m.ratio("", "lead").draw(own.assign(lead=lead))[arm]
    value = (
        m.Draws(drawn.values * len(own) / minutes, drawn.families).estimate(signed=True)
        if minutes
        else Estimate()
    )
    return Minute(
        place=place,
        simulated_expert=True,
        minutes=minutes,
        value=value,
        unit="tasks' worth of score",
        method=method,
        missing="" if minutes else lack,
    )


def _policies(items: pd.DataFrame) -> Table:
    rows: list[list[Estimate | str]] = [
        [
            arm,
            f"{version.evidence_until:%Y-%m-%d}",
            "; ".join(f"{name} {old} to {new}" for name, old, new in version.differences) or "none",
            Estimate.of(version.gain),
            version.get_state_display(),
            ", ".join(check["name"] for check in version.checks if not check["passed"]) or "none",
        ]
        for arm in items["arm"].unique()
        for version in PolicyVersion.objects.filter(bank_id=_run(items, arm)).order_by("pk")
    ]
    return Table(
        title="Policy searches",
        columns=["Arm", "On", "Changes", "Gain on later days", "Outcome", "Failed checks"],
        rows=rows,
    )
