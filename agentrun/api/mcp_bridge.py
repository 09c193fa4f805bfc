"""An MCP server that passes its tools on to the episode API."""

import json
from collections.abc import Callable
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from agentrun.client import ApiError, Client, RemoteEpisode, ToolError
from agentrun.episode.interface import Json

INSTRUCTIONS = (
    "Call start_run, then next_episode. Read the task, gather evidence with the other tools, and end each task with "
    "submit, abstain or escalate. When the episode is closed call next_episode again, until it says finished."
)
_TEXT, _LIST = {"type": "string"}, {"type": "array", "items": {"type": "string"}}
_RUN_OPTIONS = {
    **dict.fromkeys(("agent", "task_set", "budget", "mode", "fault", "memory", "model"), _TEXT),
    **dict.fromkeys(("cubes", "tracks"), _LIST),
    **dict.fromkeys(("limit", "seed"), {"type": "integer"}),  # noqa: RUF024
    "every_time": {"type": "boolean"},
}


class Session:
    """One agent's place: its run, and the episode that the tools act on."""

    def __init__(self, client: Client, run_id: str | None) -> None:
        self.client, self.run_id = client, run_id
        self.episode: RemoteEpisode | None = None
        self.own: dict[str, tuple[Callable[..., Json], Json]] = {
            "list_task_sets": (self.list_task_sets, {}),
            "start_run": (self.start_run, _RUN_OPTIONS),
            "next_episode": (self.next_episode, {"run": _TEXT}),
            "brief": (self.brief, {}),
            "feedback": (self.feedback, {}),
        }

    def list_task_sets(self) -> Json:
        """Lists the newest task sets that a run can be started on."""
        return {"task_sets": self.client.task_sets()[:20]}

    def start_run(self, agent: str = "mcp-agent", **options: Any) -> Json:
        """Starts a run on a task_set, or on up to `limit` dev tasks. memory is frozen, autonomous or governed."""
        self.run_id, self.episode = self.client.start_run(agent, **options), None
        return {"run": self.run_id}

    def next_episode(self, run: str | None = None) -> Json:
        """Opens the next episode and gives its task; at the end, the scores. Name a run to resume it."""
        if not (run_id := run or self.run_id) or not run_id.replace("-", "").isalnum():
            raise ToolError("call start_run first, or name a run by its id")
        reply = self.client.request("POST", f"runs/{run_id}/next/")
        self.run_id, self.episode = (
            run_id,
            RemoteEpisode(self.client, reply["episode"]) if reply["episode"] else None,
        )
        if reply["brief"]:
            return dict(reply["brief"])
        found = self.client.run(run_id)
        scores = {name: track["score"] for name, track in (found["summary"] or {}).get("tracks", {}).items()}
        return {"state": found["state"], "error": found["error"], "scores": scores}

    def brief(self) -> Json:
        """The open task, its answer's schema, the claims that it may read, and the budget left."""
        return self._open().brief()

    def feedback(self) -> Json:
        """The truths and scores of your earlier tasks that have arrived since you last asked. It is free."""
        if not self.run_id:
            raise ToolError("call start_run first")
        return {"truths": self.client.feedback(self.run_id)}

    def _open(self) -> RemoteEpisode:
        if self.episode is None:
            raise ToolError("no episode is open; call next_episode")
        return self.episode

    def tools(self) -> list[types.Tool]:
        own = [
            types.Tool(
                name=name,
                description=method.__doc__,
                input_schema={"type": "object", "properties": properties},
            )
            for name, (method, properties) in self.own.items()
        ]
        return own + [
            types.Tool(name=t["name"], description=t["description"], input_schema=t["schema"])
            for t in self.client.tools()
        ]

    def call(self, name: str, arguments: Json) -> types.CallToolResult:
        try:
            if name in self.own and (unknown := arguments.keys() - self.own[name][1].keys()):
                raise ToolError(f"{name} has no argument {min(unknown)!r}")
            result = (
                self.own[name][0](**arguments) if name in self.own else self._open().call(name, **arguments)
            )
        except (ToolError, ApiError) as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        pictures = (
            [types.ImageContent(data=result.pop("png"), mime_type="image/png")] if "png" in result else []
        )
        text = types.TextContent(text=json.dumps(result, ensure_ascii=False))
        return types.CallToolResult(content=[text, *pictures], structured_content=result)


def serve(client: Client, run_id: str | None = None) -> None:
    """On standard input and output, until the other side closes them."""
    session = Session(client, run_id)

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=await anyio.to_thread.run_sync(session.tools))

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        return await anyio.to_thread.run_sync(session.call, params.name, params.arguments or {})

    async def run() -> None:
        server = Server(
            "weather-reliability-bench",
            instructions=INSTRUCTIONS,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)
