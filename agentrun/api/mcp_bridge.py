"""An MCP server that passes its tools on to the episode API."""

import json
from collections.abc import Callable
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.stdio import stdio_server

from agentrun.client import ApiError, Client, RemoteEpisode, ToolError
from agentrun.episode.interface import Json
from agentrun.episode.schemas import portable
from agentrun.episode.view import offered_tools
from benchmark.contracts.task import TRACKS

INSTRUCTIONS = (
    "Call start_run, then next_episode. Read the task, gather evidence with the other tools, and end each task with "
    "submit, abstain or escalate. When the episode is closed call next_episode again, until it says finished. "
    "Under protocol 2 the brief's `tools` names the tools that fit its task, with their prices in credits."
)
_TEXT = {"type": "string"}
_RUN_OPTIONS: Json = {
    **dict.fromkeys(("agent", "task_set", "fault", "memory", "model"), _TEXT),
    **{name: {"type": "integer"} for name in ("limit", "seed", "protocol")},
    "cubes": {"type": "array", "items": _TEXT},
    "tracks": {"type": "array", "items": {**_TEXT, "enum": list(TRACKS)}},
    "budget": {**_TEXT, "enum": ["low", "standard", "high"]},
    "mode": {**_TEXT, "enum": ["oracle", "chain"]},
    "every_time": {"type": "boolean"},
}
_ITEMS_SHOWN = 20
_WHICH_EPISODE = {"type": "string", "description": "By default the one opened last."}


class Session:
    """One agent's place: its run, and the episodes that it holds."""

    def __init__(self, client: Client, run_id: str | None, protocol: int = 1) -> None:
        """Until an episode is open, the tools listed are all those of `protocol`."""
        self.client, self.run_id, self.protocol = client, run_id, protocol
        self.episode: RemoteEpisode | None = None
        self.briefs: dict[str, Json] = {}
        """Of each open episode's task, by the episode's id."""
        self.own: dict[str, tuple[Callable[..., Json], Json]] = {
            "list_task_sets": (self.list_task_sets, {}),
            "start_run": (self.start_run, _RUN_OPTIONS),
            "next_episode": (self.next_episode, {"run": _TEXT}),
            "another_episode": (self.another_episode, {}),
            "brief": (self.brief, {"episode": _WHICH_EPISODE}),
            "feedback": (self.feedback, {}),
        }

    def list_task_sets(self) -> Json:
        """Lists the newest task sets that a run can be started on."""
        return {"task_sets": self.client.task_sets()[:20]}

    def start_run(self, agent: str = "mcp-agent", **options: Any) -> Json:
        """Starts a run on a task_set, or on up to `limit` dev tasks of `cubes`, the server's named data. Tracks: T0
        questions on data, T1 nowcasts, T2 forecasts, T3 decisions, T4 messages. memory is frozen, autonomous or
        governed."""
        drawn = {} if "task_set" in options else {"protocol": self.protocol}
        self.run_id, self.episode, self.briefs = self.client.start_run(agent, **drawn | options), None, {}
        return {"run": self.run_id}

    def next_episode(self, run: str | None = None) -> Json:
        """Opens the next episode and gives its task; at the end, the scores. While the state is preparing, ask again.
        Name a run to resume it. A score is 0 at the floor and 1 at the oracle, and null where the two are equal."""
        return self._take(run or self.run_id, "next")

    def another_episode(self) -> Json:
        """Opens one more episode beside those that are open, if one is unrelated to them. Then give each tool the
        `episode` that it is for."""
        return self._take(self.run_id, "another")

    def _take(self, run_id: str | None, route: str) -> Json:
        if not run_id or not run_id.replace("-", "").isalnum():
            raise ToolError("call start_run first, or name a run by its id")
        reply = self.client.request("POST", f"runs/{run_id}/{route}/")
        if run_id != self.run_id or (route == "next" and not reply["episode"]):
            self.run_id, self.episode, self.briefs = run_id, None, {}
        if reply["episode"]:
            self.episode = RemoteEpisode(self.client, reply["episode"])
            self.briefs[reply["episode"]], self.protocol = reply["brief"], reply["brief"].get("protocol", 1)
            return {"episode": reply["episode"], **reply["brief"]}
        found = self.client.run(run_id)
        scores = {name: track["score"] for name, track in (found["summary"] or {}).get("tracks", {}).items()}
        return {
            # The run may have become ready since it was asked for an episode.
            "state": "preparing" if reply["state"] == "preparing" else found["state"],
            "error": found["error"],
            "scores": scores,
            "items": (found["items"] or [])[:_ITEMS_SHOWN],
        }

    def brief(self, episode: str | None = None) -> Json:
        """The open task, its answer's schema, the claims that it may read, and the budget left."""
        return self._open(episode).brief()

    def feedback(self) -> Json:
        """The truths and scores of your earlier tasks that have arrived since you last asked. It is free."""
        if not self.run_id:
            raise ToolError("call start_run first")
        return {"truths": self.client.feedback(self.run_id)}

    def _open(self, named: object = None) -> RemoteEpisode:
        if named is not None:
            if not isinstance(named, str) or named not in self.briefs:
                raise ToolError(
                    f"{named!r} is not an open episode; there are: {', '.join(self.briefs) or 'none'}"
                )
            return RemoteEpisode(self.client, named)
        if self.episode is None:
            raise ToolError("no episode is open; call next_episode")
        return self.episode

    def _play(self, tool: str, arguments: Json) -> Json:
        episode = self._open(arguments.get("episode"))
        result = episode.call(tool, **{name: value for name, value in arguments.items() if name != "episode"})
        if result.get("closed"):
            self.briefs.pop(episode.id, None)
        elif "outcome" in result:
            result["next_task"] = self.briefs[episode.id] = episode.brief()
        return result

    def _episode_tools(self) -> list[Json]:
        briefs, described = list(self.briefs.values()), self.client.tools(self.protocol)
        if len(briefs) < 2:
            return offered_tools(briefs[0], described) if briefs else described
        names = {tool["name"] for brief in briefs for tool in offered_tools(brief, described)}
        return [
            tool
            | {
                "schema": tool["schema"]
                | {"properties": tool["schema"]["properties"] | {"episode": _WHICH_EPISODE}}
            }
            for tool in described
            if tool["name"] in names
        ]

    def tools(self) -> list[types.Tool]:
        own = [
            types.Tool(
                name=name,
                description=" ".join((method.__doc__ or "").split()),
                input_schema={"type": "object", "properties": properties},
            )
            for name, (method, properties) in self.own.items()
        ]
        return own + [
            types.Tool(name=t["name"], description=t["description"], input_schema=portable(t["schema"]))
            for t in self._episode_tools()
        ]

    def call(self, name: str, arguments: Json) -> types.CallToolResult:
        try:
            if name in self.own and (unknown := arguments.keys() - self.own[name][1].keys()):
                taken = ", ".join(self.own[name][1]) or "none"
                raise ToolError(f"{name} has no argument {min(unknown)!r}; it takes: {taken}")
            result = self.own[name][0](**arguments) if name in self.own else self._play(name, arguments)
        except (ToolError, ApiError) as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        picture = result.pop("png", None)
        text = types.TextContent(text=json.dumps(result, ensure_ascii=False, separators=(",", ":")))
        if picture:  # Given structured content, common clients show nothing else.
            return types.CallToolResult(
                content=[text, types.ImageContent(data=picture, mime_type="image/png")]
            )
        return types.CallToolResult(content=[text], structured_content=result)


def serve(client: Client, run_id: str | None = None, protocol: int = 1) -> None:
    """On standard input and output, until the other side closes them."""
    session = Session(client, run_id, protocol)

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=await anyio.to_thread.run_sync(session.tools))

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        held = dict(session.briefs)
        result = await anyio.to_thread.run_sync(session.call, params.name, params.arguments or {})
        if session.briefs and session.briefs != held and (session.protocol > 1 or len(session.briefs) > 1):
            await context.session.send_tool_list_changed()
        return result

    async def run() -> None:
        server = Server(
            "weather-reliability-bench",
            instructions=INSTRUCTIONS,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        async with stdio_server() as (reading, writing):
            options = server.create_initialization_options(NotificationOptions(tools_changed=True))
            await server.run(reading, writing, options)

    anyio.run(run)
