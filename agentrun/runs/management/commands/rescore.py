from argparse import ArgumentParser
from typing import Any

from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Replay a run from its ledgers and score it again. Fails on any difference."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("run", help="its id, or the start of it")

    def run(self, **options: Any) -> dict[str, Any]:
        from agentrun.runs.analysis import rescore
        from agentrun.runs.services import closed_count, find_run

        run = find_run(options["run"])
        differences = rescore(
            run, lambda done, total: None if done % 100 else self.progress(f"Episodes: {done} of {total}")
        )
        return {"run": run.pk, "differences": list(differences), "episodes": closed_count(run)}

    def describe(self, document: dict[str, Any]) -> str:
        return (
            "\n".join(document["differences"])
            or f"All {document['episodes']} episodes replay to the same ledgers and scores."
        )

    def failed(self, document: dict[str, Any]) -> bool:
        return bool(document["differences"])
