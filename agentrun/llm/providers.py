"""The two wire formats. The vendors' clients do the time-outs, and the back-off on 429 and 5xx."""

import json
import re
from collections.abc import Callable
from typing import Any

from agentrun.llm.messages import Message, ModelUnavailable, Reply, Request, ToolCall, TooLong
from agentrun.llm.settings import Settings

Json = dict[str, Any]
_ANSWER_TOOL = "answer"
_LARGEST_BOUND = 500
_TOO_LONG = re.compile("context[ _](length|size|window)|prompt is too long", re.IGNORECASE)
"""The servers share no error code for it."""


def _openai_message(message: Message) -> Json:
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": message.call_id, "content": message.text}
    images = [
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{i}"}} for i in message.images
    ]
    calls = [
        {
            "id": c.id,
            "type": "function",
            "function": {"name": c.name, "arguments": json.dumps(c.arguments or {})},
        }
        for c in message.calls
    ]
    content = [{"type": "text", "text": message.text}, *images] if images else message.text
    return {"role": message.role, "content": content, **({"tool_calls": calls} if calls else {})}


def _object(text: str) -> Json | None:
    try:
        value = json.loads(text or "{}")
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _loosened(schema: Any) -> Any:
    """llama.cpp unrolls a bound into its grammar and fails on a large one. The reply's reader still checks it."""
    if isinstance(schema, list):
        return list(map(_loosened, schema))
    if not isinstance(schema, dict):
        return schema
    return {
        key: _loosened(value)
        for key, value in schema.items()
        if not (key in ("maxLength", "maxItems") and isinstance(value, int) and value > _LARGEST_BOUND)
    }


def _ask_openai(client: Any, settings: Settings, request: Request) -> Reply:
    system = [{"role": "system", "content": request.system}] if request.system else []
    body: Json = {"messages": [*system, *map(_openai_message, request.messages)]}
    if request.tools:
        functions = (
            {"name": t["name"], "description": t["description"], "parameters": _loosened(t["schema"])}
            for t in request.tools
        )
        body["tools"] = [{"type": "function", "function": function} for function in functions]
    if request.json_schema:
        form = {"name": _ANSWER_TOOL, "schema": _loosened(request.json_schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": form}
    answer = client.chat.completions.create(
        model=settings.model,
        max_completion_tokens=settings.max_tokens,
        extra_body=_sampling(settings),
        **body,
    )
    choice = answer.choices[0]
    return Reply(
        text=choice.message.content or "",
        calls=tuple(
            ToolCall(id=call.id, name=call.function.name, arguments=_object(call.function.arguments))
            for call in choice.message.tool_calls or ()
        ),
        snapshot=answer.model or settings.model,
        input_tokens=answer.usage.prompt_tokens if answer.usage else 0,
        output_tokens=answer.usage.completion_tokens if answer.usage else 0,
        truncated=choice.finish_reason == "length",
    )


def _sampling(settings: Settings) -> Json:
    """Unset, it is not sent: some models refuse any temperature."""
    return {} if settings.temperature is None else {"temperature": settings.temperature}


def _anthropic_message(message: Message) -> Json:
    if message.role == "tool":
        result = {"type": "tool_result", "tool_use_id": message.call_id, "content": message.text}
        return {"role": "user", "content": [result]}
    sources = ({"type": "base64", "media_type": "image/png", "data": image} for image in message.images)
    blocks: list[Json] = [{"type": "image", "source": source} for source in sources]
    if message.text or not (blocks or message.calls):
        blocks.append({"type": "text", "text": message.text or "(nothing)"})
    blocks += [
        {"type": "tool_use", "id": c.id, "name": c.name, "input": c.arguments or {}} for c in message.calls
    ]
    return {"role": message.role, "content": blocks}


def _ask_anthropic(client: Any, settings: Settings, request: Request) -> Reply:
    body: Json = {"messages": list(map(_anthropic_message, request.messages))}
    if request.system:
        body["system"] = request.system
    if request.json_schema:
        body["tools"] = [{"name": _ANSWER_TOOL, "input_schema": request.json_schema}]
        body["tool_choice"] = {"type": "tool", "name": _ANSWER_TOOL}
    elif request.tools:
        body["tools"] = [
            {"name": t["name"], "description": t["description"], "input_schema": t["schema"]}
            for t in request.tools
        ]
    answer = client.messages.create(
        model=settings.model, max_tokens=settings.max_tokens, extra_body=_sampling(settings), **body
    )
    text = "".join(block.text for block in answer.content if block.type == "text")
    calls = tuple(
        ToolCall(id=b.id, name=b.name, arguments=b.input) for b in answer.content if b.type == "tool_use"
    )
    if request.json_schema and calls:
        text, calls = json.dumps(calls[0].arguments), ()
    return Reply(
        text=text,
        calls=calls,
        snapshot=answer.model,
        input_tokens=answer.usage.input_tokens,
        output_tokens=answer.usage.output_tokens,
        truncated=answer.stop_reason == "max_tokens",
    )


def send(settings: Settings, request: Request) -> Reply:
    key = settings.key.get_secret_value()
    # Always a key, so that the client never sends this server one that it found in the environment.
    options: Json = {"base_url": str(settings.url), "api_key": key or "none"}
    options |= {"timeout": settings.timeout, "max_retries": settings.retries}
    client: Any
    ask: Callable[[Any, Settings, Request], Reply]
    failure: type[Exception]
    if settings.provider == "anthropic":
        import anthropic

        client, ask, failure = anthropic.Anthropic(**options), _ask_anthropic, anthropic.AnthropicError
    else:
        import openai

        client, ask, failure = openai.OpenAI(**options), _ask_openai, openai.OpenAIError
    try:
        with client:
            return ask(client, settings, request)
    except failure as error:
        cause = str(error).replace(key, "[key]") if key else str(error)
        kind = (
            TooLong
            if getattr(error, "status_code", 0) == 400 and _TOO_LONG.search(cause)
            else ModelUnavailable
        )
        raise kind(f"the server of {settings.model} failed: {cause[:500]}") from None
    except (AttributeError, IndexError, TypeError, ValueError):
        raise ModelUnavailable(f"WRB_LLM_URL did not answer in the {settings.provider} format") from None
