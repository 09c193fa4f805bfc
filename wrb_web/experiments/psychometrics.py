"""Moved to `benchmark.ranking.psychometrics` and `benchmark.ranking.estimator`."""

from collections.abc import Mapping

from benchmark.contracts.protocol import Protocol
from benchmark.contracts.task import Track
from benchmark.ranking.bootstrap import Values
from benchmark.ranking.estimator import WeightSensitivity, places
from benchmark.ranking.psychometrics import discrimination, family_correlation

__all__ = ["discrimination", "family_correlation", "places", "weight_sensitivity"]


def weight_sensitivity(tracks: Mapping[str, Values], weights: Mapping[Track, float]) -> tuple[float, float]:
    found = WeightSensitivity(tracks, Protocol(weights=dict(weights)))
    return found.leader_stays, found.pairs_reversed
