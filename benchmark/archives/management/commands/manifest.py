from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from benchmark.archives.management.commands.fetch import in_tenths
from benchmark.archives.manifest import differences, manifest_of, read_manifest
from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import EventCube
from benchmark.evidence.services import find_cubes
from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Export a cube's manifest, rebuild a cube from one, or check a cube against one."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=("export", "rebuild", "check"))
        parser.add_argument("file", type=Path, metavar="FILE", help="the manifest")
        parser.add_argument(
            "--cube", metavar="NAME", help="needed to export; else the manifest's name by default"
        )
        parser.add_argument("--originals", type=Path, metavar="FOLDER", help="export the original files too")
        parser.add_argument(
            "--from", dest="folder", type=Path, metavar="FOLDER", help="rebuild from these files"
        )

    def run(self, *, action: str, file: Path, cube: str | None, **options: Any) -> dict[str, Any]:  # type: ignore[override]
        from benchmark.archives.rebuilding import rebuild, write_originals

        faults = []
        if action == "export":
            if not cube:
                raise Refusal("name the cube to export with --cube")
            manifest = manifest_of(_one_cube(cube))
            try:
                file.write_text(manifest.model_dump_json(indent=1))
                if options["originals"]:
                    write_originals(manifest, options["originals"])
            except OSError as error:
                raise Refusal(f"{error.filename}: it cannot be written: {error.strerror}") from error
        else:
            manifest = read_manifest(file)
            cube = cube or manifest.name
            if action == "rebuild":
                rebuild(manifest, cube, options["folder"], in_tenths(self.progress))
            faults = differences(manifest, _one_cube(cube))
        counts = {"objects": len(manifest.objects), "digest": manifest.digest}
        return {"cube": cube, **counts, "same": not faults, "differences": faults}

    def failed(self, document: dict[str, Any]) -> bool:
        return not document["same"]

    def describe(self, document: dict[str, Any]) -> str:
        if document["same"]:
            return "{cube} and the manifest hold the same {objects} objects (digest {digest}).".format(
                **document
            )
        return "\n".join([f"{document['cube']} differs from the manifest:", *document["differences"]])


def _one_cube(name: str) -> EventCube:
    first, *others = find_cubes([name])
    if others:
        raise Refusal(f"{name!r} names a group of cubes; name one of them, such as {first.name!r}")
    return first
