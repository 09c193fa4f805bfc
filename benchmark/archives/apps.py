from django.apps import AppConfig


class ArchivesConfig(AppConfig):
    name = "benchmark.archives"
    label = "archives"
