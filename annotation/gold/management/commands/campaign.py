from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from benchmark.contracts.errors import Refusal
from benchmark.readers import corrections
from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Export a campaign's labels with pseudonyms, or import labels made elsewhere."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["export", "import"])
        parser.add_argument("name", help="the campaign's")
        parser.add_argument("file", type=Path, help="CSV, or JSON Lines if it ends in .jsonl")
        corrections.add_options(parser, ratings=True)

    def run(self, **options: Any) -> dict[str, Any]:
        from annotation.gold import blindness, exchange
        from annotation.gold.models import Campaign

        path = options["file"]
        if not (campaign := Campaign.objects.filter(name=options["name"]).first()):
            raise Refusal(f"there is no campaign {options['name']!r}")
        if blindness.is_blinded(self.admin):
            raise Refusal(blindness.CLOSED)
        if options["action"] == "import":
            counts = exchange.import_labels(campaign, path, stated := corrections.from_options(options))
            return {**counts, "unused_columns": exchange.unused_columns(campaign, path, stated)}
        text = exchange.export_text(campaign, self.admin, "jsonl" if path.suffix == ".jsonl" else "csv")
        try:
            path.write_text(text, "utf-8" if path.suffix == ".jsonl" else "utf-8-sig", newline="")
        except OSError as error:
            raise Refusal(f"{path}: {error.strerror}") from None
        return {"file": path}
