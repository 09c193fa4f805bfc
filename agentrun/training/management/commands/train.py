from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from benchmark.contracts.errors import Refusal
from wrb_web.cli import WrbCommand
from wrb_web.formatting import number


class Command(WrbCommand):
    help = "Fit the reliability-aware controller on the training families. Later runs use this fit."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--cube", nargs="+", action="extend", default=[], help="cubes or groups; default all"
        )
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--out", type=Path, help="also write the fit to this JSON file")

    def run(self, **options: Any) -> dict[str, Any]:
        from agentrun.training.services import start_training, wait_for_training

        out = options["out"]
        if out and (out.is_dir() or not out.parent.is_dir()):
            raise Refusal(f"--out {out} is not a file in a folder that exists")
        if not 0 <= options["seed"] < 2**32:
            raise Refusal(f"--seed must be from 0 to {2**32 - 1}")

        def watch(done: int, total: int, text: str) -> None:
            self.progress(f"{text}: {done} of {total}")

        training = wait_for_training(start_training(self.admin, options["cube"], options["seed"]), watch)
        if out:
            out.write_text(training.document, "utf-8")
        return {"version": training.version, "sha256": training.sha256, "card": training.card}

    def describe(self, document: dict[str, Any]) -> str:
        card = document["card"]
        lines = [
            f"Controller {document['version']}: {card['cases']} cases from {card['simulated_families']} simulated "
            f"and {card['real_families']} real training families. Out of fold:"
        ]
        return "\n".join(
            [
                *lines,
                *(f"  {name}: {number(value, 3)}" for name, value in sorted(card["out_of_fold"].items())),
            ]
        )
