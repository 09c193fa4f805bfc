"""An Inspect AI task in which the model works through a run on a server. For a suite, use agentrun/weather.

Set WRB_URL and WRB_TOKEN, then: inspect eval examples/inspect_task.py --model PROVIDER/MODEL
"""

import json

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef
from inspect_ai.tool import ToolError as InspectToolError

from agentrun.client import Client, RemoteEpisode, ToolError


def episode_tool(episode: RemoteEpisode) -> Tool:
    async def call(tool: str, arguments: str) -> list[ContentText | ContentImage]:
        """Runs one of the episode's tools.

        Args:
            tool: The tool's name.
            arguments: A JSON object.
        """
        try:
            result = episode.call(tool, **json.loads(arguments))
        except (ToolError, ValueError, TypeError) as error:
            raise InspectToolError(str(error)) from None
        maps = [ContentImage(image=f"data:image/png;base64,{result.pop('png')}")] if "png" in result else []
        return [ContentText(text=json.dumps(result)), *maps]

    return ToolDef(call, name="call").as_tool()


@solver
def play_run(track: str, limit: int) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        client = Client()
        run = client.start_run("inspect-agent", tracks=[track], limit=limit, model=str(state.model))
        for episode in client.episodes(run):
            state.tools = [episode_tool(episode)]
            opening = (
                state.input_text,
                f"The tools: {json.dumps(episode.tools())}",
                json.dumps(episode.brief()),
            )
            state.messages = [ChatMessageUser(content=text) for text in opening]
            state = await generate(state)
            if not episode.brief()["closed"]:
                client.request(
                    "POST", f"episodes/{episode.id}/crash/", {"reason": "The model stopped early."}
                )
        state.metadata["summary"] = client.run(run)["summary"]
        return state

    return solve


@scorer(metrics=[mean()])
def track_score(track: str) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        value = state.metadata["summary"]["tracks"][track]["score"]
        return Score(value=float("nan") if value is None else value)

    return score


@task
def weather(track: str = "T1", limit: int = 1) -> Task:
    prompt = "Answer each weather task with the tools, and end it with submit, abstain or escalate."
    return Task(dataset=[Sample(input=prompt)], solver=play_run(track, limit), scorer=track_score(track))
