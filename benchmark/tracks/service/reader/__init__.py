"""The reader: a frozen model that says what kind of sentence the rules could not parse. It is optional."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from benchmark.contracts.errors import Refusal
from benchmark.contracts.rules.service import Readings
from benchmark.contracts.task import Hazard

if TYPE_CHECKING:
    from benchmark.tracks.service.reader.model import Reader

NAME = "wrb-reader-1"
"""Stands for the pinned models and the head together. A change to either needs a new name."""
INSTALL = "`make reader` in a clone, or `pip install '.[reader]'`"


def installed() -> bool:
    """Whether the extra `reader` is installed."""
    return all(find_spec(package) for package in ("torch", "transformers"))


def read(hazard: Hazard, passages: Sequence[str]) -> Readings:
    """For each passage, the probability of each kind of sentence. The first call loads the models."""
    return _reader().read(hazard, passages)


@cache
def _reader() -> "Reader":
    from benchmark.tracks.service.reader.model import Reader

    try:
        return Reader()
    except OSError as error:
        cause = str(error).partition("\n")[0]
        raise Refusal(
            f"T4's reader could not load its models from Hugging Face or its cache: {cause}"
        ) from error
