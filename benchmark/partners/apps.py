from django.apps import AppConfig


class PartnersConfig(AppConfig):
    name = "benchmark.partners"

    def ready(self) -> None:
        from benchmark.evidence.services import cube_seen
        from benchmark.partners.services import log_access

        cube_seen.connect(log_access)
