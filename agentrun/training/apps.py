from django.apps import AppConfig


class TrainingConfig(AppConfig):
    name = "agentrun.training"
