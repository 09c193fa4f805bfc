"""How scored tasks become scores, and when a track may be ranked."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt

from benchmark.contracts.base import Record


class ScoringRules(Record):
    """The defaults are protocol 1's."""

    pooling: Literal["contracts", "tasks"] = "contracts"
    """A track's score is the mean of its contracts' scores, or one ratio of sums over all its tasks."""
    price_per_credit: NonNegativeFloat = 0.004
    """What net utility charges for a credit, on the scale of a score: 0 at the floor and 1 at the oracle."""
    gwas_clip: tuple[float, float] = (0.01, 1.0)
    """Each track's score is kept within these bounds before the geometric mean."""
    least_answered_share: float = Field(0.0, ge=0, le=1)
    least_answers: NonNegativeInt = 0
    """Under this many answers, or that share of its tasks, a track's gate is `too few answers`."""
