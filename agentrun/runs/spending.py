"""A run's language model, and the account of what it has spent."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from agentrun.episode.interface import PlatformFault
from agentrun.llm import LanguageModel, ModelUnavailable, NoModel, Settings
from agentrun.llm.settings import PREFIX
from agentrun.runs.models import Run

_COUNTS = ("input_tokens", "cached_tokens", "output_tokens", "dollars")


@contextmanager
def metered_model(run: Run) -> Iterator[LanguageModel]:
    """The model that the run pinned. What it spends inside the block is added to the run's details."""
    # The caps hold for the whole run, so each episode starts from what the run has spent.
    spent = Run.objects.get(pk=run.pk).details["language_model"]
    model = _as_pinned(spent, run)
    for name in _COUNTS:
        setattr(model.usage, name, spent.get(name, 0))
    try:
        yield model
    except PlatformFault as fault:
        # The client has already tried again, and playing the episode anew would pay for it twice.
        if isinstance(fault.__cause__, ModelUnavailable):
            raise ModelUnavailable(f"{fault}. {_resuming(run)}") from None
        raise
    finally:
        _account(run, model, spent)


def episodes_at_once(run: Run) -> int:
    """The run's own choice, or else this worker's. A live expert would keep all of them waiting."""
    if run.live_expert or "language_model" not in run.details:
        return 1
    return int(
        run.details.get("concurrency") or _as_pinned(run.details["language_model"], run).settings.concurrency
    )


def _resuming(run: Run) -> str:
    return f"The run is stopped, and `wrb resume {run.pk}` goes on"


def _as_pinned(pinned: dict[str, Any], run: Run) -> LanguageModel:
    """What shapes a reply is the run's own. The address, key, prices and caps are this process's."""
    try:
        settings = Settings.from_environment(pinned["model"])
    except NoModel:
        raise NoModel(
            "the process that plays this run has no WRB_LLM_URL; set the WRB_LLM_ variables for `wrb up` too. "
            f"{_resuming(run)}"
        ) from None
    kept: dict[str, Any] = {"effort": pinned.get("effort")} | {
        name: pinned[name] for name in settings.public() if name in pinned
    }
    if os.environ.get(f"{PREFIX}MAX_TOKENS"):  # A run that its limit stopped goes on with a higher one.
        kept["max_tokens"] = max(settings.max_tokens, kept["max_tokens"])
    return LanguageModel(settings.model_copy(update=kept))


def _account(run: Run, model: LanguageModel, before: dict[str, Any]) -> None:
    with transaction.atomic():
        details = Run.objects.select_for_update(no_key=True).get(pk=run.pk).details
        kept = details["language_model"]
        for name in _COUNTS:
            kept[name] = kept.get(name, 0) + getattr(model.usage, name) - before.get(name, 0)
        kept["max_tokens"] = model.settings.max_tokens
        for name in ("snapshots", "prompts"):
            kept[name] = sorted({*kept.get(name, ()), *getattr(model.usage, name)})
        Run.objects.filter(pk=run.pk).update(details=details)
