"""What goes to a model and what comes back, in no provider's form."""

from typing import Any, Literal

from pydantic import Field

from benchmark.contracts.base import Record
from benchmark.contracts.errors import Refusal


class ModelUnavailable(Refusal):
    """The server failed or refused, a cap is reached, or a recording lacks the request."""


class TooLong(ModelUnavailable):
    """The request does not fit the model's context, so asking again cannot help."""


class RateLimited(ModelUnavailable):
    """The provider answered 429 to every retry."""


class Truncated(ModelUnavailable):
    """Reply after reply ran into the limit on tokens."""


class BadReply(Exception):
    """The model answered, but not in the form asked for."""


class ToolCall(Record):
    id: str
    name: str
    arguments: dict[str, Any] | None
    """None if the model wrote something other than a JSON object."""


class Message(Record):
    role: Literal["user", "assistant", "tool"]
    text: str = ""
    images: tuple[str, ...] = ()
    """PNG files in Base64."""
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""
    """The call that a tool's message answers."""
    state: dict[str, Any] | None = Field(None, exclude=True, repr=False)
    """The reply's `state`. A recording is found without it."""


class Request(Record):
    system: str
    messages: tuple[Message, ...]
    tools: tuple[dict[str, Any], ...] = ()
    """Each with `name`, `description` and `schema`."""
    json_schema: dict[str, Any] | None = None


class Reply(Record):
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    snapshot: str
    """The model that the server says it used."""
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    """Of the input tokens, those read from the provider's cache."""
    truncated: bool = False
    state: dict[str, Any] | None = Field(None, repr=False)
    """The reply as the provider must get it back, with its reasoning and signatures."""

    @property
    def message(self) -> Message:
        return Message(role="assistant", text=self.text, calls=self.calls, state=self.state)
