"""The JSON of a published version: its items, entries and boards. Versions and bundles hold exactly these."""

from typing import Any, NotRequired, TypedDict

from benchmark.contracts.task import Outcome, Track
from benchmark.ranking.item import Costs, ScoredItem, StoredMetric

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
    seal: NotRequired[str]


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
