from argparse import ArgumentParser
from typing import Any

from wrb_web.cli import WrbCommand
from wrb_web.formatting import number


class Command(WrbCommand):
    help = "Compare runs with the first, paired on the tasks that they share."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("reference", help="a run's id, or the start of it")
        parser.add_argument("others", nargs="+")

    def run(self, **options: Any) -> dict[str, Any]:
        from agentrun.runs.analysis import compare_runs
        from agentrun.runs.services import find_run

        runs = [find_run(name) for name in (options["reference"], *options["others"])]
        simulated = any(run.task_set and run.task_set.simulated for run in runs)
        return {"reference": runs[0].agent, "simulated": simulated, **compare_runs(runs[0], runs[1:])}

    def describe(self, document: dict[str, Any]) -> str:
        caution = "" if document["reliable"] else ": too few for a reliable interval"
        data = "simulated " if document["simulated"] else ""
        lines = [f"Against {document['reference']}, over {document['families']} {data}families{caution}."]
        for row in document["rows"]:
            low, high = (number(bound, 3) for bound in row["interval"] or (None, None))
            lines.append(
                f"{row['score']:<5}{row['agent']:<24}{number(row['difference'], 3):>8}  95% [{low}, {high}]  "
                f"effect {number(row['effect_size'], 2)}  p (Holm) {number(row['p_holm'])}"
            )
        return "\n".join(lines)
