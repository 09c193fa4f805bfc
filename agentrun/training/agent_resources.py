"""Hands agents their fit, their language model, or an oracle's knowledge."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.db import transaction

from agentrun.agents.registry import AgentSpec
from agentrun.episode.interface import PlatformFault
from agentrun.episode.toolbox import all_tools
from agentrun.ledger.tally import harmed_sources
from agentrun.llm import LanguageModel, ModelUnavailable, NoModel, Settings, configured, connect
from agentrun.runs.cases import Staged
from agentrun.runs.models import Run, StoredEpisode
from agentrun.training.replay import best_subset
from agentrun.training.services import load_fit, newest_training
from benchmark.contracts.errors import Refusal

ORACLES = frozenset({"faulty_sources", "best_subset", "clean_memory"})
_COUNTS = ("input_tokens", "output_tokens", "dollars")


def prepare(run: Run, spec: AgentSpec) -> dict[str, Any]:
    details: dict[str, Any] = {}
    if "fit" in spec.needs and "controller" not in run.details:
        if not (training := newest_training()):
            raise Refusal(f"{spec.name} needs a fitted controller; run `wrb train` first")
        details["controller"] = {"version": training.version, "sha256": training.sha256}
        if "proposer" in spec.needs:
            details["controller"]["proposer"] = "model" if configured(run.model) else "rules"
    uses_model = "model" in spec.needs or details.get("controller", {}).get("proposer") == "model"
    if uses_model and "language_model" not in run.details:
        details["language_model"] = connect(run.model).settings.public()
    if ORACLES.intersection(spec.needs):
        details["unranked"] = "An oracle: it is told the truth, as an upper bound"
    return details


@contextmanager
def provide(row: StoredEpisode, staged: Staged, spec: AgentSpec) -> Iterator[dict[str, Any]]:
    details, resources = row.run.details, dict[str, Any](protocol=staged.case.protocol)
    if "fit" in spec.needs:
        resources["fit"] = load_fit(details["controller"]["sha256"])
    if "faulty_sources" in spec.needs:
        resources["faulty_sources"] = frozenset(harmed_sources(staged.manifest))
    if "best_subset" in spec.needs:
        resources["best_subset"] = partial(best_subset, staged.case, staged.setting)
    if "language_model" not in details:
        yield resources
        return
    # The caps hold for the whole run, so each episode starts from what the run has spent.
    spent = Run.objects.get(pk=row.run_id).details["language_model"]
    model = _as_pinned(spent, row.run)
    for name in _COUNTS:
        setattr(model.usage, name, spent.get(name, 0))
    try:
        yield {**resources, "model": model, "tools": [tool.describe() for tool in all_tools().values()]}
    except PlatformFault as fault:
        # The client has already tried again, and playing the episode anew would pay for it twice.
        if isinstance(fault.__cause__, ModelUnavailable):
            raise ModelUnavailable(f"{fault}. {_resuming(row.run)}") from None
        raise
    finally:
        _account(row.run, model, spent)


def _resuming(run: Run) -> str:
    return f"The run is stopped, and `wrb resume {run.pk}` goes on"


def _as_pinned(pinned: dict[str, Any], run: Run) -> LanguageModel:
    """What shapes a reply is the run's own. The address, key, prices and caps are this process's."""
    try:
        settings = Settings.from_environment(pinned["model"])
    except NoModel:
        raise NoModel(
            "the process that plays this run has no WRB_LLM_URL; set the WRB_LLM_ variables for `wrb up` too. "
            f"{_resuming(run)}"
        ) from None
    kept = {name: pinned[name] for name in settings.public() if name in pinned}
    return LanguageModel(settings.model_copy(update=kept))


def _account(run: Run, model: LanguageModel, before: dict[str, Any]) -> None:
    with transaction.atomic():
        details = Run.objects.select_for_update(no_key=True).get(pk=run.pk).details
        kept = details["language_model"]
        for name in _COUNTS:
            kept[name] = kept.get(name, 0) + getattr(model.usage, name) - before.get(name, 0)
        for name in ("snapshots", "prompts"):
            kept[name] = sorted({*kept.get(name, ()), *getattr(model.usage, name)})
        Run.objects.filter(pk=run.pk).update(details=details)
