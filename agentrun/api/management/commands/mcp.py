from argparse import ArgumentParser
from typing import Any

from benchmark.contracts.errors import Refusal
from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = (
        "Serve the episode API as an MCP server on standard input and output. The token comes from WRB_TOKEN."
    )
    needs_database = False

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--url", help="of the running server; default: WRB_URL")
        parser.add_argument("--run", help="a run to resume")
        parser.add_argument(
            "--protocol",
            type=int,
            choices=[1, 2],
            default=1,
            help="of new runs, and of the tools first listed",
        )

    def run(self, **options: Any) -> dict[str, Any]:
        from agentrun.api.mcp_bridge import serve
        from agentrun.client import ApiError, Client

        try:
            client = Client(options["url"])
            client.tools()
        except ApiError as error:
            raise Refusal(str(error)) from None
        serve(client, options["run"], options["protocol"])
        return {}
