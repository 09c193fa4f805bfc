"""Autonomous against Frozen on the station cases, and on a simulated stream.

WRB_BENCH_CASES names some of them, and WRB_BENCH_AGENT another agent than fixed-sop. Two slow cases play their test
split only, unless WRB_BENCH_ALL_DATES is set.
"""

import os
import time

from bench.measure import real_data, scratch_installation
from bench.short_term import wrb

DEVELOPED_ON = ("uw_temperature", "innsbruck", "frankfurt_precipitation", "magdeburg_temperature")
UNSEEN = ("uw_precipitation", "nws_city_temperature")
TEST_SPLIT_ONLY = (
    () if os.environ.get("WRB_BENCH_ALL_DATES") else ("frankfurt_precipitation", "nws_city_temperature")
)
SIMULATED_DAYS = 364


def add_case(case: str) -> None:
    if case == "simulated":
        wrb("simulate", "--cube", case, "--station-days", SIMULATED_DAYS)
        return
    folder, assumed = (
        real_data() / "cases" / case,
        ["--assumed"] * (case in ("innsbruck", "nws_city_temperature")),
    )
    wrb("ingest", folder / "forecasts.csv.gz", "--cube", case, "--latency", "7h", *assumed)
    wrb("ingest", folder / "observations.csv.gz", "--cube", case, "--latency", "1h")


def play(case: str, agent: str, memory: str) -> dict:
    split = ["--split", "test"] * (case in TEST_SPLIT_ONLY)
    started = time.process_time()
    run = wrb("run", "--agent", agent, "--cube", case, "--track", "T2", "--all", "--memory", memory, *split)
    print(
        f"{case}, {memory}: {run['episodes']} episodes in {time.process_time() - started:.0f} s of CPU",
        flush=True,
    )
    return run


def report(frozen: dict, autonomous: dict) -> None:
    from agentrun.runs.analysis import comparison_of
    from agentrun.runs.models import Run
    from wrb_web.formatting import number

    runs = (frozen, autonomous)
    first, second = (Run.objects.get(pk=run["run"]) for run in runs)
    parts: dict[str, dict] = {
        "all its tasks": {},
        "all but hazard outlooks": {
            "contract__in": set(frozen["tracks"]["T2"]["contracts"]) - {"hazard-outlook"}
        },
        "the test split": {"task__split": "test"},
    }
    for title, only in parts.items():
        row = comparison_of(first, [second], **only).net_utility.rows[0]
        low, high = row.interval or (float("nan"),) * 2
        print(f"  Gain in net utility on {title}: {row.difference:+.4f} [{low:+.4f}, {high:+.4f}]")
    print("  Families: {}".format(frozen["task_set"]["families"]))
    print("  Score: {:.4f} to {:.4f}".format(*(run["tracks"]["T2"]["score"] for run in runs)))
    for name, row in frozen["tracks"]["T2"]["contracts"].items():
        after = autonomous["tracks"]["T2"]["contracts"][name]["score"]
        print(f"    {name}, {row['tasks']} tasks: {number(row['score'], 4)} to {number(after, 4)}")
    print("  Credits: {:.2f} to {:.2f}".format(*(run["mean_costs"]["cost"] for run in runs)))
    print("  Critical violations: {} to {}".format(*(run["critical_violations"] for run in runs)))
    old, new = (
        {
            (row["variable"], row["lead_minutes"] / 60): row["value"]
            for row in run["tracks"]["T2"]["metrics"]
            if row["name"] == "crps" and "lead_minutes" in row
        }
        for run in runs
    )
    for (variable, hours), value in old.items():
        print(f"  CRPS of {variable} at {hours:g} h: {value:.4f} to {new[variable, hours]:.4f}", flush=True)


def main() -> None:
    agent = os.environ.get("WRB_BENCH_AGENT", "fixed-sop")
    with scratch_installation():
        from agentrun.agents.registry import find_agent

        if "fit" in find_agent(agent).needs:
            wrb("simulate", "--cube", "practice", "--events", 10, "--seed", 7)
            wrb("train", "--cube", "practice")
        for case in os.environ.get("WRB_BENCH_CASES", "").split() or ("simulated", *DEVELOPED_ON, *UNSEEN):
            add_case(case)
            report(play(case, agent, "frozen"), play(case, agent, "autonomous"))
