from argparse import ArgumentParser
from typing import Any

from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Play the rest of a run that failed or was cancelled."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("run", help="its id, or the start of it")

    def run(self, **options: Any) -> dict[str, Any]:
        from agentrun.runs import services

        services.notice_stopped_jobs(run := services.find_run(options["run"]))
        kept = services.closed_count(run)
        if not run.active:
            services.resume_run(run)
        self.progress(f"Keeping {kept} of {run.planned} episodes")
        run = services.wait_for_run(run)
        return {"run": run.pk, "state": run.state, "kept": kept, **(run.summary or {})}

    def describe(self, document: dict[str, Any]) -> str:
        return "Run {run} is {state}.".format(**document)
