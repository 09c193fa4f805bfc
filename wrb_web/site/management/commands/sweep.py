from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Remove from the store the files that no record names. Those stored in the last day are spared."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--preview", action="store_true", help="count them, and remove nothing")

    def run(self, **options: Any) -> dict[str, Any]:
        from wrb_web.site.sweeping import sweep_store

        return asdict(sweep_store(preview=options["preview"]))

    def describe(self, document: dict[str, Any]) -> str:
        from wrb_web.site.sweeping import Swept

        return str(Swept(**document))
