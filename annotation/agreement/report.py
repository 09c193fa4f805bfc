"""Every statistic of one set of ratings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from annotation.agreement import coefficients as c
from annotation.agreement.coefficients import Level
from annotation.agreement.severity import rater_severity

MOST_CATEGORIES, MOST_RATERS = 25, 300


def brief(ratings: pd.DataFrame, level: Level) -> dict[str, Any]:
    paired = c.Pairs(ratings).items
    return {
        "alpha": c.alpha(ratings, level),
        "raw_agreement": c.raw_agreement(ratings),
        "paired_items": paired,
    }


def report(ratings: pd.DataFrame, level: Level, categories: Sequence[str] = ()) -> dict[str, Any]:
    """`categories` names the values 1, 2, 3... Columns `stratum` and `institution` add breakdowns."""
    scale = np.arange(1, len(categories) + 1) if categories else None
    raters, ordered = ratings["rater"].nunique(), level != "nominal"
    found = {
        "level": level,
        **brief(ratings, level),
        "interval": c.alpha_interval(ratings, level),
        "items": ratings["item"].nunique(),
        "raters": raters,
        "ratings": len(ratings),
        "gwet_ac": c.gwet_ac(ratings, level, scale=scale),
        "fleiss_kappa": None if ordered else c.fleiss_kappa(ratings),
        "weighted_kappa": c.weighted_kappa(ratings, level) if raters <= MOST_RATERS else None,
        "icc": c.icc(ratings) if ordered else {},
        "severity": rater_severity(ratings) if ordered and raters <= MOST_RATERS else {},
        "confusion": None,
    }
    if ratings["value"].nunique() <= MOST_CATEGORIES:
        values, table = c.confusion(ratings)
        names = [categories[int(value) - 1] if categories else f"{value:g}" for value in values]
        found["confusion"] = {"values": names, "table": table}
    for column in {"stratum", "institution"}.intersection(ratings.columns):
        found[f"by_{column}"] = {str(name): brief(part, level) for name, part in ratings.groupby(column)}
    if "institution" in ratings:
        one_each = ratings.drop_duplicates(["item", "institution"])
        found["by_institution"]["across institutions"] = brief(one_each, level)
    return found
