from django.apps import AppConfig


class RunsConfig(AppConfig):
    name = "agentrun.runs"
