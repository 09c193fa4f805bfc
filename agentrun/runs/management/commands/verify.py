from argparse import ArgumentParser
from typing import Any

from wrb_web.cli import WrbCommand
from wrb_web.formatting import number


class Command(WrbCommand):
    help = "Score one grid file against another."
    needs_database = False

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("forecast")
        parser.add_argument("observed")
        parser.add_argument("--threshold", type=float, required=True, help="in the variable's canonical unit")
        parser.add_argument("--window", type=int, required=True, help="the width of FSS's window, in cells")

    def run(self, **options: Any) -> dict[str, Any]:
        from benchmark.tracks.nowcast.files import verify_files

        return verify_files(options["forecast"], options["observed"], options["threshold"], options["window"])

    def describe(self, document: dict[str, Any]) -> str:
        scores = "  ".join(
            f"{name.upper()} {number(document[name], 4)}" for name in ("fss", "csi", "pod", "far")
        )
        event = f"{document['variable']} >= {document['threshold']:g} {document['units']}"
        lines = [f"{event}, window {document['window']} cells, frames {document['frames']}", scores]
        if gaps := document["forecast_gaps"]:
            lines.append(f"The forecast has no value at {gaps:,} observed cells; they count as no event.")
        return "\n".join([*lines, *document["warnings"]])
