"""The choice among wordings, some of which each split keeps to itself."""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")
_SPLITS = ("train", "dev", "test")


def wording(choices: Sequence[T], split: str, draw: random.Random) -> T:
    """One of some wordings. Half the time it is one of those that the split keeps to itself.

    Every second wording is common to all splits, and the rest take turns among the splits.
    """
    own = _SPLITS.index(split) if split in _SPLITS else 0
    return draw.choice(draw.choice([choices[::2], choices[1::2][own::3] or choices]))
