"""From settings to one of Inspect AI's models, which follow each provider's rules. Nothing is sent from here."""

import os
import re
from typing import Any, cast

from inspect_ai.model import ChatMessage, ChatMessageAssistant, Model, get_model, modelapi
from inspect_ai.model._providers.openai_compatible import OpenAICompatibleAPI

from agentrun.llm.settings import KEY_VARIABLES, NoModel, Settings

_GEMINI_URL = "https://generativelanguage.googleapis.com/v1beta/openai"
_OLLAMA_PORT = 11434
_LARGEST_UNSTREAMED = 20_000
"""Anthropic's client wants a longer reply streamed."""


@modelapi(name="wrb-compatible")
class _CompatibleServer(OpenAICompatibleAPI):
    """Any server in the Chat Completions format. Gemini's signature on a call goes back with that call."""

    @property
    def schema_exclude_fields(self) -> None:
        """A small model needs a schema's bounds, or it may never end a text."""

    def service_model_name(self) -> str:
        return self.model_name

    def chat_choices_from_completion(self, completion: Any, tools: Any) -> Any:
        # Some servers leave these out.
        completion.model = completion.model or self.model_name
        if completion.usage and completion.usage.total_tokens is None:
            completion.usage.total_tokens = 0
        choices = super().chat_choices_from_completion(completion, tools)
        for choice, sent in zip(choices, completion.choices, strict=True):
            signatures = [getattr(call, "extra_content", None) for call in sent.message.tool_calls or ()]
            choice.message.metadata = {"extra_content": signatures}
        return choices

    async def messages_to_openai(self, input: list[ChatMessage]) -> Any:
        written = cast(list[dict[str, Any]], await super().messages_to_openai(input))
        for message, sent in zip(input, written, strict=True):
            if isinstance(message, ChatMessageAssistant) and message.metadata:
                for call, extra in zip(
                    sent.get("tool_calls", ()), message.metadata["extra_content"], strict=False
                ):
                    call |= {"extra_content": extra} if extra else {}
        return written


def dialect(settings: Settings) -> str:
    """Whose rules the server follows: a provider's, or just `compatible`."""
    if settings.provider != "openai" or not settings.url:
        return settings.provider
    if settings.url.host == "api.openai.com" or re.match(r"gpt-[5-9]\b", settings.model):
        return "openai"
    if settings.url.host == "api.deepseek.com":
        return "deepseek"
    return "ollama" if settings.url.port == _OLLAMA_PORT else "compatible"


def _key(settings: Settings) -> str:
    """A server named by WRB_LLM_URL is never sent a key that was set for a provider."""
    variables = () if settings.url else KEY_VARIABLES[settings.provider]
    key = settings.key.get_secret_value() or next(filter(None, map(os.environ.get, variables)), "")
    if variables and not key:
        raise NoModel(f"{settings.model} needs a key: set {variables[0]} or WRB_LLM_KEY")
    return key or "none"


def open_model(settings: Settings) -> Model:
    rules, name, key = dialect(settings), settings.served_name, _key(settings)
    url = str(settings.url).rstrip("/") if settings.url else None
    options: dict[str, Any] = {}
    if rules in ("compatible", "google"):
        # With WRB_LLM_URL there is always a URL, so only Gemini falls back on these.
        rules, options = "wrb-compatible", {"service": "google", "service_base_url": _GEMINI_URL}
    elif rules == "anthropic":
        options = {"streaming": settings.max_tokens > _LARGEST_UNSTREAMED}
    # Under these two, Inspect would take the start of a name with a slash for a cloud service.
    plain = name.replace("/", "-") if rules in ("openai", "anthropic") else name
    model = get_model(f"{rules}/{plain}", base_url=url, api_key=key, memoize=False, **options)
    api = cast(Any, model.api)
    api.model_name = name
    api.strict_tools = False  # A strict schema may have no optional argument.
    # The vendors' clients do the retries, since they heed Retry-After.
    api.client.max_retries, api.client.timeout = settings.retries, settings.timeout
    if rules == "anthropic":
        api.client.api_key, api.client.auth_token = key, None
    return model
