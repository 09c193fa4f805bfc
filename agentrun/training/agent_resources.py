"""Hands agents their fit."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from agentrun.agents.registry import AgentSpec
from agentrun.llm import configured
from agentrun.runs.cases import Staged
from agentrun.runs.models import Run, StoredEpisode
from agentrun.training.services import load_fit, newest_training
from benchmark.contracts.errors import Refusal


def prepare(run: Run, spec: AgentSpec) -> dict[str, Any]:
    if "fit" not in spec.needs or "controller" in run.details:
        return {}
    if not (training := newest_training()):
        raise Refusal(f"{spec.name} needs a fitted controller; run `wrb train` first")
    controller = {"version": training.version, "sha256": training.sha256}
    if "proposer" in spec.needs:
        controller["proposer"] = "model" if configured(run.model) else "rules"
    return {"controller": controller}


@contextmanager
def provide(row: StoredEpisode, staged: Staged, spec: AgentSpec) -> Iterator[dict[str, Any]]:
    yield {"fit": load_fit(row.run.details["controller"]["sha256"])} if "fit" in spec.needs else {}
