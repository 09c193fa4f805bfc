"""What a run hands its agent. An app's agent_resources.py has `prepare(run, spec)` and `provide(row, staged, spec)`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from types import ModuleType
from typing import Any

from django.db import transaction

from agentrun.agents.registry import AgentSpec
from agentrun.runs.cases import Staged
from agentrun.runs.models import Run, StoredEpisode
from wrb_web.discovery import app_modules


@cache
def _modules() -> list[ModuleType]:
    return list(app_modules("agent_resources"))


def prepare(run: Run, spec: AgentSpec) -> None:
    """Pins what the agent needs in the run's details, once. Refuses if something is missing."""
    with transaction.atomic():
        run.details = Run.objects.select_for_update(no_key=True).get(pk=run.pk).details
        for module in _modules():
            run.details = module.prepare(run, spec) | run.details
        Run.objects.filter(pk=run.pk).update(details=run.details)


@contextmanager
def equip(row: StoredEpisode, staged: Staged, spec: AgentSpec) -> Iterator[dict[str, Any]]:
    with ExitStack() as stack:
        provided = [stack.enter_context(module.provide(row, staged, spec)) for module in _modules()]
        yield {name: resource for resources in provided for name, resource in resources.items()}
