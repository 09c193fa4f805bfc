"""One request and its reply, in Inspect AI's terms."""

import json
from typing import Any

from inspect_ai import model as inspect
from inspect_ai import tool as inspect_tool
from inspect_ai.model._assistant_internal import (
    dump_sample_assistant_internal,
    init_sample_assistant_internal,
)
from inspect_ai.util import JSONSchema

from agentrun.episode.interface import Json
from agentrun.episode.schemas import portable, without_bounds_over
from agentrun.llm.endpoints import dialect
from agentrun.llm.messages import Message, Reply, Request, ToolCall, TooLong
from agentrun.llm.settings import Settings

_ANSWER_TOOL = "answer"
_FORMS_BY_TOOL = ("anthropic", "deepseek")
"""Their own structured output takes too few schemas."""
_LARGEST_BOUND = 500
"""llama.cpp unrolls a bound into its grammar and fails on a large one. The reply's reader still checks it."""


def _sendable(schema: Json) -> Json:
    return without_bounds_over(portable(schema), _LARGEST_BOUND)


def tool_parameters(schema: Json) -> inspect_tool.ToolParams:
    return inspect_tool.ToolParams.model_validate({"additionalProperties": None, **_sendable(schema)})


def _tool(name: str, description: str, schema: Json) -> inspect_tool.ToolInfo:
    return inspect_tool.ToolInfo(name=name, description=description, parameters=tool_parameters(schema))


def _message(message: Message) -> inspect.ChatMessage:
    if message.state:
        init_sample_assistant_internal(message.state["provider"])
        return inspect.ChatMessageAssistant.model_validate(message.state["message"])
    if message.role == "tool":
        return inspect.ChatMessageTool(content=message.text, tool_call_id=message.call_id)
    if message.role == "assistant":
        calls = [inspect_tool.ToolCall(call.id, call.name, call.arguments or {}) for call in message.calls]
        return inspect.ChatMessageAssistant(content=message.text, tool_calls=calls or None)
    images = [inspect.ContentImage(image=f"data:image/png;base64,{image}") for image in message.images]
    return inspect.ChatMessageUser(
        content=[inspect.ContentText(text=message.text), *images] if images else message.text
    )


async def exchange(model: inspect.Model, settings: Settings, request: Request) -> Reply:
    # Inspect keeps some reasoning state beside the messages. It travels with ours, so that it ends with them.
    init_sample_assistant_internal()
    config = inspect.GenerateConfig(
        max_tokens=settings.max_tokens,
        temperature=settings.temperature,
        reasoning_effort=settings.effort,
        reasoning_summary="none",  # Otherwise it sends a request to find out whether summaries are allowed.
        reasoning_history="all",
        max_retries=0,
        max_connections=10_000,
    )
    system, choice = request.system, None
    tools = [_tool(tool["name"], tool["description"], tool["schema"]) for tool in request.tools]
    if request.json_schema and dialect(settings) in _FORMS_BY_TOOL:
        # Inspect forces the call only on a model that allows it, so the prompt asks for it too.
        tools, choice = (
            [_tool(_ANSWER_TOOL, "Takes your reply.", request.json_schema)],
            inspect_tool.ToolFunction(_ANSWER_TOOL),
        )
        system += f"\nReply by calling {_ANSWER_TOOL}."
    elif request.json_schema:
        schema = JSONSchema.model_validate(_sendable(request.json_schema))
        config.response_schema = inspect.ResponseSchema(name=_ANSWER_TOOL, json_schema=schema, strict=False)
    opening = [inspect.ChatMessageSystem(content=system)] if system else []
    output = await model.generate([*opening, *map(_message, request.messages)], tools, choice, config)
    if output.stop_reason == "model_length":
        status = "" if output.usage else " (status 400)"
        raise TooLong(
            f"the request does not fit the context of {settings.model}{status}: {output.completion[:300]}"
        )
    return _reply(output, settings, is_form=bool(request.json_schema))


def _reply(output: inspect.ModelOutput, settings: Settings, *, is_form: bool) -> Reply:
    message, usage = output.message, output.usage or inspect.ModelUsage()
    calls = tuple(
        ToolCall(id=call.id, name=call.function, arguments=None if call.parse_error else call.arguments)
        for call in message.tool_calls or ()
    )
    said: dict[str, Any] = {"text": message.text, "calls": calls}
    if is_form and calls:
        said = {"text": json.dumps(calls[0].arguments)}
    elif calls or message.text:
        said["state"] = {
            "message": message.model_dump(mode="json"),
            "provider": dump_sample_assistant_internal(),
        }
    cached = usage.input_tokens_cache_read or 0
    return Reply(
        **said,
        snapshot=output.model or settings.model,
        input_tokens=usage.input_tokens + cached + (usage.input_tokens_cache_write or 0),
        cached_tokens=cached,
        output_tokens=usage.output_tokens,
        truncated=output.stop_reason == "max_tokens",
    )
