"""E2 on a suite, with the best script among the rivals of gate 1."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmark.ranking.diagnostics import pool_diagnostics
from benchmark.suites.reference import INFORMED
from wrb_web.experiments import measures as m
from wrb_web.experiments import states
from wrb_web.experiments.design import CONTROLLER, Study
from wrb_web.experiments.designs import e2_acquisition as e2
from wrb_web.experiments.findings import Block, Estimate, Heading, Summary, Table
from wrb_web.experiments.plan import BEST_SCRIPT, Arm, Condition
from wrb_web.experiments.suite_tasks import on_suite
from wrb_web.experiments.verdicts import lead_over

FORECASTS, DECISIONS, SAMPLE = "forecasts", "decisions", "sample of forecasts"
ABLATIONS = (
    "health-without-acquisition",
    "ablation-greedy",
    "ablation-point-estimate",
    "ablation-no-workflow",
)
_POOLED = {states.DECIDED: "injected fault", states.UNDECIDED: "injected fault"}


def analyse(study: Study) -> Iterator[Block]:
    items = study.items
    forecasts = states.by_state(items[items["condition"] == FORECASTS])
    yield from e2.analyse(replace(study, items=forecasts))
    yield from _against_the_script(study, forecasts)
    yield _health(forecasts[forecasts["arm"] == CONTROLLER])
    yield Heading(title="Ablations", text="Each lacks one part of the controller. They play the sample.")
    for measure in (m.SCORE, m.net_score(study.plan.credit_price)):
        yield m.compare(measure.title, items[items["condition"] == SAMPLE], measure, CONTROLLER, by=None)


def room_closed(items: pd.DataFrame) -> Estimate:
    """The controller's lead over the best script, as a share of the informed agent's."""
    if not (drawn := m.SCORE.draw(items)):
        return Estimate()
    lead, room = (drawn[name].values - drawn[BEST_SCRIPT].values for name in (CONTROLLER, INFORMED))
    # Where a resample has no room, a share of it means nothing.
    families = drawn[CONTROLLER].families if np.nanquantile(room, 0.025) > 0 else 1
    return m.Draws(lead / np.where(room > 0, room, np.nan), families).estimate("share")


def _against_the_script(study: Study, forecasts: pd.DataFrame) -> Iterator[Block]:
    [script] = [arm for arm in study.plan.arms if arm.name == BEST_SCRIPT]
    named = ", ".join(f"{script.by_track[track]} on {track}" for track in ("T1", "T2", "T3"))
    yield Heading(
        title="Between the best script and the informed agent",
        text=f"The suite's table names the best script of this split: {named}. {INFORMED} is told the faults.",
    )
    lines = pd.concat([study.items, study.apart]).query("condition != @SAMPLE")
    lines = lines[lines["system"].isin([CONTROLLER, BEST_SCRIPT, INFORMED])]
    pair = forecasts[forecasts["system"].isin([CONTROLLER, BEST_SCRIPT])]
    yield (
        faults := m.compare("Score on T1 and T2", pair.replace({"condition": _POOLED}), m.SCORE, CONTROLLER)
    )
    yield lead_over(faults, BEST_SCRIPT)
    yield m.compare("Score by track", lines[lines["system"] != INFORMED], m.SCORE, CONTROLLER, by="track")
    parts = {"T1 and T2": lines[lines["condition"] == FORECASTS], **dict(m.groups(lines, "track"))}
    lines = pd.concat([own.assign(tracks=name) for name, own in parts.items()], ignore_index=True)
    yield m.estimates("The three lines", lines, [m.SCORE, m.COST, m.CRITICAL, m.DECLINED], by="tracks")
    shares = {name: room_closed(own) for name, own in parts.items()}
    yield Table(
        title="Share of the room that the controller closes",
        columns=["Tracks", "Share"],
        rows=[[name, share] for name, share in shares.items()],
        note="It has no interval where the room's own interval includes zero, and no value where there is no room.",
    )
    if shares["T1 and T2"].value is not None:
        yield Summary(text=f"On T1 and T2, {CONTROLLER} closes {shares['T1 and T2']} of the room.")


def _health(own: pd.DataFrame) -> Table:
    rows: list[list[Estimate | str]] = []
    sound = (states.CLEAN, states.LOOK_ALIKE)
    for state, beside in ((states.UNDECIDED, sound), (states.DECIDED, sound), (states.NATURAL, ())):
        for track, part in (*m.groups(own, "track"), ("T1 and T2", own)):
            for system, rest in m.groups(part[part["state"].isin([state, *beside])], "system"):
                if (rest["state"] == state).any():
                    rows.append(
                        [
                            state,
                            track,
                            system,
                            Estimate.of(pool_diagnostics(rest["tally"])["health"]["auroc"]),
                        ]
                    )
    return Table(
        title="Telling faulty sources from sound ones",
        columns=["Faults", "Tracks", "Arm", "AUROC"],
        rows=rows,
        note="Over the sources that it fetched or reported on. Injected faults are pooled with the sound tasks.",
    )


DESIGN = on_suite(
    e2.DESIGN,
    arms=[
        Arm(agent=CONTROLLER, proposer=True),
        Arm(agent="fixed-sop", name=BEST_SCRIPT, only=(FORECASTS, DECISIONS)),
        *(Arm(agent=name, only=(FORECASTS,)) for name in (*e2.RIVALS, "prompt-selection")),
        *(Arm(agent=name, only=(SAMPLE,)) for name in ABLATIONS),
        Arm(agent=INFORMED, only=(FORECASTS, DECISIONS), apart="told the faults"),
    ],
    conditions=[
        Condition(name=FORECASTS),
        Condition(name=DECISIONS, tracks=("T3",)),
        Condition(name=SAMPLE, portion="sample"),
    ],
    analyse=analyse,
)
