from argparse import ArgumentParser
from typing import Any

from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Make simulated events, which --cube NAME then selects together."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--cube", required=True, metavar="NAME")
        parser.add_argument("--events", type=int, default=1, metavar="N")
        parser.add_argument("--seed", type=int, default=0, metavar="S")

    def run(self, **options: Any) -> dict[str, Any]:
        from benchmark.evidence.simulation import simulate

        cubes = simulate(
            options["cube"],
            events=options["events"],
            seed=options["seed"],
            progress=lambda done, total: self.progress(f"Simulated {done} of {total} events"),
        )
        return {
            "cube": options["cube"],
            "events": len(cubes),
            "simulated": True,
            "cubes": [c.name for c in cubes],
        }

    def describe(self, document: dict[str, Any]) -> str:
        return "{events} simulated events, which `--cube {cube}` selects.".format(**document)
