from django.apps import AppConfig


class EvidenceConfig(AppConfig):
    name = "benchmark.evidence"
    label = "evidence"
