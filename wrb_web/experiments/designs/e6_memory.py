"""E6: continual memory, and gate 3."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd

from agentrun.ledger.chain import Ledger
from agentrun.memory import simulated_expert
from agentrun.memory.models import Intervention, Item, PolicyVersion
from agentrun.runs.models import Result, Run
from benchmark.evidence.models import EventCube
from benchmark.simulator.station_stream import PHASES, Script
from benchmark.tasks.models import StoredTask
from wrb_web.experiments import experts
from wrb_web.experiments import measures as m
from wrb_web.experiments.design import Design, Study, play_run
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
from wrb_web.experiments.materials import Materials
from wrb_web.experiments.plan import Arm, Condition, Data, Plan
from wrb_web.experiments.verdicts import TOO_FEW, gains, lead_over, tested

AUTONOMOUS, FROZEN = "Autonomous", "Frozen"
GOVERNED, EVOLVING = "Governed, simulated expert", "evolving-memory"
APPROVED, UNAPPROVED = "Slow policy, simulated approval", "Slow policy, kept"
SLOW_POLICY = {"forgetting": 0.02, "stale_days": 200}
"""At the small size no search improves on the default policy, which would leave an expert nothing to approve."""
UNGUARDED, NO_ROLLBACK = "Poisoned, no quarantine", "No rollback"
STREAM, SCRIPTED = "stream", "scripted troubles"
SIMULATED_DAYS = {"dev": 140, "test": 728}
REAL_DAYS, REAL_STREAMS = 56, 4
"""At the small size."""
_SEEDS = {"dev": 9044, "test": 9055}
_STALE_AFTER, _WINDOW = timedelta(days=7), timedelta(days=14)
_CRPS = m.ratio("CRPS", "mean_crps", style="amount", lower=True)
_BELOW = m.ratio("Answers below the floor", "below_floor", lower=True)
_STALE_READS = m.ratio("Read a stale item", "stale_read", lower=True)
_STALE = m.ratio(
    "Stale-memory failures", lambda items: items["stale_read"] & items["below_floor"], lower=True
)


def tasks(materials: Materials, condition: Condition, data: Data) -> list[StoredTask]:
    """Consecutive days of the size's split, since a memory learns only from the days that it plays."""
    from benchmark.tasks.building import Selection, decisions_of, tasks_at
    from benchmark.tasks.models import Family

    if data == "simulated":
        cubes = [_scripted_cube(materials)]
    else:
        streams = (
            set(Family.objects.values_list("stream", flat=True).distinct())
            if condition.name == STREAM
            else ()
        )
        cubes = [
            cube for cube in materials.held(data) if cube.family in streams and not hasattr(cube, "season")
        ]
    found, brief = [], data != "simulated" and materials.size.core_only
    for cube in cubes:
        materials.job.progress(0, 0, f"Building the tasks of {cube.name}")
        selection = Selection(
            cubes=(cube.name,), tracks=("T2",), splits=(materials.size.split,), every_time=True
        )
        decisions = decisions_of(cube, selection, materials.protocol)[: REAL_DAYS if brief else None]
        posed = (task for group in tasks_at(decisions, materials.protocol) for task in group)
        if own := [task for task in posed if task.contract.startswith("station-")]:
            found.append(own)
        if brief and len(found) == REAL_STREAMS:
            break
    return [task for own in found for task in own]


def _scripted_cube(materials: Materials) -> EventCube:
    from benchmark.evidence.simulation import simulate_stations
    from benchmark.tasks.families import Families, forget_families, is_used

    split = materials.size.split
    script = Script(SIMULATED_DAYS[split], _SEEDS[split])
    cube = simulate_stations(f"experiment-{split}-stations-{script.days}", script)
    if not is_used(cube.family):
        forget_families(cube.family)
        rules = materials.protocol.rules.model_copy(
            update={"split_shares": (0, 1, 0) if split == "dev" else (0, 0, 1)}
        )
        Families(cube, [script.time(-1), script.time(script.days - 1)], rules)
    cube.refresh_from_db()
    return cube


def play(run: Run, progress: Callable[[int, int], None]) -> None:
    """Tells the simulated expert which reports are false, and lets the memory hear of the last days."""
    from agentrun.memory.curator import curate

    if expert := run.details.get("memory", {}).get("simulated_expert"):
        script = Script.of_family(run.episodes.get(position=0).cube.family)
        expert["false_days"] = _false_days(script) if script else []
        run.save(update_fields=["details"])
    play_run(run, progress)
    if run.memory != "frozen":
        curate(run)


def _false_days(script: Script) -> list[str]:
    return [f"{script.time(day):%Y-%m-%d}" for day in script.false_days]


def columns(result: Result, ledger: Ledger) -> dict[str, Any]:
    """A stale item is of another model version, or a week behind the newest report."""
    replies = (entry["reply"] for entry in ledger.of_type("reply"))
    read = {
        n
        for reply in replies
        for one in reply.get("items", ())
        if "moments" in one
        for n in (one["item"], *one["also"])
    }
    listings = (entry.body.get("value", {}).get("sources") for entry in ledger.of_type("result"))
    listing = next(
        (found for found in listings if isinstance(found, list) and found and isinstance(found[0], dict)),
        None,
    )
    if not read or not listing:
        return {"items_read": sorted(read), "stale_read": False}
    params = result.task.task.params
    newest = {s["source"]: v for s in listing for v in s["variables"] if v["variable"] == params["variable"]}
    items = Item.objects.filter(bank_id=result.run_id, number__in=read).values_list(
        "scope", "model_version", "content__verified"
    )
    outdated = any(
        version != ",".join(newest[source]["model_version"] for source in scope["sources"])
        for scope, version, _ in items
    )
    verified = max(datetime.fromisoformat(time) for *_, time in items)
    behind = datetime.fromisoformat(newest[params["observed_by"]]["valid_time"]) - verified
    return {"items_read": sorted(read), "stale_read": outdated or behind > _STALE_AFTER}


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
    yield m.compare("Net utility", items, net, AUTONOMOUS, by=None)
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
        yield from _scripted(items, script, net)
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


def _scripted(items: pd.DataFrame, script: Script, net: m.Measure) -> Iterator[Block]:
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
        false = held.index.isin(_false_days(script))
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


def _arm(agent: str, name: str = "", *, scripted: bool = True, apart: str = "", **options: Any) -> Arm:
    return Arm(
        agent=agent,
        name=name,
        memory="frozen"
        if name.startswith(FROZEN)
        else "governed"
        if "simulated_expert" in options
        else "autonomous",
        details={"memory": {"policy": {}, **options}} if options else {},
        only=(SCRIPTED if scripted else STREAM,),
        apart=apart,
    )


DESIGN = Design(
    name="E6",
    title="Continual memory",
    hypothesis="In time order, an Autonomous memory earns more future net utility than Frozen, with no more critical, "
    "stale-memory or negative-transfer failures.",
    arms=[
        _arm("typed-memory", AUTONOMOUS, scripted=False),
        _arm("no-memory", FROZEN, scripted=False),
        *(_arm(agent, scripted=False) for agent in ("episodic-memory", "poisoned-memory", "stale-memory")),
        *(_arm("react", f"{protocol} react", scripted=False) for protocol in (AUTONOMOUS, FROZEN)),
        *(_arm(agent) for agent in ("failure-memory", EVOLVING)),
        _arm("typed-memory", GOVERNED, simulated_expert={"places": ["items"]}),
        _arm(EVOLVING, APPROVED, evolves=True, policy=SLOW_POLICY, simulated_expert={"places": ["policies"]}),
        _arm("typed-memory", UNAPPROVED, policy=SLOW_POLICY),
        _arm("poisoned-memory", UNGUARDED, feedback="poisoned", policy={"conflict_sigmas": 1000}),
        _arm("typed-memory", NO_ROLLBACK, policy={"roll_back_on_revision": False}),
        _arm("oracle-clean-memory", apart="an oracle"),
    ],
    conditions=[
        Condition(name=STREAM, tracks=("T2",), needs="a continuous cube of station forecasts"),
        Condition(
            name=SCRIPTED,
            tracks=("T2",),
            needs="troubles at known times, which only the simulated stream has",
        ),
    ],
    analyse=analyse,
    effect_size=0.002,  # Half the price of the reports, which is what a memory can save at an equal score.
    thresholds={"failure_margin": 0.01},
    tasks=tasks,
    play=play,
    columns=columns,
)
