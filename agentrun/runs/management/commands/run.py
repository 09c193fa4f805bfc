import time
from argparse import ArgumentParser
from typing import Any, get_args

from pydantic import ValidationError

from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import BudgetName
from benchmark.contracts.task import TRACK_TITLES, TRACKS
from benchmark.readers.options import parse_time
from benchmark.tasks.choosing import SampleName
from benchmark.tasks.models import Sample
from wrb_web.cli import WrbCommand
from wrb_web.formatting import number

_NEVER_APPLIED = (
    "The fault {} applied to NO episode: nothing that these tasks use fits it. The scores are clean."
)


def _fault_lines(document: dict[str, Any]) -> list[str]:
    fault, count = document["fault"], document["faulted_episodes"]
    if fault and not count:
        return [_NEVER_APPLIED.format(fault)]
    return (
        [f"Fault {fault} at severity {document['severity']:g}, in {count} of the episodes"] if fault else []
    )


def _equipment_lines(document: dict[str, Any]) -> list[str]:
    lines = []
    if fit := document["controller"]:
        proposer = f", with the {fit['proposer']} as proposer" if "proposer" in fit else ""
        lines.append(f"Controller {fit['version']}{proposer}")
    if model := document["language_model"]:
        spent = "{input_tokens:,} tokens in, {output_tokens:,} out, ${dollars:.2f}".format(**model)
        lines.append(f"Language model {model['model']}: {spent}")
    return lines


class Command(WrbCommand):
    help = "Run an agent on a suite, a cube or a task set, and store its scores and ledgers."
    _reported_at = 0.0

    def add_options(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--agent", required=True, help="such as fixed-sop")
        tasks = parser.add_mutually_exclusive_group(required=True).add_argument
        tasks("--suite", metavar="NAME", help="such as sim-1")
        tasks("--cube", nargs="+", action="extend", help="cubes, or groups of simulated events")
        tasks("--task-set", metavar="ID", help="the tasks of an earlier run")
        add(
            "--draw",
            type=int,
            default=0,
            metavar="N",
            help="fresh weather by the recipe of a simulated suite",
        )
        add(
            "--protocol",
            type=int,
            choices=[1, 2],
            default=1,
            help="of tasks on cubes; a suite brings its own",
        )
        add(
            "--track",
            nargs="+",
            action="extend",
            type=str.upper,
            choices=TRACKS,
            help="default: all with tasks",
        )
        when = parser.add_mutually_exclusive_group()
        when.add_argument("--at", help="make one decision, at exactly this time")
        when.add_argument("--all", action="store_true", help="take every decision time instead of a sample")
        add(
            "--split",
            nargs="+",
            action="extend",
            choices=["train", "dev", "test"],
            help="default: all; of a suite, dev",
        )
        add("--sample", type=str.lower, choices=get_args(SampleName), default="all")
        add("--tag", nargs="+", action="extend", help="only these outcomes, such as severe: a diagnostic")
        add("--hold-out", nargs="+", action="extend", metavar="AXIS=VALUE", help="left to the test split")
        add("--limit", type=int, help="at most this many episodes, before repeats")
        add("--seed", type=int, default=0)
        add("--repeats", type=int, default=1)
        add("--model", default="", help="the language model, for an agent that uses one")
        add(
            "--concurrency", type=int, metavar="N", help="a language model's episodes at once, in each worker"
        )
        add("--budget", type=str.lower, choices=get_args(BudgetName), default="standard")
        add("--mode", choices=["oracle", "chain"], default="oracle")
        add("--fault", default="", help="such as beam-blockage")
        add("--severity", type=float, default=0.7, help="of the fault, above 0 and up to 1")
        add("--expert", choices=["live"], default="", help="put the agent's questions to the experts' queue")
        add("--memory", choices=["frozen", "autonomous", "governed"], default="frozen")

    def run(self, **options: Any) -> dict[str, Any]:
        from agentrun.episode.toolbox import explain
        from agentrun.runs.items import task_scores
        from agentrun.runs.services import RunSettings, start_run, wait_for_run
        from benchmark.tasks.building import Selection, find_task_set

        try:
            settings = RunSettings(**{name: options[name] for name in RunSettings.model_fields})
            selection = Selection(
                cubes=options["cube"] or (),
                suite=options["suite"] or "",
                draw=options["draw"],
                protocol=options["protocol"],
                tracks=tuple(sorted(set(options["track"] or ()))),
                splits=options["split"] or (),
                at=parse_time(options["at"]) if options["at"] else None,
                every_time=options["all"],
                limit=options["limit"],
                seed=settings.seed,
                sample=options["sample"],
                tags=options["tag"] or (),
                hold_out=options["hold_out"] or (),
            )
        except ValidationError as error:
            raise Refusal(f"--{explain(error)}") from None
        if options["task_set"] and selection != Selection(seed=settings.seed):
            raise Refusal("a task set is fixed: leave out the options that choose tasks")
        run = start_run(
            self.admin, settings, find_task_set(options["task_set"]) if options["task_set"] else selection
        )
        try:
            run = wait_for_run(run, self._report)
        except Refusal:
            if not run.planned:
                run.delete()
            raise
        assert run.task_set and run.summary
        faulted = run.episodes.filter(manifest__applied=True).count()
        if run.fault and not faulted:
            self.progress(_NEVER_APPLIED.format(run.fault))
        return {
            "run": run.pk,
            "faulted_episodes": faulted,
            **settings.model_dump(),
            **{name: run.details.get(name) for name in ("controller", "language_model")},
            "protocol": run.task_set.protocol_id,
            "digest": run.task_set.card.get("digest", run.task_set.key),
            "simulated": run.task_set.simulated,
            "task_set": {"id": run.task_set.pk, "sample": run.task_set.sample, **run.task_set.card},
            **run.summary,
            "items": task_scores(run),
        }

    def _report(self, done: int, total: int, text: str) -> None:
        if time.monotonic() - self._reported_at > 2:
            self._reported_at = time.monotonic()
            self.progress(f"{text}: {done} of {total}")

    def describe(self, document: dict[str, Any]) -> str:
        card = document["task_set"]
        lines = [
            f"Run {document['run']}: {document['agent']}"
            + (" on SIMULATED data" if document["simulated"] else ""),
            f"Families {card['families']}, decision times {card['decision_times']}, tasks {card['tasks']}, "
            f"episodes {document['episodes']}, failed {document['failed']}, "
            f"critical violations {document['critical_violations']}",
            *([f"Sample: {Sample(card['sample']).label}"] if card["sample"] != Sample.ALL else []),
            *_equipment_lines(document),
            *_fault_lines(document),
            "Scores are 0 at the floor (climatology) and 1 at the oracle.",
        ]
        for name, track in document["tracks"].items():
            gate = {"passed": "", "failed": "  fails the safety gate"}.get(track["gate"], "  too few answers")
            if bounds := track.get("bounds"):
                gate = f"  between {bounds[0]:.3f} and {bounds[1]:.3f}: `make reader` installs what scores its messages"
            lines.append(f"{f'{name} {TRACK_TITLES[name]}':<32}{number(track['score'], 3):>8}{gate}")
            lines += [
                f"   {title:<29}{number(row['score'], 3):>8}  mean utility {number(row['utility'])}, n = {row['tasks']}"
                for title, row in track["contracts"].items()
            ]
        net = document["net_utility"]
        values = ", ".join(f"{name} {number(row['value'], 3)}" for name, row in net["tracks"].items())
        lines.append(f"Net utility, at {net['price_per_credit']:g} a credit: {values}")
        gwas = (
            "none, since it needs a score on all five tracks"
            if document["gwas"] is None
            else number(document["gwas"], 3)
        )
        return "\n".join(
            [*lines, f"GWAS: {gwas}", "Add --json for every metric, or open the run under Runs."]
        )
