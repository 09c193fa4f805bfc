"""How well a set of items tells systems apart."""

import numpy as np
import pandas as pd

from benchmark.ranking.estimator import TIE


def discrimination(gains: pd.DataFrame) -> pd.Series:
    """For items by systems: each item's correlation with the systems' totals over the other items."""
    varied = gains[gains.max(axis=1) - gains.min(axis=1) > TIE]
    with np.errstate(invalid="ignore", divide="ignore"):
        return varied.corrwith(gains.sum() - varied, axis=1).reindex(gains.index)


def family_correlation(values: pd.Series, families: pd.Series) -> tuple[float, float] | None:
    """The one-way intraclass correlation, and the number of independent items that the values are worth."""
    by_family, count = values.groupby(families), len(values)
    sizes = by_family.size()
    if len(sizes) < 2 or count == len(sizes) or values.var() < TIE:
        return None
    between = (sizes * (by_family.mean() - values.mean()) ** 2).sum() / (len(sizes) - 1)
    within = ((values - by_family.transform("mean")) ** 2).sum() / (count - len(sizes))
    usual = (count - (sizes**2).sum() / count) / (len(sizes) - 1)
    share = float((between - within) / (between + (usual - 1) * within))
    return share, count / (1 + (usual - 1) * max(share, 0))
