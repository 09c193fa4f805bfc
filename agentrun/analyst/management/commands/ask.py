from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from benchmark.readers import corrections
from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Asks the analyst one question about climate files, in Chinese or English."
    needs_database = False

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("question")
        parser.add_argument(
            "--data",
            nargs="+",
            action="extend",
            required=True,
            metavar="FILE",
            help="netCDF, Zarr, GRIB, GHCN-Daily, CSV or Excel",
        )
        parser.add_argument(
            "--units", help="the units of a variable whose file states none, such as K or mm/day"
        )
        parser.add_argument(
            "--polygon", metavar="FILE", help="a GeoJSON outline, which the question names by the file's stem"
        )
        corrections.add_options(parser)

    def run(self, **options: Any) -> dict[str, Any]:
        from dataclasses import replace
        from pathlib import Path

        from agentrun.analyst.data.opening import open_files
        from agentrun.analyst.data.places import Place, read_outline
        from agentrun.analyst.engine.query import Context
        from agentrun.analyst.engine.turns import ask
        from agentrun.llm import configured, connect
        from benchmark.contracts.errors import Refusal

        data = open_files(
            options["data"],
            cache=settings.WRB_HOME / "cache" / "analyst",
            corrections=corrections.from_options(options),
        )
        if options["polygon"]:
            file = Path(options["polygon"])
            if not file.is_file():
                raise Refusal(f"{file}: there is no such file")
            data = replace(
                data, regions=[Place((file.stem,), geojson=read_outline(file.read_bytes(), str(file)))]
            )
        context = Context(
            units=dict.fromkeys(data.variables, corrections.typed(options["units"]))
            if options["units"]
            else {}
        )
        reply = ask(
            corrections.typed(options["question"]), data, context, model=connect() if configured() else None
        )
        layers = {name: "".join(piece.text for piece in pieces) for name, pieces in reply.layers.items()}
        return reply.model_dump(exclude={"context", "pieces"}) | {"layers": layers}

    def describe(self, document: dict[str, Any]) -> str:
        options = (f"  - {option}" for option in document["options"])
        faults = (f"The language model was set aside: {fault}" for fault in document["objections"])
        return "\n".join([document["answer"], *options, *faults])
