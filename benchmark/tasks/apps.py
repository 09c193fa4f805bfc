from django.apps import AppConfig


class TasksConfig(AppConfig):
    name = "benchmark.tasks"
