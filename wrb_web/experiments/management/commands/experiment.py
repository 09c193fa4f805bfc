import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from benchmark.contracts.errors import Refusal
from wrb_web.cli import WrbCommand
from wrb_web.experiments.findings import Minute, NotRun, Summary
from wrb_web.experiments.plan import DATA_TITLES, SIZES


class Command(WrbCommand):
    help = "Register an experiment, run it and write its HTML report. Run it again to resume."
    _reported_at = 0.0

    def add_options(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("name", help="E1 to E8")
        add(
            "--size",
            type=str.lower,
            choices=SIZES,
            default="small",
            help="small plays dev, and full plays test",
        )
        add("--suite", default="", help="sim-1 or real-1: play its tasks, under protocol 2")
        add("--model", nargs="+", action="extend", default=[], help="language models to cross the arms with")
        add("--cube", nargs="+", action="extend", default=[], help="cubes or groups; default every real cube")
        add("--seed", type=int, default=0)
        add("--out", type=Path, help="the report's file or folder; default reports/ under WRB_HOME")

    def run(self, **options: Any) -> dict[str, Any]:
        from wrb_web.experiments import services
        from wrb_web.experiments.items import as_csv, stored_rows
        from wrb_web.experiments.report import file_stem, report_file

        out = options["out"]
        if out and not out.parent.is_dir():
            raise Refusal(f"--out {out}: there is no folder {out.parent}")
        plan = services.make_plan(
            self.admin,
            options["name"],
            options["size"],
            seed=options["seed"],
            models=options["model"],
            cubes=options["cube"],
            suite=options["suite"],
        )
        experiment = services.start_experiment(self.admin, plan)
        self.progress(f"{experiment}, registered as {experiment.registration}")

        def watch(*_: object) -> None:
            if time.monotonic() - self._reported_at > 2:
                self._reported_at = time.monotonic()
                done, total, text = services.progress_of(experiment)
                self.progress(f"{text}: {done} of {total}" if total else text)

        services.wait_for_experiment(experiment, watch)
        if experiment.state != experiment.State.FINISHED:
            raise Refusal(f"{experiment} was {experiment.state}; the same command resumes it")
        if not out:
            (out := Path(settings.WRB_HOME) / "reports").mkdir(exist_ok=True)
        report = out / f"{file_stem(experiment)}.html" if out.is_dir() else out
        items = report.with_name(f"{report.stem}-items.csv")
        try:
            report.write_text(report_file(experiment), "utf-8")
            items.write_text(as_csv(stored_rows(experiment)), "utf-8", newline="")
        except OSError as error:
            raise Refusal(
                f"{error.filename}: {error.strerror}. The report is on the Experiments page"
            ) from None
        return {
            "experiment": experiment.pk,
            "design": plan.design,
            "registration": experiment.registration_id,
            "size": plan.size.name,
            "split": plan.size.split,
            "suite": plan.suite and plan.suite.model_dump(),
            "models": plan.models,
            "report": report.resolve(),
            "items": items.resolve(),
            "panels": experiment.findings.panels,
            "not_run": experiment.findings.not_run,
        }

    def describe(self, document: dict[str, Any]) -> str:
        from benchmark.ranking.bootstrap import RELIABLE_FAMILIES

        def unplayed(lacks: list[NotRun], indent: str = "") -> list[str]:
            return [f"{indent}Not run: {lack.what}. Missing: {lack.missing}." for lack in lacks]

        lines, suite = [], f"{document['suite']['name']}, " if document["suite"] else ""
        for panel in document["panels"]:
            few = f" Under {RELIABLE_FAMILIES} families, the intervals are unreliable." * (
                panel.families < RELIABLE_FAMILIES
            )
            lines.append(
                f"{DATA_TITLES[panel.data]}, {suite}{document['split']} split: "
                f"families {panel.families}, tasks {panel.tasks}.{few}"
            )
            lines += [
                *(f"  {summary.text}" for summary in panel.only(Summary)),
                *(
                    f"  A minute of {one.place}, {'SIMULATED expert' if one.simulated_expert else 'experts'}: {one}."
                    for one in panel.only(Minute)
                ),
                *unplayed(panel.only(NotRun), "  "),
            ]
        return "\n".join(
            [
                *lines,
                *unplayed(document["not_run"]),
                f"Report: {document['report']}",
                f"Items: {document['items']}",
            ]
        )
