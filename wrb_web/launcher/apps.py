from django.apps import AppConfig


class LauncherConfig(AppConfig):
    name = "wrb_web.launcher"
