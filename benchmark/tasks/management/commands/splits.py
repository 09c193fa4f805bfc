from argparse import ArgumentParser
from collections import Counter
from typing import Any

from benchmark.contracts.base import iso
from benchmark.contracts.task import TRACKS
from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Label every case of some cubes, and count the cases by split, regime, region and tag."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--cube", required=True, nargs="+", action="extend", help="cubes or groups")

    def run(self, **options: Any) -> dict[str, Any]:
        from benchmark.evidence.services import find_cubes
        from benchmark.labels.rules import VERSION
        from benchmark.tasks.families import Families
        from benchmark.tasks.protocols import current_protocol
        from benchmark.tasks.tagging import case_labels
        from benchmark.tracks.registry import decision_times
        from benchmark.truth import open_cube

        protocol, cubes, cases = current_protocol(), find_cubes(options["cube"]), []
        for done, cube in enumerate(cubes, start=1):
            if times := decision_times(open_cube(cube, cube.version), protocol.rules, set(TRACKS)):
                families = Families(cube, times, protocol.rules)
                for time in times:
                    family, split = families.at(time)
                    place = {"cube": cube.name, "decision_time": iso(time), "family": family.name}
                    cases.append({**place, "split": str(split), **case_labels(cube, time, protocol)})
            self.progress(f"Labelled {done} of {len(cubes)} cubes")
        counts = {name: Counter(case[name] for case in cases) for name in ("split", "regime", "region")}
        counts["tag"] = Counter(tag for case in cases for tag in case["tags"])
        faults = ({fault["kind"] for fault in case["natural_faults"]} for case in cases)
        counts["natural fault"] = Counter(kind for kinds in faults for kind in kinds)
        families_in_all = len({case["family"] for case in cases})
        return {"rules_version": VERSION, "families": families_in_all, "counts": counts, "cases": cases}

    def describe(self, document: dict[str, Any]) -> str:
        lines = [f"Families {document['families']}, cases {len(document['cases'])}"]
        for name, counts in document["counts"].items():
            listed = ", ".join(f"{value} {count}" for value, count in sorted(counts.items()))
            lines.append(f"{'By ' + name:<18}{listed or 'none'}")
        return "\n".join([*lines, "Add --json for each case, with the facts of its reports."])
