from argparse import ArgumentParser
from typing import Any

from benchmark.contracts.errors import Refusal
from benchmark.readers import corrections
from benchmark.readers.summary import summary
from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Say what a file holds, and how it is read."
    needs_database = False

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE")
        parser.add_argument(
            "--month", metavar="YYYY-MM", help="when bulletins that state only a day were sent"
        )
        corrections.add_options(parser)

    def run(self, **options: Any) -> dict[str, Any]:
        from benchmark.readers.inspection import inspect_file
        from benchmark.readers.options import parse_month
        from benchmark.readers.reading import ReadOptions
        from benchmark.readers.showing import what_was_read

        month = parse_month(options["month"]) if options["month"] else None
        file, stated = options["file"], corrections.from_options(options)
        try:
            objects = inspect_file(file, ReadOptions(month=month, corrections=stated))
        except Refusal as refusal:
            raise Refusal("\n".join([str(refusal), *_read_so_far(file, stated)])) from refusal
        return {"objects": objects, "read": what_was_read(file, stated)}

    def describe(self, document: dict[str, Any]) -> str:
        read = ["\n".join(summary(shown)) for shown in document["read"]]
        return "\n\n".join(
            [*read, *(list(map(_describe, document["objects"])) or ["The file holds no data."])]
        )


def _read_so_far(file: str, stated: corrections.Corrections) -> list[str]:
    """A refusal is easier to settle beside the columns that were found."""
    from benchmark.readers.showing import what_was_read

    try:
        tables = [shown for shown in what_was_read(file, stated) if len(shown.get("columns", ())) > 1]
    except Refusal:
        return []
    return [line for shown in tables for line in ("", *summary(shown))]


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
