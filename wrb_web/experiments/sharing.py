"""Experiments on a suite play each agent, task set and condition once, and share the run."""

from functools import cache
from pathlib import Path
from typing import Any

from django.db.models import Q

import agentrun
import benchmark
from agentrun.runs.models import Run
from agentrun.runs.services import RunSettings
from benchmark.contracts.base import canonical_json, digest, file_sha256
from benchmark.tasks.models import TaskSet
from wrb_web.experiments.models import Experiment

KEY = "shared_as"
"""In a run's details."""


@cache
def _code() -> str:
    """Of all that plays and scores, with the fits that ship. An agent that has changed plays again."""
    folders = (Path(package.__path__[0]) for package in (agentrun, benchmark))
    files = (path for folder in folders for path in sorted(folder.rglob("*")) if path.is_file())
    return digest(*(file_sha256(path) for path in files if "__pycache__" not in path.parts))


def key_of(settings: RunSettings, details: dict[str, Any]) -> str:
    return digest(_code(), settings.model_dump_json(), canonical_json(details))


def find_run(experiment: Experiment, task_set: TaskSet, key: str) -> Run | None:
    """Of another experiment's runs only a finished one, which cancelling that experiment cannot stop."""
    usable = Q(state=Run.State.FINISHED) | Q(experiment=str(experiment.pk))
    return Run.objects.filter(usable, task_set=task_set, **{f"details__{KEY}": key}).first()
