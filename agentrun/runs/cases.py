"""From a stored episode to what it is played in, and what it is scored against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from django.conf import settings
from django.utils.module_loading import import_string

from agentrun.episode.conduct import standard_claims
from agentrun.episode.workspace import Case, Service
from agentrun.runs.models import StoredEpisode
from benchmark.contracts.protocol import BudgetName
from benchmark.contracts.task import Mode
from benchmark.faults import inject
from benchmark.tasks.models import StoredTask
from benchmark.tracks.contract import Setting
from benchmark.truth import open_cube


@dataclass(frozen=True)
class Staged:
    case: Case
    """All that the participant's side may be given."""
    setting: Setting
    manifest: dict[str, Any] | None = None


def stage(row: StoredEpisode, stored: Sequence[StoredTask] | None = None) -> Staged:
    stored = stored or row.stored_tasks()
    cube, protocol = open_cube(row.cube, stored[0].cube_version), stored[0].protocol.rules
    clean, tasks, mode = cube.at(row.decision_time), [task.task for task in stored], cast(Mode, row.run.mode)
    twin = inject(clean, tasks, row.fault, severity=row.run.severity, seed=row.seed)
    case = Case(
        tasks,
        twin.snapshot,
        protocol,
        budget=cast(BudgetName, row.run.budget),
        mode=mode,
        seed=row.seed,
        terms=twin.terms,
        handed=standard_claims(tasks, clean, protocol, mode),
        services=_services(row, twin.manifest),
    )
    truth = (open_cube(row.cube, row.truth_version) if row.truth_version else cube).truth()
    return Staged(case, Setting(clean, truth, protocol), twin.manifest)


def _services(row: StoredEpisode, manifest: dict[str, Any] | None) -> Mapping[str, Service]:
    """Each `offer(row, manifest)` that the settings list gives services, such as memory or an expert."""
    offers = map(import_string, settings.WRB_EPISODE_SERVICES)
    return {name: service for offer in offers for name, service in offer(row, manifest).items()}
