from argparse import ArgumentParser
from typing import Any

from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Delete a run or a cube that nothing rests on, for good. `wrb sweep` then frees its files."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", choices=["run", "cube"])
        parser.add_argument("name", help="a run's id or the start of it, or one cube's name")

    def run(self, **options: Any) -> dict[str, Any]:
        from wrb_web.site.deleting import delete_named

        return {"kind": options["kind"], "deleted": delete_named(options["kind"], options["name"])}

    def describe(self, document: dict[str, Any]) -> str:
        return "Deleted the {kind} {deleted}. `wrb sweep` frees its files.".format(**document)
