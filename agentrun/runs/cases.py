"""From a stored episode to what it is played in, and what it is scored against."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import cast

from django.conf import settings
from django.utils.module_loading import import_string

from agentrun.episode.workspace import Service
from agentrun.evaluation import staging
from agentrun.evaluation.staging import Manifest, PlayRules
from agentrun.evaluation.staging import Staged as Staged
from agentrun.runs.models import StoredEpisode
from benchmark.contracts.protocol import BudgetName
from benchmark.contracts.task import Mode
from benchmark.tasks.models import StoredTask
from benchmark.truth import open_cube


def stage(row: StoredEpisode, stored: Sequence[StoredTask] | None = None) -> Staged:
    stored = stored or row.stored_tasks()
    cube, protocol = open_cube(row.cube, stored[0].cube_version), stored[0].protocol.rules
    run = row.run
    return staging.stage(
        cube,
        [task.task for task in stored],
        protocol,
        PlayRules(
            budget=cast(BudgetName, run.budget),
            mode=cast(Mode, run.mode),
            fault=row.fault,
            severity=run.severity,
        ),
        seed=row.seed,
        services=partial(_services, row),
        truth=open_cube(row.cube, row.truth_version).truth() if row.truth_version else None,
    )


def _services(row: StoredEpisode, manifest: Manifest) -> Mapping[str, Service]:
    """Each `offer(row, manifest)` that the settings list gives services, such as memory or an expert."""
    offers = map(import_string, settings.WRB_EPISODE_SERVICES)
    return {name: service for offer in offers for name, service in offer(row, manifest).items()}
