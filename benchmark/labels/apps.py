from django.apps import AppConfig


class LabelsConfig(AppConfig):
    name = "benchmark.labels"
