from argparse import ArgumentParser
from typing import Any

from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Have a language model rate a run's T3 and T4 answers, and extract the claims of its messages."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("run_id", help="a run's id, or the start of it")
        parser.add_argument("--model", default="", help="in place of WRB_LLM_MODEL")

    def run(self, **options: Any) -> dict[str, Any]:
        from agentrun.llm import connect
        from agentrun.runs.services import find_run
        from agentrun.training.judging import judge_run

        return judge_run(find_run(options["run_id"]), connect(options["model"]), self.progress)

    def describe(self, document: dict[str, Any]) -> str:
        return f"{document['labelled']} new model-labelled labels (tier C); {document['unusable']} replies unusable."
