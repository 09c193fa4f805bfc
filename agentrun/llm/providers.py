"""Sends requests from any number of threads, over one event loop, and turns each failure into ours."""

import asyncio
import os
import re
import threading
from functools import lru_cache
from typing import Any

from agentrun.llm.messages import ModelUnavailable, RateLimited, Reply, Request, TooLong
from agentrun.llm.ollama import check_context
from agentrun.llm.settings import Settings
from agentrun.llm.throttle import Throttle

_TOO_LONG = re.compile(
    "context[ _](length|size|window|limit)|(prompt|input) is too long|maximum (prompt length|number of tokens)"
    "|reduce the length of the messages|request_too_large",
    re.IGNORECASE,
)
"""The servers share no error code for it."""
_opening = threading.Lock()


@lru_cache(maxsize=1)
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """A forked process has lost the thread, and so starts its own."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="language-models", daemon=True).start()
    return loop


@lru_cache(maxsize=8)
def _connection(settings: Settings, process: int, addresses: tuple[str, ...]) -> tuple[Any, Throttle]:
    """`addresses` are the providers' own variables, so that a change to them opens a new connection."""
    from agentrun.llm.endpoints import open_model

    return open_model(settings), Throttle()


def send(settings: Settings, request: Request) -> Reply:
    with _opening:  # Inspect takes seconds to import, so that waits until now.
        from agentrun.llm.endpoints import dialect
        from agentrun.llm.exchange import exchange

        addresses = tuple(
            value for name, value in os.environ.items() if name.endswith(("_BASE_URL", "_API_KEY"))
        )
        loop, (model, throttle) = _event_loop(os.getpid()), _connection(settings, os.getpid(), addresses)

    def attempt() -> Reply:
        try:
            return asyncio.run_coroutine_threadsafe(exchange(model, settings, request), loop).result()
        except ModelUnavailable:
            raise
        except Exception as error:
            raise _failure(error, settings, model.api.api_key) from None

    reply = throttle.run(attempt)
    if dialect(settings) == "ollama":
        check_context(model.api.base_url, settings.served_name, request, settings.timeout)
    return reply


def _failure(error: BaseException, settings: Settings, key: str) -> ModelUnavailable:
    # Inspect wraps the vendor's error, in one that repeats the whole request.
    while type(error).__name__ in ("RetryError", "ModelGenerateError") and error.__cause__:
        error = error.__cause__
    if isinstance(error, AttributeError | IndexError | TypeError | ValueError):
        where = "WRB_LLM_URL" if settings.url else f"the server of {settings.model}"
        return ModelUnavailable(f"{where} did not answer in the {settings.provider} format")
    cause = str(error) if key == "none" else str(error).replace(key, "[key]")
    status, kind = getattr(error, "status_code", 0), ModelUnavailable
    if status == 429:
        kind = RateLimited
    elif status in (400, 413, 422) and _TOO_LONG.search(cause):
        kind = TooLong
    return kind(f"the server of {settings.model} failed: {cause[:500]}")
