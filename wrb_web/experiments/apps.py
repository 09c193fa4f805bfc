from django.apps import AppConfig


class ExperimentsConfig(AppConfig):
    name = "wrb_web.experiments"
