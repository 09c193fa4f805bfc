"""How well a set of items tells systems apart, and how stable their ranking is."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from benchmark.contracts.task import TRACKS, Track
from benchmark.ranking import bootstrap
from benchmark.ranking.boards import WEIGHT_CONCENTRATION, WEIGHT_DRAWS
from benchmark.ranking.bootstrap import Values

_TIE = 1e-9


def places(scores: Values) -> Values:
    """From 1, along the first axis. Ties share the better place."""
    return np.asarray(1 + (scores[None, :] > scores[:, None] + _TIE).sum(axis=1))


def discrimination(gains: pd.DataFrame) -> pd.Series:
    """For items by systems: each item's correlation with the systems' totals over the other items."""
    varied = gains[gains.max(axis=1) - gains.min(axis=1) > _TIE]
    with np.errstate(invalid="ignore", divide="ignore"):
        return varied.corrwith(gains.sum() - varied, axis=1).reindex(gains.index)


def family_correlation(values: pd.Series, families: pd.Series) -> tuple[float, float] | None:
    """The one-way intraclass correlation, and the number of independent items that the values are worth."""
    by_family, count = values.groupby(families), len(values)
    sizes = by_family.size()
    if len(sizes) < 2 or count == len(sizes) or values.var() < _TIE:
        return None
    between = (sizes * (by_family.mean() - values.mean()) ** 2).sum() / (len(sizes) - 1)
    within = ((values - by_family.transform("mean")) ** 2).sum() / (count - len(sizes))
    usual = (count - (sizes**2).sum() / count) / (len(sizes) - 1)
    share = float((between - within) / (between + (usual - 1) * within))
    return share, count / (1 + (usual - 1) * max(share, 0))


def weight_sensitivity(tracks: Mapping[str, Values], weights: Mapping[Track, float]) -> tuple[float, float]:
    """Under weights drawn as the leaderboard draws them: how often a leader stays, and the share of pairs reversed."""
    usual = np.array([weights[track] for track in TRACKS])
    drawn = np.random.default_rng(0).dirichlet(
        usual / usual.sum() * WEIGHT_CONCENTRATION + 1e-3, WEIGHT_DRAWS
    )
    own = places(bootstrap.overall(tracks, weights))
    others = np.array([places(bootstrap.overall(tracks, dict(zip(TRACKS, w, strict=True)))) for w in drawn])
    ahead = own[:, None] < own[None, :]
    reversed_pairs = (others[:, :, None] > others[:, None, :])[:, ahead]
    return float((others[:, own == 1] == 1).any(axis=1).mean()), float(
        reversed_pairs.mean()
    ) if ahead.any() else 0.0
