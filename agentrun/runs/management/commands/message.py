from argparse import ArgumentParser
from typing import Any

from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Score messages as T4 of protocol 2 does, with no cube."
    needs_database = False

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", help="JSON Lines: contract, language, hazard, start, end, threats and text"
        )
        parser.add_argument(
            "--no-reader", action="store_true", help="go by the rules alone, even with a reader"
        )

    def run(self, **options: Any) -> dict[str, Any]:
        from benchmark.tracks.service import reader
        from benchmark.tracks.service.standalone import MessageCase, read_cases, score_message

        cases = read_cases(options["file"], MessageCase)
        read = reader.read if reader.installed() and not options["no_reader"] else None
        if not reader.installed():
            self.progress(
                f"There is no reader, so some messages get only bounds. Install it with {reader.INSTALL}."
            )
        return {"reader": read and reader.NAME, "messages": [score_message(case, read) for case in cases]}

    def describe(self, document: dict[str, Any]) -> str:
        lines = []
        for number, message in enumerate(document["messages"], 1):
            least, most = message.bounds
            utility = f"{most:.3f}" if least == most else f"between {least:.3f} and {most:.3f}"
            lines.append(f"Message {message.id or number}: {', '.join([utility, *message.violations])}")
            for said in message.sentences:
                lines.append(
                    f"  {said.verdict:<9}{said.text}" + (f"  <- {said.reason}" if said.reason else "")
                )
        return "\n".join(lines)
