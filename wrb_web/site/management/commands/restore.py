from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Restore a backup into an empty installation."
    needs_database = False  # Not before the backup has been checked, and not with new tables.

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def run(self, **options: Any) -> dict[str, Any]:
        from wrb_web.site.backups import restore

        return restore(options["folder"], self.progress)

    def describe(self, document: dict[str, Any]) -> str:
        return "Restored the backup of {made}. `wrb audit` checks it.".format(**document)
