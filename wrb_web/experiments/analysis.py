"""From an experiment's item rows to its findings, one kind of data at a time."""

from collections.abc import Iterator

import pandas as pd

from benchmark.tasks.models import ProtocolVersion
from wrb_web.experiments.design import Design, Study
from wrb_web.experiments.findings import Findings, NotRun, Panel, Summary
from wrb_web.experiments.items import stored_rows
from wrb_web.experiments.layout import unplayable_arms
from wrb_web.experiments.models import Experiment
from wrb_web.experiments.plan import DATA_TITLES, Condition, Data, Plan


def analyse(experiment: Experiment, design: Design) -> Findings:
    plan, rows = experiment.plan, stored_rows(experiment)
    not_run = [NotRun(what=what, missing=missing) for what, missing in unplayable_arms(plan)]
    panels = []
    for data, title in DATA_TITLES.items():
        if own := [row for row in rows if row["data"] == data and row["counted"]]:
            panels.append(_panel(plan, design, data, pd.DataFrame(own)))
        elif data != "assumed" and not plan.suite:
            not_run.append(NotRun(what=title, missing=no_cubes(plan, data)))
    if plan.suite and not panels:
        not_run += [
            NotRun(what=f"The condition “{one.name}”", missing=lacking(one)) for one in plan.conditions
        ]
    if plan.size.core_only and (unused := set(plan.cubes) - set((experiment.layout or {})["cubes"])):
        listed = ", ".join(sorted(unused)[:12]) + (
            f" and {len(unused) - 12} more" if len(unused) > 12 else ""
        )
        missing = (
            f"a place among this size's families, and tasks of this design in the {plan.size.split} split"
        )
        not_run.append(NotRun(what=f"The cubes {listed}", missing=missing))
    return Findings(panels=panels, not_run=not_run)


def no_cubes(plan: Plan, data: Data) -> str:
    kind = "a simulated cube" if data == "simulated" else "a real cube of known availability"
    return f"{kind} with tasks of {plan.design} in the {plan.size.split} split"


def lacking(condition: Condition) -> str:
    return condition.needs or ("tasks that its fault fits" if condition.fault else "tasks that it can play")


def _unplayed(plan: Plan, items: pd.DataFrame) -> Iterator[NotRun]:
    played = set(items["condition"])
    for name, condition in {condition.name: condition for condition in plan.conditions}.items():
        if name not in played:
            yield NotRun(what=f"The condition “{name}”", missing=lacking(condition))


def _open_model(items: pd.DataFrame) -> Iterator[Summary]:
    for system, count in items.loc[~items["traced"], "system"].value_counts().items():
        yield Summary(
            text=f"{system} gave its own numbers in {count} answers, so it is an Open-Model system."
        )


def _panel(plan: Plan, design: Design, data: Data, items: pd.DataFrame) -> Panel:
    protocol = ProtocolVersion.objects.get(number=plan.protocol).rules
    items = items.assign(rules=[protocol.scoring] * len(items))
    apart = items["arm"].isin([arm.label() for arm in plan.arms if arm.apart])
    return Panel(
        data=data,
        families=items["family"].nunique(),
        decision_times=len(items.drop_duplicates(["cube", "decision_time"])),
        tasks=items["task"].nunique(),
        episodes=items["episode"].nunique(),
        blocks=[
            *design.analyse(Study(plan, data, protocol, items[~apart], items[apart])),
            *_open_model(items[~apart]),
            *_unplayed(plan, items),
        ],
    )
