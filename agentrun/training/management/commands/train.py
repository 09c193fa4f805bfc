from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmark.contracts.base import digest
from benchmark.contracts.errors import Refusal
from wrb_web.cli import WrbCommand
from wrb_web.formatting import number


def _fit_suites(names: list[str], draws: list[int], seed: int, out: Path | None) -> dict[str, Any]:
    from agentrun.evaluation.workers import ProgressBars, Workers
    from agentrun.training.suites import fit_on
    from benchmark.suites.cache import find_recipe, open_suite

    if not out:
        raise Refusal("give --out FILE for the fit, which `wrb eval --fit FILE` then takes")
    wanted = [(name, draw) for name in names for draw in (draws if find_recipe(name).has_draws else [0])]
    with Workers() as pool, closing(ProgressBars(shown=True)) as bars:
        suites = [open_suite(*one, mapper=pool.map, progress=bars) for one in dict.fromkeys(wanted)]
        fit = fit_on(suites, seed=seed, mapper=pool.map, progress=bars)
    out.write_text(document := fit.model_dump_json(), "utf-8")
    return {"file": str(out), "sha256": digest(document), "card": fit.card}


class Command(WrbCommand):
    help = "Fit the reliability-aware controller on training families: of cubes, or for protocol 2 of suites."

    def add_options(self, parser: ArgumentParser) -> None:
        weather = parser.add_mutually_exclusive_group().add_argument
        weather("--cube", nargs="+", action="extend", default=[], help="cubes or groups; default all")
        weather("--suite", nargs="+", action="extend", default=[], metavar="NAME", help="needs --out")
        parser.add_argument(
            "--draw", nargs="+", type=int, default=[0], metavar="N", help="of a simulated suite; default 0"
        )
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--out", type=Path, help="also write the fit to this JSON file")

    def handle(self, *args: Any, **options: Any) -> None:
        self.needs_database = not options["suite"]
        super().handle(*args, **options)

    def run(self, **options: Any) -> dict[str, Any]:
        from agentrun.training.services import start_training, wait_for_training

        out = options["out"]
        if out and (out.is_dir() or not out.parent.is_dir()):
            raise Refusal(f"--out {out} is not a file in a folder that exists")
        if not 0 <= options["seed"] < 2**32:
            raise Refusal(f"--seed must be from 0 to {2**32 - 1}")
        if options["suite"]:
            return _fit_suites(options["suite"], options["draw"], options["seed"], out)
        if options["draw"] != [0]:
            raise Refusal("--draw belongs to --suite")

        def watch(done: int, total: int, text: str) -> None:
            self.progress(f"{text}: {done} of {total}")

        training = wait_for_training(start_training(self.admin, options["cube"], options["seed"]), watch)
        if out:
            out.write_text(training.document, "utf-8")
        return {"version": training.version, "sha256": training.sha256, "card": training.card}

    def describe(self, document: dict[str, Any]) -> str:
        card, name = document["card"], document.get("file") or f"Controller {document['version']}"
        lines = [
            f"{name}: {card['cases']} cases from {card['simulated_families']} simulated "
            f"and {card['real_families']} real training families. Out of fold:"
        ]
        return "\n".join(
            [
                *lines,
                *(f"  {name}: {number(value, 3)}" for name, value in sorted(card["out_of_fold"].items())),
            ]
        )
