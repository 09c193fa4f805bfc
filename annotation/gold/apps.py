from django.apps import AppConfig


class GoldConfig(AppConfig):
    name = "annotation.gold"

    def ready(self) -> None:
        from annotation.gold.freeing import free_seats
        from wrb_web.accounts.services import seats_wanted_back

        seats_wanted_back.connect(free_seats)
