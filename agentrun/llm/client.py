"""A model with its accounts, caps and recordings."""

import json
import threading
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from agentrun.episode.clock import off_the_clock
from agentrun.llm.messages import BadReply, Message, ModelUnavailable, Reply, Request, ToolCall, Truncated
from agentrun.llm.providers import send
from agentrun.llm.settings import Settings
from benchmark.contracts.base import canonical_json, digest

Form = TypeVar("Form", bound=BaseModel)
Prompt = str | Sequence[Message]
RECORDING_FORMAT = 1
CUT_REPLIES = 3
"""So many in a row stop the run."""
_TRIAL_TOOL = {"name": "ready", "description": "Says that you are ready.", "schema": {"type": "object"}}
_counting = threading.Lock()


@dataclass
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0.0
    snapshots: set[str] = field(default_factory=set)
    prompts: set[str] = field(default_factory=set)
    """The system prompts that were sent."""
    cached_tokens: int = 0

    def add(self, reply: Reply, dollars: float, system: str) -> None:
        with _counting:
            self.input_tokens += reply.input_tokens
            self.output_tokens += reply.output_tokens
            self.cached_tokens += reply.cached_tokens
            self.dollars += dollars
            self.snapshots.add(reply.snapshot)
            self.prompts.add(system)


class LanguageModel:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.usage = Usage()
        self._whole: Usage | None = None

    def for_episode(self) -> "LanguageModel":
        """With a count of its own, which also goes to this model's. The caps hold for this model's."""
        part = LanguageModel(self.settings)
        part._whole = self.usage
        return part

    def try_out(self) -> None:
        """Sends one short request with a tool, and raises `ModelUnavailable` unless a whole reply comes."""
        if not self.settings.replay:
            trial = LanguageModel(self.settings.model_copy(update={"record": None}))
            trial.usage = self.usage
            trial.chat("Say that you are ready.", tools=[_TRIAL_TOOL])

    def chat(self, prompt: Prompt, *, system: str = "", tools: Sequence[dict[str, Any]] = ()) -> Reply:
        """A tool has `name`, `description` and `schema`. The reply has the same form in both tool modes."""
        if tools and self.settings.tools == "json":
            return self._call_by_json(_messages(prompt), system, tools)
        return self._complete(Request(system=system, messages=_messages(prompt), tools=tuple(tools)))

    def fill(self, form: type[Form], prompt: Prompt, *, system: str = "") -> Form:
        """Constrains the reply to the form's schema. Asks once more if it does not fit, then raises `BadReply`."""
        messages = _messages(prompt)
        for _ in range(2):
            reply = self._complete(
                Request(system=system, messages=messages, json_schema=form.model_json_schema())
            )
            try:
                return form.model_validate_json(reply.text)
            except ValidationError as error:
                fault = error.errors()[0]
                cause = f"{'.'.join(map(str, fault['loc'])) or 'the reply'}: {fault['msg']}"
            messages = (*messages, reply.message, Message(role="user", text=f"That does not fit. {cause}"))
        raise BadReply(f"{self.settings.model} gave no valid {form.__name__}: {cause}")

    def _call_by_json(
        self, messages: Sequence[Message], system: str, tools: Sequence[dict[str, Any]]
    ) -> Reply:
        """For servers and models without tool calls: the reply is one JSON object that names a tool."""
        listing = "\n".join(f"{t['name']}: {t['description']} {canonical_json(t['schema'])}" for t in tools)
        system += f'\nReply with {{"tool": NAME, "arguments": {{...}}}}. The tools:\n{listing}'
        fields = {"tool": {"enum": [tool["name"] for tool in tools]}, "arguments": {"type": "object"}}
        schema = {"type": "object", "properties": fields, "required": list(fields)}
        plain = tuple(map(_plain, messages))
        reply = self._complete(Request(system=system, messages=plain, json_schema=schema))
        try:
            chosen = json.loads(reply.text)
            name, arguments = chosen["tool"], chosen.get("arguments")
            call = ToolCall(
                id=f"call-{len(messages)}",
                name=name,
                arguments=arguments if isinstance(arguments, dict) else None,
            )
        except (ValueError, KeyError, TypeError):
            return reply
        if tool := next((tool for tool in tools if tool["name"] == call.name), None):
            call = self._fit_arguments(call, tool["schema"], system, (*plain, reply.message))
        return reply.model_copy(update={"text": "", "calls": (call,), "state": None})

    def _fit_arguments(
        self, call: ToolCall, schema: dict[str, Any], system: str, messages: tuple[Message, ...]
    ) -> ToolCall:
        """One schema that ties each tool to its arguments needs a union at its root, which not every server takes."""
        from jsonschema import Draft202012Validator

        if Draft202012Validator(schema).is_valid(call.arguments):
            return call
        again = Message(role="user", text=f"Those do not fit {call.name}. Reply with its arguments alone.")
        reply = self._complete(Request(system=system, messages=(*messages, again), json_schema=schema))
        try:
            return ToolCall(id=call.id, name=call.name, arguments=json.loads(reply.text))
        except ValueError:
            return call

    def _complete(self, request: Request) -> Reply:
        """A reply that was cut off is paid for and thrown away: half a call is not the model's choice."""
        limit = f"the limit of {self.settings.max_tokens:,} tokens"
        note = Message(role="user", text=f"Your reply was cut off at {limit}. Reply more briefly.")
        for _ in range(CUT_REPLIES):
            if not (reply := self._paid(request)).truncated:
                return reply
            request = request.model_copy(update={"messages": (*request.messages, note)})
        raise Truncated(
            f"{CUT_REPLIES} replies of {self.settings.model} in a row were cut off at {limit}; "
            "raise WRB_LLM_MAX_TOKENS, or lower WRB_LLM_EFFORT"
        )

    def _paid(self, request: Request) -> Reply:
        settings, usage = self.settings, self._whole or self.usage
        if settings.token_cap and usage.input_tokens + usage.output_tokens >= settings.token_cap:
            raise ModelUnavailable(f"the cap of {settings.token_cap:,} tokens (WRB_LLM_TOKEN_CAP) is reached")
        if settings.dollar_cap and usage.dollars >= settings.dollar_cap:
            raise ModelUnavailable(f"the cap of ${settings.dollar_cap:g} (WRB_LLM_DOLLAR_CAP) is reached")
        try:
            with off_the_clock():
                reply = self._recorded(request)
        except OSError as error:
            raise ModelUnavailable(f"the folder of recordings cannot be used: {error}") from None
        if (settings.token_cap or settings.dollar_cap) and not reply.input_tokens + reply.output_tokens:
            raise ModelUnavailable(f"the server of {settings.model} counts no tokens, so no cap can be kept")
        dollars = settings.dollars(reply.input_tokens, reply.output_tokens, reply.cached_tokens)
        for account in filter(None, (self.usage, self._whole)):
            account.add(reply, dollars, request.system)
        return reply

    def _recorded(self, request: Request) -> Reply:
        """One file a request, so that workers can share a folder. A request on record is not sent again."""
        settings = self.settings
        if not (folder := settings.replay or settings.record):
            return send(settings, request)
        asked = {"format": RECORDING_FORMAT, "settings": settings.public(), "request": request.model_dump()}
        path = folder / f"{digest(canonical_json(asked))}.json"
        if settings.replay and not path.exists():
            # Replay needs no WRB_LLM_URL, without which a server's own name may pass for PROVIDER/NAME.
            served = {**settings.public(), "provider": "openai"}
            others = ({**asked, "settings": served | limit} for limit in ({}, {"max_tokens": 2048}))
            paths = (folder / f"{digest(canonical_json(other))}.json" for other in others)
            path = next((other for other in paths if other.exists()), path)
        if path.exists():
            try:
                return Reply.model_validate(json.loads(path.read_text("utf-8"))["reply"])
            except (ValueError, KeyError, TypeError):
                raise ModelUnavailable(f"{path} is not a recording; delete it and record again") from None
        if settings.replay:
            raise ModelUnavailable(f"{folder} has no recording of this request to {settings.model}")
        folder.mkdir(parents=True, exist_ok=True)
        reply = send(settings, request)
        draft = folder / f".{uuid.uuid4()}"
        draft.write_text(canonical_json({**asked, "reply": reply.model_dump()}), "utf-8")
        draft.replace(path)
        return reply


def _messages(prompt: Prompt) -> tuple[Message, ...]:
    return (Message(role="user", text=prompt),) if isinstance(prompt, str) else tuple(prompt)


def _plain(message: Message) -> Message:
    calls = "".join(json.dumps({"tool": call.name, "arguments": call.arguments}) for call in message.calls)
    role = "user" if message.role == "tool" else message.role
    return Message(role=role, text=message.text + calls, images=message.images)


def connect(model: str = "") -> LanguageModel:
    """`model` overrides WRB_LLM_MODEL. Raises `NoModel` if there is none, and sends nothing."""
    return LanguageModel(Settings.from_environment(model))
