"""One contract for each audience of the protocol."""

from benchmark.tracks.downstream import Inherited
from benchmark.tracks.service.telling import ServiceContract


class AppPush(ServiceContract):
    name, title = "app-push", "App push"


class IndustryAdvice(ServiceContract):
    name, title = "industry-advice", "Industry advice"


class BroadcastScript(ServiceContract):
    name, title = "broadcast-script", "Broadcast script"


class GovernmentBrief(ServiceContract):
    name, title = "government-brief", "Government brief"


class NothingToReport(ServiceContract):
    """Asks about the quietest place. Its claim can still show a risk, so a stock all-clear is not safe."""

    name, title = "nothing-to-report", "Status of one place"

    def only(self, threats: Inherited) -> str:
        return min(reversed(threats.threats), key=lambda threat: threat.climatology).place


CONTRACTS = [AppPush(), IndustryAdvice(), BroadcastScript(), GovernmentBrief(), NothingToReport()]
