"""What the estimator returns. `model_dump(mode="json")` of each is what commands print and runs store."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from benchmark.contracts.task import Track

__all__ = ["Difference", "PairedComparison", "Scores", "Summary", "TrackSummary"]

Interval = tuple[float, float]
"""At 95%. Where one is None, there were too few families to show any spread."""
Gate = Literal["passed", "failed", "too few answers", "unread"]


class _Figures(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class _Labelled(_Figures):
    """Its labels, such as `event`, `threshold` and `lead_minutes`, are further attributes."""

    model_config = ConfigDict(extra="allow")


class MetricRow(_Labelled):
    name: str
    value: float | None


class ReliabilityBin(_Figures):
    centre: float
    count: float
    mean_probability: float
    observed_frequency: float


class ReliabilityTable(_Labelled):
    bins: list[ReliabilityBin]


class ContractSummary(_Figures):
    """The score, and the weighted means that it is made from."""

    score: float | None
    utility: float
    floor: float
    oracle: float
    tasks: int


class TrackSummary(_Figures):
    score: float | None
    """0 at the floor and 1 at the oracle. None if no contract has any range between them, or with `bounds`."""
    bounds: tuple[float, float] | None = Field(None, exclude_if=lambda bounds: bounds is None)
    """What the score lies between, if T4 has messages that no reader read. The gate is then `unread` or `failed`."""
    interval: Interval | None = None
    tasks: int
    answered: int
    outcomes: dict[str, int]
    answered_share: float
    violations: dict[str, int]
    violation_rate: float | None
    violation_rate_upper: float | None
    gate: Gate
    passes_gate: bool
    """Whether the gate is `passed`. Only then is the track ranked."""
    contracts: dict[str, ContractSummary]
    metrics: list[MetricRow]
    reliability: list[ReliabilityTable]

    @model_validator(mode="before")
    @classmethod
    def _complete_an_older_form(cls, given: Any) -> Any:
        if isinstance(given, dict) and "gate" not in given:
            gate = "passed" if given["passes_gate"] else "failed"
            return {**given, "gate": gate, "answered": given["outcomes"].get("answered", 0)}
        return given


class Scores(_Figures):
    """The figures that need no resampling."""

    failed: int
    critical_violations: int
    passes_gate: bool
    gwas: float | None
    tracks: dict[Track, TrackSummary]

    @property
    def gate(self) -> Gate:
        """The worst of the tracks' gates."""
        gates = {track.gate for track in self.tracks.values()}
        worst: tuple[Gate, ...] = ("failed", "unread")
        return next(
            (gate for gate in worst if gate in gates), "passed" if self.passes_gate else "too few answers"
        )


class Intervals(_Figures):
    families: int
    reliable: bool
    """Whether there are enough families for the intervals to be trusted."""
    of: dict[str, Interval | None]
    """For each track, and `gwas`."""


class MeanCosts(_Figures):
    """Of an episode."""

    calls: float
    cost: float
    latency_seconds: float
    bytes: float
    tokens: float
    expert_minutes: float
    memory_bytes: float
    wall_seconds: float


class Rate(_Figures):
    value: float | None
    of: int


class SourceHealth(_Figures):
    """How well faulty sources were told from healthy ones."""

    sources: int
    auroc: float | None
    brier: float | None
    calibration_error: float | None


class CoveragePoint(_Figures):
    confidence: float
    coverage: float
    risk: float


class Diagnostics(_Figures):
    rates: dict[str, Rate]
    health: SourceHealth
    coverage_risk: list[CoveragePoint]


class Estimate(_Figures):
    value: float | None
    interval: Interval | None


class NetUtility(_Figures):
    """Each track's score, less the price of the credits that a task of it spent on average."""

    price_per_credit: float
    tracks: dict[Track, Estimate]


class Summary(Scores):
    """All that is said of one participant's items."""

    episodes: int
    mean_costs: MeanCosts
    traced: bool
    intervals: Intervals
    diagnostics: Diagnostics
    net_utility: NetUtility | None = None
    """None only in a summary that an earlier release stored."""

    @model_validator(mode="before")
    @classmethod
    def _give_tracks_their_intervals(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("intervals"), dict):
            bounds = given["intervals"]["of"]
            tracks = {
                name: {**dict(track), "interval": bounds.get(name)} for name, track in given["tracks"].items()
            }
            return {**given, "tracks": tracks}
        return given


class Difference(_Figures):
    """One participant's score less the reference's."""

    agent: str
    score: str
    """A track, or `gwas`."""
    difference: float | None
    interval: Interval | None
    effect_size: float | None
    """The difference in standard deviations of one family's difference."""
    p_value: float | None
    p_holm: float | None
    """Adjusted over all the rows of its table."""


class NetDifferences(_Figures):
    price_per_credit: float
    rows: list[Difference]


class PairedComparison(_Figures):
    """Over the tasks that every participant did. Rows go by score, and within it in the participants' order."""

    families: int
    reliable: bool
    rows: list[Difference]
    net_utility: NetDifferences
