from argparse import ArgumentParser
from inspect import signature
from typing import Any, get_args

from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import BudgetName
from benchmark.contracts.task import TRACKS
from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Play an agent and score it, with no server and no database."
    needs_database = False

    def add_options(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--agent", help="such as fixed-sop, or MODULE:FUNCTION for your own; with --model, direct-tools")
        weather = parser.add_mutually_exclusive_group().add_argument
        weather("--suite", metavar="NAME", help="default: sim-1, which is built on first use")
        weather("--data", nargs="+", metavar="PATH", help="files or folders, read as one cube")
        weather("--simulate", type=int, metavar="N", help="this many simulated events")
        add(
            "--split",
            choices=["train", "dev", "test"],
            help="default: dev of a suite, and all of other weather",
        )
        add(
            "--draw",
            type=int,
            default=0,
            metavar="N",
            help="fresh weather by the recipe of a simulated suite",
        )
        add("--sample", choices=["all", "deployment", "challenge"], default="all", help="of conus-1")
        add("--seed", type=int, default=0)
        add("--source", metavar="NAME", help="the data's feed; a known one brings its latency rule")
        add("--latency", help="how long the data took to become available, such as 5min or 7h")
        add("--assumed", action="store_true", help="the latency is a what-if")
        add("--bbox", nargs=4, type=float, metavar=("W", "S", "E", "N"), help="crop the data, in degrees")
        add("--track", dest="tracks", nargs="+", action="extend", default=[], type=str.upper, choices=TRACKS)
        when = parser.add_mutually_exclusive_group().add_argument
        when("--at", help="make one decision, at exactly this time")
        when("--all", dest="every_time", action="store_true", help="take every decision time, not a sample")
        add("--limit", type=int, help="at most this many episodes, before repeats")
        add("--protocol", type=int, choices=[1, 2], help="default: 1; a suite brings its own")
        add("--budget", type=str.lower, choices=get_args(BudgetName), default="standard")
        add("--mode", choices=["oracle", "chain"], default="oracle")
        add("--fault", default="", help="such as beam-blockage")
        add("--severity", type=float, default=0.7, help="of the fault, above 0 and up to 1")
        add("--repeats", type=int, default=1)
        add("--model", default="", metavar="PROVIDER/NAME", help="the language model")
        add(
            "--fit",
            metavar="FILE",
            help="from `wrb train --out`; protocol 2 has one installed",
        )
        add("--workers", type=int, metavar="N", help="processes; default: one a core")
        add(
            "--concurrency",
            type=int,
            metavar="N",
            help="episodes at once, for an agent that waits for a model",
        )
        add("--out", metavar="FILE", help="write a JSON line a task; the same command resumes from it")

    def run(self, **options: Any) -> dict[str, Any]:
        from agentrun import evaluate

        if not options["agent"] and not options["model"]:
            raise Refusal("give --agent, or --model to evaluate a language model")
        if all(options[name] is None for name in ("suite", "data", "simulate")):
            options["suite"] = "sim-1"
        options["agent"] = options["agent"] or "direct-tools"
        self.result = evaluate(
            **{name: options[name] for name in signature(evaluate).parameters if name in options}
        )
        return self.result.document()

    def describe(self, document: dict[str, Any]) -> str:
        return f"{self.result!r}\nAdd --json for every metric, or --out FILE for each task and its ledger."
