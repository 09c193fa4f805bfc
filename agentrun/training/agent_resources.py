"""Hands agents their fit."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from agentrun.agents.registry import SHIPPED_FIT, AgentSpec
from agentrun.llm import configured
from agentrun.runs.cases import Staged
from agentrun.runs.models import Run, StoredEpisode
from agentrun.training.services import load_fit, newest_training
from benchmark.contracts.errors import Refusal


def _is_fitted(spec: AgentSpec) -> bool:
    return not {"fit", SHIPPED_FIT}.isdisjoint(spec.needs)


def prepare(run: Run, spec: AgentSpec) -> dict[str, Any]:
    if not _is_fitted(spec) or "controller" in run.details:
        return {}
    controller: dict[str, Any]
    if SHIPPED_FIT in spec.needs:
        from agentrun.controller.bayes.fit import shipped_sha256

        controller = {"version": "as shipped", "sha256": shipped_sha256()}
    elif training := newest_training():
        controller = {"version": training.version, "sha256": training.sha256}
    else:
        raise Refusal(f"{spec.name} needs a fitted controller under protocol 1; run `wrb train` first")
    if "proposer" in spec.needs:
        controller["proposer"] = "model" if configured(run.model) else "rules"
    return {"controller": controller}


@contextmanager
def provide(row: StoredEpisode, staged: Staged, spec: AgentSpec) -> Iterator[dict[str, Any]]:
    yield {"fit": load_fit(row.run.details["controller"]["sha256"])} if _is_fitted(spec) else {}
