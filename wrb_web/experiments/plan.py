"""What is registered before an experiment runs."""

from typing import Any, Literal

from pydantic import Field

from benchmark.contracts.base import Record
from benchmark.contracts.protocol import BudgetName
from benchmark.contracts.rules.scoring import ScoringRules
from benchmark.contracts.task import Mode, Track

Data = Literal["real", "assumed", "simulated"]
DATA_TITLES: dict[Data, str] = {
    "real": "Real data",
    "assumed": "Real data, assumed availability",
    "simulated": "Simulated data",
}
Trait = Literal["natural_fault", "threat", "regime", "hazard", "stream", "tier", "new_region"]
ALPHA = 0.05
BEST_SCRIPT = "best script"
"""The arm that plays, on each track, the script that the suite's reference table names."""


def _of_format_2(default: Any) -> Any:
    """Left out while it is unset, so that a plan of format 1 keeps its text and its hash."""
    return Field(default, exclude_if=lambda value: not value)


class Arm(Record):
    agent: str
    name: str = ""
    """The agent's, if left out."""
    proposer: bool = False
    """It plays with rules, and again with each language model as its proposer."""
    memory: Literal["frozen", "autonomous", "governed"] = "frozen"
    details: dict[str, Any] = {}
    """Put into the details of its runs."""
    only: tuple[str, ...] = ()
    """The conditions that it plays; all, if empty."""
    apart: str = ""
    """Why it stays out of comparisons and gates, as an oracle does."""
    by_track: dict[str, str] = _of_format_2({})
    """On a suite: the agents that play some tracks in its place, in Oracle-Upstream."""

    def label(self, model: str = "") -> str:
        return (self.name or self.agent) + (f" ({model})" if model else "")


class Condition(Record):
    """Conditions that share a name are reported as one."""

    name: str
    fault: str = ""
    severity: float = 0.7
    mode: Mode = "oracle"
    budget: BudgetName = "standard"
    tracks: tuple[Track, ...] = ("T1", "T2")
    whole_chains: bool = False
    """It takes all five tracks at a snapshot, so that both modes can play the same tasks."""
    where: dict[Trait, tuple[str | bool, ...]] = {}
    needs: str = ""
    """What is missing, if it finds no task."""
    options: dict[str, Any] = {}
    """For a design that draws its own tasks."""
    portion: Literal["", "sample", "twins"] = _of_format_2("")
    """On a suite: the size's sample of its tasks, or of its clean ones, instead of them all."""


class Size(Record):
    name: str
    split: Literal["dev", "test"]
    training_events: int
    events: int
    stream_days: int
    families: int
    """The most that a condition takes."""
    times: int
    """Decision times a family, on each clock."""
    core_only: bool
    """A few contracts, so that each is met in every family."""
    repeats: int
    """Where a language model plays."""
    sample: int = _of_format_2(0)
    """On a suite: the most tasks a track for secondary arms."""
    twins: int = _of_format_2(0)
    """On a suite: the most clean tasks a track that get twins."""
    real_stream_days: int = _of_format_2(0)
    """On a suite: the most days of a station's record that a memory plays."""


SIZES = {
    "small": Size(
        name="small",
        split="dev",
        training_events=5,
        events=7,
        stream_days=13,
        families=10,
        times=1,
        core_only=True,
        repeats=1,
    ),
    "full": Size(
        name="full",
        split="test",
        training_events=60,
        events=70,
        stream_days=210,
        families=200,
        times=2,
        core_only=False,
        repeats=3,
    ),
}
_NO_OWN_EVENTS = {"training_events": 0, "events": 0, "times": 0}
SUITE_SIZES = {
    "small": SIZES["small"].model_copy(
        update=_NO_OWN_EVENTS
        | {"families": 6, "sample": 6, "twins": 3, "stream_days": 60, "real_stream_days": 56}
    ),
    "full": SIZES["full"].model_copy(
        update=_NO_OWN_EVENTS
        | {"families": 10_000, "sample": 60, "twins": 30, "stream_days": 224, "real_stream_days": 730}
    ),
}


class PlannedSuite(Record):
    name: str
    digest: str


class Plan(Record):
    format: Literal[1, 2] = 1
    """2 if it is played on a suite."""
    design: str
    title: str
    hypothesis: str
    arms: tuple[Arm, ...]
    conditions: tuple[Condition, ...]
    size: Size
    effect_size: float
    """The least gain in score that counts."""
    thresholds: dict[str, float] = {}
    alpha: float = ALPHA
    credit_price: float = ScoringRules().price_per_credit
    seed: int = Field(ge=0, lt=2**32)
    models: tuple[str, ...]
    cubes: tuple[str, ...]
    """Unless one of them is simulated, the experiment simulates its own events too."""
    protocol: int
    suite: PlannedSuite | None = _of_format_2(None)

    @property
    def repeats(self) -> int:
        """The same for all arms, since a repeat's seed also draws its fault."""
        return self.size.repeats if self.models else 1
