from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from benchmark.readers import corrections
from benchmark.readers.options import parse_duration, parse_month, parse_time
from benchmark.readers.reading import ReadOptions
from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Add files or folders to a cube."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="PATH")
        parser.add_argument("--cube", required=True, metavar="NAME", help="made if it does not exist")
        parser.add_argument("--source", metavar="NAME", help="the feed; a known one brings its latency rule")
        parser.add_argument("--latency", help="how long objects took to become available, such as 5min or 7h")
        parser.add_argument("--assumed", action="store_true", help="the latency is a what-if")
        parser.add_argument(
            "--bbox", nargs=4, type=float, metavar=("W", "S", "E", "N"), help="crop, in degrees"
        )
        parser.add_argument("--family", metavar="NAME", help="the storm system, if other cubes share it")
        parser.add_argument("--group", default="", metavar="NAME", help="a name that selects several cubes")
        parser.add_argument(
            "--continuous", action="store_true", help="a period chosen without regard to outcome"
        )
        parser.add_argument("--start", metavar="TIME", help="keep only the rows of tables valid from then")
        parser.add_argument("--end", metavar="TIME", help="keep only the rows of tables valid until then")
        parser.add_argument(
            "--month", metavar="YYYY-MM", help="when bulletins that state only a day were sent"
        )
        parser.add_argument("--stations", metavar="FILE", help="a station list, for files without positions")
        parser.add_argument("--layer-version", type=int, metavar="N", help="a higher one replaces a lower")
        parser.add_argument("--released", metavar="TIME", help="when a map layer was published")
        corrections.add_options(parser)

    def run(self, **options: Any) -> dict[str, Any]:
        from benchmark.evidence.ingestion import ingest

        given = (name for name in ("start", "end", "released") if options[name])
        times: dict[str, Any] = {name: parse_time(options[name]) for name in given}
        result = ingest(
            options["paths"],
            latency=None if options["latency"] is None else parse_duration(options["latency"]),
            progress=self._report,
            hints=ReadOptions(
                month=parse_month(options["month"]) if options["month"] else None,
                stations=Path(options["stations"]) if options["stations"] else None,
                version=options["layer_version"],
                corrections=stated if (stated := corrections.from_options(options)).stated() else None,
                **times,
            ),
            **{
                name: options[name]
                for name in ("cube", "source", "assumed", "bbox", "family", "group", "continuous")
            },
        )
        for note in result.notes:
            self.progress(note)
        return {
            "cube": result.cube.name,
            "added": result.added,
            "skipped": result.skipped,
            "retrospective_only": result.retrospective_only,
            "notes": result.notes,
        }

    def _report(self, done: int, total: int) -> None:
        if total > 1 and done * 10 // total > (done - 1) * 10 // total:
            self.progress(f"Read {done} of {total} files")

    def describe(self, document: dict[str, Any]) -> str:
        return "{cube}: {added} objects added, {skipped} already there.".format(**document)
