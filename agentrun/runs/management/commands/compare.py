from argparse import ArgumentParser
from typing import Any

from wrb_web.cli import WrbCommand
from wrb_web.formatting import number


def _line(row: dict[str, Any], digits: int) -> str:
    low, high = (number(bound, digits) for bound in row["interval"] or (None, None))
    return (
        f"{row['score']:<5}{row['agent']:<24}{number(row['difference'], digits):>8}  95% [{low}, {high}]  "
        f"effect {number(row['effect_size'], 2)}  p (Holm) {number(row['p_holm'])}"
    )


class Command(WrbCommand):
    help = "Compare runs with the first, paired on the tasks that they share."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("reference", help="a run's id, or the start of it")
        parser.add_argument("others", nargs="+")

    def run(self, **options: Any) -> dict[str, Any]:
        from agentrun.runs.analysis import comparison_json
        from agentrun.runs.services import find_run

        runs = [find_run(name) for name in (options["reference"], *options["others"])]
        simulated = any(run.task_set and run.task_set.simulated for run in runs)
        compared = comparison_json(runs[0], runs[1:])
        return {"reference": runs[0].agent, "simulated": simulated, **compared}

    def describe(self, document: dict[str, Any]) -> str:
        caution = "" if document["reliable"] else ": too few for a reliable interval"
        data = "simulated " if document["simulated"] else ""
        lines = [f"Against {document['reference']}, over {document['families']} {data}families{caution}."]
        net = document["net_utility"]
        lines += [_line(row, 3) for row in document["rows"]]
        lines.append(f"Net utility, which is the score less {net['price_per_credit']:g} a credit:")
        return "\n".join([*lines, *(_line(row, 4) for row in net["rows"])])
