from argparse import ArgumentParser
from typing import Any

from benchmark.contracts.base import iso
from benchmark.readers.options import parse_time
from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "List what a cube had made available at a time."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("cube", metavar="CUBE")
        parser.add_argument("--at", required=True, metavar="TIME", help="ISO 8601; UTC unless it has a zone")

    def run(self, **options: Any) -> dict[str, Any]:
        from benchmark.evidence.services import find_cubes, open_snapshot

        at = parse_time(options["at"])
        objects = [
            {"cube": cube.name, "simulated": cube.simulated, **item.model_dump(exclude={"retrieved_at"})}
            for cube in find_cubes([options["cube"]])
            for item in open_snapshot(cube, at).objects()
        ]
        return {"decision_time": at, "objects": objects}

    def describe(self, document: dict[str, Any]) -> str:
        objects = document["objects"]
        lines = [f"{len(objects)} objects were available at {iso(document['decision_time'])}."]
        if objects:
            lines.append(f"{'valid':<22}{'available':<22}{'basis':<10}{'sha256':<14}series")
        for item in objects:
            lines.append(
                f"{iso(item['valid_time']):<22}{iso(item['available_time']):<22}{item['basis']:<10}"
                f"{item['sha256'][:12]:<14}{item['cube']}: {item['source']} {item['variable']}"
                + " (simulated)"
                * item["simulated"]
            )
        return "\n".join(lines)
