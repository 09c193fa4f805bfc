"""What a run hands its agent.

Fits and memories come from apps above this one. Each module in `settings.WRB_AGENT_RESOURCES` has `prepare(run, spec)`,
which returns details to pin, and `provide(row, staged, spec)`, a context manager that gives resources by name.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import Any

from django.conf import settings
from django.db import transaction

from agentrun.agents.registry import AgentSpec
from agentrun.episode.toolbox import described_tools
from agentrun.evaluation.participants import oracle_resources
from agentrun.llm import configured, connect
from agentrun.runs.cases import Staged
from agentrun.runs.models import Run, StoredEpisode
from agentrun.runs.spending import metered_model
from benchmark.contracts.errors import Refusal

ORACLES = frozenset({"faulty_sources", "best_subset", "clean_memory"})
"""An agent that needs one of these is told the truth."""


def prepare(run: Run, spec: AgentSpec) -> None:
    """Pins what the agent needs in the run's details, once. Refuses if something is missing."""
    with transaction.atomic():
        run.details = Run.objects.select_for_update(no_key=True).get(pk=run.pk).details
        pinned: dict[str, Any] = {}
        for module in map(import_module, settings.WRB_AGENT_RESOURCES):
            pinned |= module.prepare(run, spec)
        uses_model = "model" in spec.needs or pinned.get("controller", {}).get("proposer") == "model"
        if uses_model and "language_model" not in run.details:
            chosen = connect(run.model).settings
            if not (chosen.url or chosen.replay or configured() or run.owner.is_admin):
                # Otherwise any researcher could spend a provider's key that the server merely inherited.
                raise Refusal("this server offers no language model; its admin sets WRB_LLM_MODEL")
            pinned["language_model"] = chosen.public()
        run.details = pinned | run.details
        if ORACLES.intersection(spec.needs):
            run.unranked = run.unranked or "An oracle: it is told the truth, as an upper bound"
        run.save(update_fields=["details", "unranked"])


@contextmanager
def equip(row: StoredEpisode, staged: Staged, spec: AgentSpec) -> Iterator[dict[str, Any]]:
    """The resources of the agent for one episode, by name."""
    resources = oracle_resources(spec, staged)
    with ExitStack() as stack:
        for module in map(import_module, settings.WRB_AGENT_RESOURCES):
            resources |= stack.enter_context(module.provide(row, staged, spec))
        if "language_model" in row.run.details:
            resources["model"] = stack.enter_context(metered_model(row.run))
            resources["tools"] = described_tools(staged.case.protocol.format)
        yield resources
