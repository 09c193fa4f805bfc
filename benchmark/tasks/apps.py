from typing import Any

from django.apps import AppConfig

from benchmark.evidence.signals import cube_changed


def _settle(cube: Any, **_: Any) -> str | None:
    from benchmark.tasks.footprints import settle

    return settle(cube)


class TasksConfig(AppConfig):
    name = "benchmark.tasks"

    def ready(self) -> None:
        cube_changed.connect(_settle)
