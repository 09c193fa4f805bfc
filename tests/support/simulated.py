"""Simulated weather as a `Cube`, for tests that need no database. Never change a payload."""

import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmark.simulator.events import write_folder
from benchmark.simulator.plans import plan_event, plan_stream


def event_plan(hazard="severe_convection", severity="severe", seed=1):
    plan = next(plan for number in range(1, 8) if (plan := plan_event(seed, number)).hazard == hazard)
    return replace(plan, severity=severity)


@cache
def simulated_event(hazard="severe_convection", severity="severe", seed=1):
    """`severity` is severe, near_miss or null."""
    return cube_of(event_plan(hazard, severity, seed))


@cache
def simulated_stream(days, seed=1):
    return cube_of(plan_stream(seed, days))


def cube_of(plan):
    return write_folder(plan, Path(tempfile.mkdtemp(dir=_scratch().name))).open()


@cache
def _scratch():
    return tempfile.TemporaryDirectory(prefix="wrb-test-")
