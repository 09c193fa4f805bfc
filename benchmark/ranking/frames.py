"""The estimator's resampling for items in a pandas frame, as experiments hold them.

A frame has a row an item, with those fields of `ScoredItem` that a figure needs, and its participant in `system`.
Rows of the same families get the same resamples, whatever the figure. `weight` may be left out.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from benchmark.contracts.rules.scoring import ScoringRules
from benchmark.contracts.task import Track
from benchmark.ranking.bootstrap import RESAMPLES, Draws, FamilySums
from benchmark.ranking.scores import NO_RANGE

_FEWEST_TO_CORRELATE = 4
_UNDEFINED = Draws(np.array([np.nan]), 0)


def _weights(items: pd.DataFrame) -> pd.Series:
    return items["weight"].fillna(1.0) if "weight" in items else pd.Series(1.0, items.index)


def _sums(items: pd.DataFrame, top: pd.Series, bottom: pd.Series) -> tuple[list[str], FamilySums]:
    (codes, systems), weight = pd.factorize(items["system"]), _weights(items)
    keys = (items[name] for name in ("family", "repeat", "track", "contract"))
    rows = zip(codes, *keys, top * weight, bottom * weight, weight, strict=True)
    return list(systems), FamilySums.of(rows)  # type: ignore[arg-type]


def ratios(items: pd.DataFrame, top: pd.Series, bottom: pd.Series | float = 1.0) -> dict[str, Draws]:
    """By system: the sum of `top` over the sum of `bottom`. A row where `top` is NaN does not count."""
    systems, sums = _sums(
        items.assign(track="", contract=""), top.fillna(0), (top.notna() * bottom).fillna(0)
    )
    return dict(zip(systems, map(Draws, sums.scores({})[""], sums.families_counted()), strict=True))


def scores(
    items: pd.DataFrame, of: Sequence[str], weights: Mapping[Track, float], rules: ScoringRules
) -> dict[str, Draws]:
    """By system: the mean of those of these scores (tracks, or `gwas`) that were played. Empty if none was."""
    systems, sums = _sums(items, items["utility"] - items["floor"], items["oracle"] - items["floor"])
    found = sums.scores(weights, rules=rules)
    if not (names := [name for name in of if name in found]):
        return {}
    values = np.ma.masked_invalid([found[name] for name in names]).mean(axis=0).filled(np.nan)
    families = max(map(sums.families_behind, names))
    return {system: Draws(own, families) for system, own in zip(systems, values, strict=True)}


def scaled_gain(items: pd.DataFrame) -> pd.Series:
    """Each row's gain over the floor, in units of its contract's mean range.

    Its weighted mean is the contract's score.
    """
    weight, contract = _weights(items), items["contract"]
    spread = ((items["oracle"] - items["floor"]) * weight).groupby(contract).transform("sum")
    scale = spread / weight.groupby(contract).transform("sum")
    return (items["utility"] - items["floor"]) / scale.where(scale > NO_RANGE)


def calibration_gains(automatic: pd.Series, expert: pd.Series, families: pd.Series) -> pd.Series:
    """How much nearer to the expert each rating comes, by a line fitted to the other families' ratings."""
    gains = pd.Series(np.nan, automatic.index)
    for family in families.unique() if families.nunique() > 1 else ():
        own = families == family
        x, y = automatic[~own], expert[~own]
        slope = x.cov(y) / x.var() if x.var() > 1e-12 else 0
        corrected = (y.mean() + slope * (automatic[own] - x.mean())).clip(0, 1)
        gains[own] = (automatic[own] - expert[own]).abs() - (corrected - expert[own]).abs()
    return gains


def rank_correlation(first: Mapping[str, Draws], second: Mapping[str, Draws]) -> tuple[Draws, int]:
    """Spearman's, across the systems that have both figures, and their number. Under four it is undefined."""
    names = [n for n in first if n in second and None not in (first[n].value, second[n].value)]
    if len(names) < _FEWEST_TO_CORRELATE:
        return _UNDEFINED, len(names)
    # Rounded, so that systems which differ only in the order of a sum tie.
    left, right = (pd.DataFrame([side[n].values for n in names]).round(9) for side in (first, second))
    both = left.notna() & right.notna()
    with np.errstate(invalid="ignore", divide="ignore"):
        values = left.where(both).rank().corrwith(right.where(both).rank()).to_numpy()
    return Draws(values, min(side[name].families for side in (first, second) for name in names)), len(names)


def item_correlation(first: pd.Series, second: pd.Series, families: pd.Series) -> Draws:
    """Spearman's, across rows, with their families resampled. Under four rows it is undefined."""
    pairs = pd.DataFrame({"first": first, "second": second, "family": families}).dropna()
    if len(pairs) < _FEWEST_TO_CORRELATE:
        return _UNDEFINED
    members = list(pairs.groupby("family").indices.values())
    drawn = np.random.default_rng(0).integers(len(members), size=(RESAMPLES, len(members)))
    samples = (np.concatenate([members[n] for n in draw]) for draw in (range(len(members)), *drawn))
    values = [pairs.iloc[rows, :2].corr("spearman").iloc[0, 1] for rows in samples]
    return Draws(np.array(values), len(members))
