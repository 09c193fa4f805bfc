"""The JSON of a published version: its items, entries and boards. Versions and bundles hold exactly these."""

from typing import Any, NotRequired

from typing_extensions import TypedDict

from benchmark.contracts.task import Outcome, Track
from benchmark.ranking.item import Costs, ScoredItem, StoredMetric
from benchmark.ranking.summary import Gate

Axes = dict[str, str]
"""A board's value on each of `boards.AXES`."""
COSTS = ("cost", "latency_seconds", "tokens", "expert_minutes")
"""The costs that are published."""


class Rating(TypedDict):
    value: float
    tier: str
    by: str


class PublishedItem(TypedDict):
    """A scored item, with what places it in a version."""

    entry: str
    board: Axes
    task: str
    family: str
    track: Track
    contract: str
    outcome: Outcome
    utility: float
    floor: float
    oracle: float
    episode: str
    repeat: int
    weight: float
    violations: list[str]
    metrics: list[StoredMetric]
    costs: dict[str, float]
    run: str
    position: int
    """Within its episode."""
    cube: str
    case: str
    """Stands for its cube and decision time."""
    hazard: str
    head: str
    """Of its ledger."""
    hidden: bool
    answer: dict[str, Any] | None
    products: dict[str, dict[str, str]]
    forecaster: NotRequired[str]
    """For a person: a number, which means nothing outside this version."""
    ratings: NotRequired[dict[str, Rating]]
    unrated_utility: NotRequired[float]
    excerpt_utilities: NotRequired[dict[str, float]]
    """For an agent: what this answer earns on each part of its task that people were given, by that part's id."""
    seal: NotRequired[str]
    salt: NotRequired[str]
    withheld: NotRequired[bool]
    """In a bundle: it is hidden, and lacks its figures and its salt."""


class PooledMetrics(TypedDict):
    """The metric sums of an entry's hidden items on one track. One task's own would tell its outcome."""

    entry: str
    track: Track
    board: Axes
    metrics: list[StoredMetric]


class Entry(TypedDict):
    person: bool
    self_reported: bool
    unranked: str
    """The reason, if there is one."""
    system: dict[str, str] | None
    """What its team declared."""


class Cell(TypedDict):
    value: float
    interval: list[float] | None
    rank: int | None


class TrackFigures(TypedDict):
    """A `TrackSummary` without its interval, which is in its cell, and its reliability tables."""

    score: float | None
    tasks: int
    outcomes: dict[str, int]
    answered_share: float
    violations: dict[str, int]
    violation_rate: float | None
    violation_rate_upper: float | None
    passes_gate: bool
    contracts: dict[str, dict[str, float | None]]
    metrics: list[dict[str, str | float | None]]
    answered: NotRequired[int]
    bounds: NotRequired[tuple[float, float]]
    gate: NotRequired[Gate]


class Stability(TypedDict):
    """Of an entry's place by GWAS under other weights: how often it is the same, and its range."""

    same: float
    best: int
    worst: int


class Row(TypedDict):
    entry: str
    unranked: str
    passes_gate: bool
    complete: list[str]
    """The tracks of which it did every task, and `gwas` if those are all five."""
    scores: dict[str, Cell]
    quality: float | None
    violations: int
    tracks: dict[str, TrackFigures]
    costs: dict[str, float]
    gate: NotRequired[Gate]
    fronts: NotRequired[list[str]]
    stability: NotRequired[Stability]
    mode_gap: NotRequired[dict[str, float]]


class BesidePeople(TypedDict):
    """On the tasks that both did. The interval is of the people's score less the entry's."""

    entry: str
    score: str
    tasks: int
    people: float
    agent: float
    interval: list[float] | None


class Board(TypedDict):
    axes: Axes
    families: int
    decision_times: int
    tasks: int
    reliable: bool
    columns: list[str]
    rows: list[Row]
    people: list[BesidePeople]


def scored_item(item: PublishedItem) -> ScoredItem:
    """What the estimator reads of it."""
    return ScoredItem(
        item["task"],
        item["family"],
        item["track"],
        item["contract"],
        item["outcome"],
        item["utility"],
        item["floor"],
        item["oracle"],
        item["episode"],
        item["repeat"],
        item["weight"],
        item["violations"],
        item["metrics"],
        costs=Costs(**item["costs"]),
        forecaster=item.get("forecaster", ""),
    )
