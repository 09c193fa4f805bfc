from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from benchmark.archives.request import SOURCES, checked, verifiable
from benchmark.archives.sizes import size_of
from benchmark.readers.options import parse_duration, parse_time
from wrb_web.cli import WrbCommand


def in_tenths(say: Callable[[str], None]) -> Callable[[int, int, str], None]:
    def report(done: int, total: int, text: str) -> None:
        if not total:
            say(text)
        elif done * 10 // total > (done - 1) * 10 // total:
            say(f"{text}: {done} of {total} done")

    return report


class Command(WrbCommand):
    help = "Download from a public archive into a cube."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("sources", nargs="+", metavar="SOURCE", help=", ".join(SOURCES))
        parser.add_argument("--start", required=True, metavar="TIME")
        parser.add_argument("--end", required=True, metavar="TIME")
        parser.add_argument("--bbox", required=True, nargs=4, type=float, metavar=("W", "S", "E", "N"))
        parser.add_argument("--cube", required=True, metavar="NAME", help="made if it does not exist")
        parser.add_argument(
            "--every", help="keep one frame or run in each such interval, such as 10min or 6h"
        )
        parser.add_argument("--leads", nargs="+", type=int, default=(), metavar="H", help="of HRRR and GEFS")
        parser.add_argument("--members", type=int, metavar="N", help="the first N of GEFS; default all")
        parser.add_argument(
            "--verifiable",
            action="store_true",
            help="add the earlier runs and the later reports that T2 needs",
        )
        parser.add_argument(
            "--cropped-only", action="store_true", help="keep the files' checksums, not the files"
        )
        parser.add_argument("--dry-run", action="store_true", help="only say how much it would download")

    def run(self, **options: Any) -> dict[str, Any]:
        from benchmark.archives.fetching import fetch

        common = {
            **{name: parse_time(options[name]) for name in ("start", "end")},
            **{name: options[name] for name in ("bbox", "leads", "members")},
            "every": parse_duration(options["every"]) if options["every"] else None,
        }
        requests = [checked(source=source.lower(), **common) for source in dict.fromkeys(options["sources"])]
        requests = verifiable(requests) if options["verifiable"] else requests
        size = size_of(requests)
        self.progress(f"To download: {size}")
        if options["dry_run"]:
            return size._asdict()
        return fetch(
            requests, options["cube"], in_tenths(self.progress), keep_originals=not options["cropped_only"]
        )

    def describe(self, document: dict[str, Any]) -> str:
        if "cube" not in document:
            return "Nothing was downloaded."
        summary = "{cube}: {files} files, {added} objects added, {skipped} already there.".format(**document)
        return "\n".join([summary, *(f"Gap: {gap}" for gap in document["gaps"])])
