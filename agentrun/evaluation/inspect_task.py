"""A suite as an Inspect AI task: `inspect eval agentrun/weather --model PROVIDER/NAME`.

Inspect imports this module whenever it starts, so the tools and the scorers are imported only on use.
"""

from typing import TYPE_CHECKING, Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    ContentImage,
    ContentText,
    ModelOutput,
    get_model,
)
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolInfo

from agentrun.controller.conversation import SYSTEM, Manner
from agentrun.episode.interface import Json
from agentrun.episode.toolbox import described_tools
from agentrun.episode.view import brief_text, result_text, tools_for_a_model
from agentrun.llm.client import CUT_REPLIES
from agentrun.llm.exchange import tool_parameters
from benchmark.contracts.protocol import Protocol

if TYPE_CHECKING:
    from agentrun.evaluation.environment import Environment, Step, SteppedEpisode


async def _whole_reply(messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
    """A sample whose replies are cut off ends in an error, and is not scored."""
    for cuts in range(CUT_REPLIES):
        notes = [ChatMessageUser(content="Your reply was cut off. Reply more briefly.")] * cuts
        if (output := await get_model().generate([*messages, *notes], tools)).stop_reason != "max_tokens":
            return output
    raise RuntimeError(f"{CUT_REPLIES} replies in a row were cut off; raise --max-tokens")


async def _play_task(episode: "SteppedEpisode", state: TaskState, *, images: bool) -> "Step":
    """As the `direct-tools` baseline does, with a conversation for each task."""
    brief = episode.open_task()["brief"]
    tools = [
        ToolInfo(
            name=tool["name"], description=tool["description"], parameters=tool_parameters(tool["schema"])
        )
        for tool in tools_for_a_model(brief, described_tools(brief["protocol"]), images=images)
    ]
    start, reason = len(state.messages), f"The model gave no answer in {Manner.turns} turns."
    state.messages.append(ChatMessageUser(content=brief_text(brief)))
    for turn in range(Manner.turns):
        state.output = await _whole_reply([state.messages[0], *state.messages[start:]], tools)
        if state.output.stop_reason == "model_length":
            if not turn:
                raise RuntimeError("even the brief does not fit the model's context")
            reason = "The conversation outgrew the model's context."
            break
        state.messages.append(state.output.message)
        if usage := state.output.usage:
            used = {
                "input_tokens": usage.total_tokens - usage.output_tokens,
                "output_tokens": usage.output_tokens,
            }
            episode.report_tokens(**used)
        for call in state.output.message.tool_calls or ():
            step = episode.step(
                {"tool": call.function, "arguments": None if call.parse_error else call.arguments}
            )
            result = step.observation["result"]
            maps = (
                [ContentImage(image=f"data:image/png;base64,{result.pop('png')}")] if "png" in result else []
            )
            text = result_text(result, brief["protocol"])
            content: Any = [ContentText(text=text), *maps] if maps else text
            state.messages.append(
                ChatMessageTool(content=content, tool_call_id=call.id, function=call.function)
            )
            if step.info or "brief" in step.observation:
                return step
        if not state.output.message.tool_calls:
            state.messages.append(ChatMessageUser(content="Go on by calling a tool."))
    return episode.step({"tool": "abstain", "arguments": {"reason": reason}})


def _player(environment: "Environment", *, images: bool) -> Solver:
    @solver
    def forecaster() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            episode = environment.episode(state.metadata["index"])
            state.messages = [ChatMessageSystem(content=SYSTEM)]
            while not (step := await _play_task(episode, state, images=images)).info:
                continue
            state.store.set("reward", step.reward)
            state.store.set(
                "items", [item._asdict() | {"costs": item.costs._asdict()} for item in step.info["items"]]
            )
            return state

        return solve

    return forecaster()


@metric
def track_scores(protocol: Json) -> Metric:
    """Pooled by the benchmark's estimator: the mean of the samples' values is not a score."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        from benchmark.ranking import estimator
        from benchmark.ranking.item import Costs, ScoredItem

        rows = (row for one in scores for row in (one.score.metadata or {})["items"])
        items = [ScoredItem(**row | {"costs": Costs(**row["costs"])}) for row in rows]
        summary = estimator.summarise(items, Protocol.model_validate(protocol))
        found = {str(name): track.score for name, track in summary.tracks.items()} | {"gwas": summary.gwas}
        return {name: value for name, value in found.items() if value is not None}

    return compute


@scorer(metrics=[])
def utility_over_floor() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        if (items := state.store.get("items")) is None:
            raise RuntimeError("one of Inspect's limits ended the episode, which is no choice of the model's")
        outcomes = ", ".join(item["outcome"] for item in items)
        return Score(value=state.store.get("reward"), explanation=outcomes, metadata={"items": items})

    return score


def task_of(environment: "Environment", *, images: bool = False) -> Task:
    """A sample an episode."""
    samples = [
        Sample(planned.tasks[0].task.question, id=planned.id, metadata={"index": index})
        for index, planned in enumerate(environment.episodes)
    ]
    tasks = environment.tasks
    return Task(
        dataset=samples,
        solver=_player(environment, images=images),
        scorer=utility_over_floor(),
        metrics=[track_scores(tasks.protocol.model_dump(mode="json"))],
        metadata={"digest": tasks.suite_digest or tasks.key, "simulated": tasks.simulated},
    )


# Inspect adds the package's name only in an installed wheel, and not in a checkout.
@task(name="weather" if "site-packages" in __file__ else "agentrun/weather")
def weather(suite: str = "sim-1", split: str = "dev", images: bool = False, **options: Any) -> Task:
    """Any suite. The further options are those of `Environment.of_suite`; use `repeats`, not epochs."""
    from agentrun.evaluation.environment import Environment

    return task_of(Environment.of_suite(suite, split=split, **options), images=images)
