"""Workflows: versioned graphs of what a forecaster usually does. They are advice, and bind nobody."""

from typing import Literal

from pydantic import Field

from agentrun.episode.interface import Json, ToolError
from agentrun.episode.toolbox import tool
from agentrun.episode.workspace import Workspace
from benchmark.contracts.base import Record
from benchmark.contracts.task import Track


class Step(Record):
    action: Literal["acquire", "check", "answer"]
    kinds: tuple[str, ...] = ()
    """Of the sources to acquire."""
    then: str | None = None
    on_failure: str | None = None
    """Where to go if no usable evidence is left."""


class Workflow(Record):
    name: str
    version: int = 1
    tracks: tuple[Track, ...]
    regime: str = "any"
    steps: dict[str, Step]
    """It starts at the step that no other leads to."""
    failure_modes: tuple[str, ...] = ()
    stop_rules: tuple[str, ...] = (
        "Stop when no further source is worth its price.",
        "Abstain rather than answer from evidence that is proved faulty.",
    )


def _with_fallback(main: tuple[str, ...], fallback: tuple[str, ...]) -> dict[str, Step]:
    return {
        "main": Step(action="acquire", kinds=main, then="check", on_failure="fallback"),
        "check": Step(action="check", then="answer", on_failure="fallback"),
        "fallback": Step(action="acquire", kinds=fallback, then="check-fallback"),
        "check-fallback": Step(action="check", then="answer"),
        "answer": Step(action="answer"),
    }


WORKFLOWS = (
    Workflow(
        name="look-up",
        tracks=("T0",),
        steps={"check": Step(action="check", then="answer"), "answer": Step(action="answer")},
        failure_modes=("wrong unit", "time zone", "accumulation window"),
    ),
    Workflow(
        name="radar-nowcast",
        tracks=("T1",),
        regime="rain or convection",
        steps=_with_fallback(("radar",), ("lightning", "satellite")),
        failure_modes=("late or frozen frames", "beam blockage", "attenuation", "clutter"),
    ),
    Workflow(
        name="model-consensus",
        tracks=("T2",),
        steps=_with_fallback(("ensemble", "model"), ("ai_model",)),
        failure_modes=("stale cycle", "collapsed ensemble", "regime bias", "model upgrade"),
    ),
    Workflow(
        name="from-claims",
        tracks=("T3", "T4"),
        steps={"answer": Step(action="answer")},
        failure_modes=("risk raised without evidence", "action beyond permission"),
    ),
)


class RetrieveWorkflow(Record):
    version: int | None = Field(None, description="The newest if left out.")


@tool("free", per_task=True)
def retrieve_workflow(work: Workspace, args: RetrieveWorkflow) -> Json:
    """Gives the usual workflow for the open task. If you leave it, say why with note_deviation."""
    fitting = [w for w in WORKFLOWS if work.task.track in w.tracks and args.version in (None, w.version)]
    if not fitting:
        raise ToolError(f"{work.task.track} has no workflow of version {args.version}", "not_found")
    return max(fitting, key=lambda workflow: workflow.version).model_dump(mode="json")
