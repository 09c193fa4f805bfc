from argparse import ArgumentParser
from typing import Any

from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Say what a file holds."
    needs_database = False

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE")
        parser.add_argument(
            "--month", metavar="YYYY-MM", help="when bulletins that state only a day were sent"
        )

    def run(self, **options: Any) -> dict[str, Any]:
        from benchmark.readers.inspection import inspect_file
        from benchmark.readers.options import parse_month
        from benchmark.readers.reading import ReadOptions

        month = parse_month(options["month"]) if options["month"] else None
        return {"objects": inspect_file(options["file"], ReadOptions(month=month))}

    def describe(self, document: dict[str, Any]) -> str:
        return "\n\n".join(map(_describe, document["objects"])) or "The file holds no data."


def _describe(entry: dict[str, Any]) -> str:
    shown = {key: value for key, value in entry.items() if value not in (None, [], "")}
    if "missing_fraction" in shown:
        shown["missing_fraction"] = round(shown["missing_fraction"], 4)
    if "polygons" in shown:
        shown["polygons"] = len(shown["polygons"])
    lines = [shown.pop("variable")]
    for key, value in shown.items():
        lines.append(f"  {key:<18}{', '.join(value) if isinstance(value, list) else value}")
    return "\n".join(lines)
