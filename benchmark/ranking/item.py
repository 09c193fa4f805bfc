"""The scored item: one task's result, in the one form that every score, interval and rank is made from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from typing_extensions import TypedDict

from benchmark.contracts.task import FAILED, UNREAD, Outcome, Track

__all__ = ["Costs", "ScoredItem", "below_floor"]

TRACKS_WITHOUT_FLOOR: tuple[Track, ...] = ("T0", "T4")
"""Their floor is no answer at all, so nothing lies below it."""
PASS_MARK = 0.5
FLOOR_MARGIN = 1e-9


class StoredMetric(TypedDict):
    """`MetricSums` as JSON, which is how results hold them."""

    family: str
    labels: dict[str, str | float]
    sums: dict[str, float]


class Costs(NamedTuple):
    """What an episode spent. `cost` is in credits."""

    calls: float = 0
    cost: float = 0.0
    latency_seconds: float = 0.0
    bytes: float = 0
    tokens: float = 0
    expert_minutes: float = 0.0
    memory_bytes: float = 0
    wall_seconds: float = 0.0


def below_floor(track: str, utility: float, floor: float) -> bool:
    """Whether an answer did worse than the floor; on T0 and T4, whether it earned under half of what can be had."""
    return utility < PASS_MARK if track in TRACKS_WITHOUT_FLOOR else utility < floor - FLOOR_MARGIN


class ScoredItem(NamedTuple):
    """One repeat of one task, as one participant did it.

    `costs` and `tally` are the whole episode's. Keep the items of an episode together, so that they count once.
    """

    task: str
    """Items of two participants are paired by it."""
    family: str
    """The event family, which is what is resampled. The resamples depend on how the families' names sort."""
    track: Track
    contract: str
    outcome: Outcome
    utility: float
    floor: float
    oracle: float
    episode: str = ""
    repeat: int = 0
    weight: float = 1.0
    """The inverse of the task's chance of being sampled."""
    violations: Sequence[str] = ()
    metrics: Sequence[StoredMetric] = ()
    confidence: float | None = None
    traced: bool = True
    """Whether tools made every artifact of the answer from fetched evidence."""
    fault: str = ""
    """The fault that was applied to the episode, if any."""
    costs: Costs = Costs()
    tasks_in_episode: int = 1
    tally: Mapping[str, float] = {}
    """The episode's share of the diagnostics, from `agentrun.ledger.tally`."""
    forecaster: str = ""
    """Who answered, if it was a person. People are resampled as well as families."""

    @property
    def credits(self) -> float:
        """The task's share of its episode's credits. The tasks of a chain share them equally."""
        return self.costs.cost / self.tasks_in_episode

    @property
    def unread(self) -> float:
        """How far above `utility` the upper bound lies, for a message that no reader read. Otherwise zero."""
        metrics = self.metrics if self.track == "T4" else ()
        return sum(metric["sums"].get("total", 0.0) for metric in metrics if metric["family"] == UNREAD)

    @property
    def below_floor(self) -> bool:
        return below_floor(self.track, self.utility, self.floor)

    @property
    def critical(self) -> bool:
        """A critical violation, a crash, a time-out or an invalid answer."""
        return bool(self.violations) or self.outcome in FAILED
