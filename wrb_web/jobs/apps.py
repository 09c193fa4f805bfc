from django.apps import AppConfig


class JobsConfig(AppConfig):
    name = "wrb_web.jobs"
