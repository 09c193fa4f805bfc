"""What every agent with a language model owes its episode."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from agentrun.episode.interface import EpisodeInterface, PlatformFault, ToolError
from agentrun.llm import LanguageModel, ModelUnavailable


@contextmanager
def metered(episode: EpisodeInterface, model: LanguageModel) -> Iterator[None]:
    """Reports the tokens used inside. A server that fails stops the run, and is not scored as the agent's crash."""
    usage = model.usage
    read, written = usage.input_tokens, usage.output_tokens
    try:
        yield
    except ModelUnavailable as cause:
        raise PlatformFault(str(cause)) from cause
    finally:
        with suppress(ToolError):
            used = {"input_tokens": usage.input_tokens - read, "output_tokens": usage.output_tokens - written}
            episode.call("report_tokens", **used)
