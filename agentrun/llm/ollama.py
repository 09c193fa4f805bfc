"""Ollama drops the start of a prompt that outgrows its context, and does not say so."""

import httpx

from agentrun.llm.messages import ModelUnavailable, Request, TooLong
from benchmark.contracts.base import canonical_json

_CHARACTERS_A_TOKEN = 3
"""JSON with numbers takes more tokens than prose."""
_ENOUGH_TOKENS = 32_768


def check_context(base_url: str, name: str, request: Request, timeout: float) -> None:
    """Call it after the reply, when the model is loaded. Raises if the prompt cannot have fitted."""
    try:
        loaded = httpx.get(f"{base_url.rstrip('/').removesuffix('/v1')}/api/ps", timeout=timeout).json()[
            "models"
        ]
        [context] = (int(one["context_length"]) for one in loaded if one["name"] in (name, f"{name}:latest"))
    except (httpx.HTTPError, ValueError, LookupError, TypeError):
        return  # An older Ollama does not tell, nor does one that has unloaded the model.
    sent = request.model_dump(exclude={"messages": {"__all__": {"images"}}}, exclude_defaults=True)
    if (tokens := len(canonical_json(sent)) // _CHARACTERS_A_TOKEN) > context:
        # A small context is a fault of the set-up, and would end every task.
        raise (TooLong if context >= _ENOUGH_TOKENS else ModelUnavailable)(
            f"Ollama cuts this prompt of about {tokens:,} tokens to the {context:,} that it gives {name}; "
            f"start it with OLLAMA_CONTEXT_LENGTH={2 * max(context, _ENOUGH_TOKENS)}"
        )
