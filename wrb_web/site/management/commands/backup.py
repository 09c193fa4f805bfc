from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Save the database and the store in a new folder."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def run(self, **options: Any) -> dict[str, Any]:
        from wrb_web.site.backups import back_up

        return back_up(options["folder"], self.progress)

    def describe(self, document: dict[str, Any]) -> str:
        return "Saved {files} files in {folder}. They hold hidden tasks and password hashes.".format(
            **document
        )
