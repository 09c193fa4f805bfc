from typing import Any

from django.conf import settings

from wrb_web.cli import WrbCommand
from wrb_web.launcher import instance
from wrb_web.launcher.postgres import PrivatePostgres


class Command(WrbCommand):
    help = "Stop all that runs for this WRB_HOME. The data is kept."
    needs_database = False

    def run(self, **options: Any) -> dict[str, Any]:
        stopped = [instance.stop(settings.WRB_HOME), PrivatePostgres(settings.WRB_HOME).stop()]
        return {"home": settings.WRB_HOME, "stopped": any(stopped)}

    def describe(self, document: dict[str, Any]) -> str:
        return "Stopped." if document["stopped"] else f"Nothing is running for {document['home']}."
