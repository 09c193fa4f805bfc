import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from benchmark.contracts.errors import Refusal
from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "Check an evidence certificate, without a database."
    needs_database = False

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def run(self, **options: Any) -> dict[str, Any]:
        from agentrun.ledger.certificate import check_certificate

        try:
            certificate = json.loads(options["file"].read_bytes())
            return {"faults": check_certificate(certificate), "head": certificate.get("head")}
        except (OSError, ValueError, RecursionError, Refusal) as error:
            raise Refusal(f"{options['file']}: {error}") from None

    def describe(self, document: dict[str, Any]) -> str:
        return (
            "\n".join(document["faults"]) or f"The certificate holds. Its ledger ends in {document['head']}."
        )

    def failed(self, document: dict[str, Any]) -> bool:
        return bool(document["faults"])
