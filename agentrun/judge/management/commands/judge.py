from argparse import ArgumentParser
from typing import Any

from django.db.models import F

from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Have a language model rate a run's T3 and T4 answers, and extract the claims of its messages."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("run_id", help="a run's id, or the start of it")
        parser.add_argument("--model", default="", help="in place of WRB_LLM_MODEL")

    def run(self, **options: Any) -> dict[str, Any]:
        from agentrun.judge.judging import judge_run, model_labels
        from agentrun.llm import connect
        from agentrun.runs.services import find_run

        def watch(done: int, total: int, text: str) -> None:
            self.progress(f"{text}: {done} of {total}")

        run = find_run(options["run_id"])
        counts = judge_run(run, connect(options["model"]), watch)
        labels = model_labels(run).values("name", "author", "value", result=F("subject_id"))
        return {**counts, "labels": list(labels)}

    def describe(self, document: dict[str, Any]) -> str:
        return (
            "New labels {labelled} (model-labelled, tier C), unusable replies {unusable}, tokens {tokens:,}, "
            "${dollars:.2f}.\nAdd --json for the labels, or open the run under Runs."
        ).format(**document)
