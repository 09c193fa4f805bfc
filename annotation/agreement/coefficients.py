"""Agreement coefficients. Ratings are a frame of `item`, `rater` and a numeric `value`; undefined is None."""

from typing import Any, Literal, get_args

import krippendorff
import numpy as np
import pandas as pd
from numpy.typing import NDArray

Level = Literal["nominal", "ordinal", "interval", "ratio"]
LEVELS: tuple[Level, ...] = get_args(Level)
Array = NDArray[Any]
_PACKAGE_CELLS = 20_000_000  # The package holds an array of items x values x values.
_ICC_FORMS = ("1,1", "2,1", "3,1", "1,k", "2,k", "3,k")


def _distance(a: Array, b: Array, level: Level) -> Array:
    if level == "nominal":
        return np.asarray(a != b, float)
    return np.asarray(((a - b) / np.where(a + b == 0, 1, a + b) if level == "ratio" else a - b) ** 2)


class Pairs:
    """Every ordered pair of ratings of one item. Items with a single rating have none, and are left out."""

    def __init__(self, ratings: pd.DataFrame) -> None:
        shared = ratings[ratings.duplicated("item", keep=False)]
        self.item, names = pd.factorize(shared["item"])
        self.domain, self.code = np.unique(shared["value"].to_numpy(float), return_inverse=True)
        self.items, self.sizes = len(names), np.bincount(self.item)
        cells = pd.DataFrame({"item": self.item, "code": self.code}).value_counts().reset_index(name="n")
        both = cells.merge(cells, on="item")
        self.of, self.a, self.b = (both[key].to_numpy() for key in ("item", "code_x", "code_y"))
        count = both["n_x"].to_numpy() * (both["n_y"].to_numpy() - (self.a == self.b))
        self.weight = count / (self.sizes[self.of] - 1)

    def alpha(self, level: Level, times: Array) -> float | None:
        """With each item counted so many `times`, as a bootstrap draws them."""
        totals = np.bincount(self.code, times[self.item], len(self.domain))
        if np.count_nonzero(totals) < 2:
            return None
        n = totals.sum()
        # The ordinal distance is the interval distance between mid-ranks.
        values = totals.cumsum() - totals / 2 if level == "ordinal" else self.domain
        observed = (times[self.of] * self.weight) @ _distance(values[self.a], values[self.b], level)
        if level == "nominal":
            expected = n**2 - totals @ totals
        elif level == "ratio":
            blocks = (slice(start, start + 256) for start in range(0, len(values), 256))
            expected = sum(totals[s] @ _distance(values[s, None], values, level) @ totals for s in blocks)
        else:
            expected = 2 * n * totals @ (values - totals @ values / n) ** 2
        return float(1 - (n - 1) * observed / expected)

    def agreement(self, credit: Array) -> float:
        """The mean over items of the share of agreeing pairs, each pair earning its `credit`."""
        return float((self.weight / self.sizes[self.of]) @ credit / self.items)


def alpha(ratings: pd.DataFrame, level: Level) -> float | None:
    """Krippendorff's alpha. Undefined without shared items, or when they all got one and the same value."""
    pairs = Pairs(ratings)
    if len(pairs.domain) < 2:
        return None
    if pairs.items * len(pairs.domain) ** 2 > _PACKAGE_CELLS:
        return pairs.alpha(level, np.ones(pairs.items))
    counts = np.zeros((pairs.items, len(pairs.domain)), int)
    np.add.at(counts, (pairs.item, pairs.code), 1)
    return float(
        krippendorff.alpha(value_counts=counts, value_domain=pairs.domain, level_of_measurement=level)
    )


def alpha_interval(
    ratings: pd.DataFrame, level: Level, *, draws: int = 1000, seed: int = 0
) -> list[float] | None:
    """The 95% percentile interval of a bootstrap over items."""
    pairs, random = Pairs(ratings), np.random.default_rng(seed)
    if (n := pairs.items) < 2:
        return None
    drawn = (pairs.alpha(level, np.bincount(random.integers(n, size=n), minlength=n)) for _ in range(draws))
    defined = [value for value in drawn if value is not None]
    return np.quantile(defined, [0.025, 0.975]).tolist() if defined else None


def raw_agreement(ratings: pd.DataFrame) -> float | None:
    pairs = Pairs(ratings)
    return pairs.agreement(pairs.a == pairs.b) if pairs.items else None


def _shares(ratings: pd.DataFrame) -> Array:
    weights = 1 / ratings.groupby("item")["value"].transform("size")
    return np.asarray(weights.groupby(ratings["value"]).sum() / ratings["item"].nunique())


def fleiss_kappa(ratings: pd.DataFrame) -> float | None:
    observed, shares = raw_agreement(ratings), _shares(ratings)
    if observed is None or len(shares) < 2:
        return None
    return float((observed - shares @ shares) / (1 - shares @ shares))


def gwet_ac(ratings: pd.DataFrame, level: Level, *, scale: Array | None = None) -> float | None:
    """AC1 for nominal values, else AC2 with quadratic weights. `scale` lists the values that could be given."""
    pairs, shares = Pairs(ratings), _shares(ratings)
    values = np.unique(np.append(ratings["value"].to_numpy(float), [] if scale is None else scale))
    if not pairs.items or (q := len(values)) < 2:
        return None
    if level == "nominal":
        credit, total = pairs.a == pairs.b, float(q)
    else:
        span = np.ptp(values) ** 2
        credit = 1 - (pairs.domain[pairs.a] - pairs.domain[pairs.b]) ** 2 / span
        total = q**2 * (1 - 2 * values.var() / span)
    chance = total / (q * (q - 1)) * (shares @ (1 - shares))
    return float((pairs.agreement(credit) - chance) / (1 - chance))


def weighted_kappa(ratings: pd.DataFrame, level: Level) -> float | None:
    """Cohen's kappa, quadratic unless nominal, averaged over pairs of raters by the items that they share."""
    once = ratings.drop_duplicates(["item", "rater"])
    both = once.merge(once, on="item")
    kappas, sizes = [], []
    for _, shared in both[both["rater_x"] < both["rater_y"]].groupby(["rater_x", "rater_y"]):
        a, b = shared["value_x"], shared["value_y"]
        if level == "nominal":
            observed = (a != b).mean()
            expected = 1 - (a.value_counts(normalize=True) * b.value_counts(normalize=True)).sum()
        else:
            observed, expected = (
                ((a - b) ** 2).mean(),
                a.var(ddof=0) + b.var(ddof=0) + (a.mean() - b.mean()) ** 2,
            )
        if len(shared) > 1 and expected > 1e-12:
            kappas.append(1 - observed / expected)
            sizes.append(len(shared))
    return float(np.average(kappas, weights=sizes)) if kappas else None


def icc(ratings: pd.DataFrame) -> dict[str, float | None]:
    """Shrout and Fleiss's six forms. The one-way forms take any design; the others need every rater on every item."""
    found: dict[str, float | None] = dict.fromkeys(_ICC_FORMS)
    shared = ratings[ratings.duplicated("item", keep=False)]
    items, value = shared.groupby("item")["value"], shared["value"]
    if (n := items.ngroups) < 2 or value.nunique() < 2:
        return found
    k = (len(value) - (items.size() ** 2).sum() / len(value)) / (n - 1)
    between = (items.size() * (items.mean() - value.mean()) ** 2).sum() / (n - 1)
    within_sum = ((value - items.transform("mean")) ** 2).sum()
    within = within_sum / (len(value) - n)
    ratios = {"1,1": (between - within, between + (k - 1) * within), "1,k": (between - within, between)}
    if len(value) == n * shared["rater"].nunique() and not shared.duplicated(["item", "rater"]).any():
        raters = n * shared.groupby("rater")["value"].mean().var()
        error = (within_sum - raters * (k - 1)) / ((n - 1) * (k - 1))
        below = {
            "2,1": between + (k - 1) * error + k * (raters - error) / n,
            "3,1": between + (k - 1) * error,
            "2,k": between + (raters - error) / n,
            "3,k": between,
        }
        ratios |= {form: (between - error, total) for form, total in below.items()}
    return found | {form: float(top / total) for form, (top, total) in ratios.items() if total > 0}


def confusion(ratings: pd.DataFrame) -> tuple[list[float], list[list[float]]]:
    """The values, and Krippendorff's coincidence matrix: how often each was paired with each."""
    pairs = Pairs(ratings)
    table = np.zeros((len(pairs.domain),) * 2)
    np.add.at(table, (pairs.a, pairs.b), pairs.weight)
    return pairs.domain.tolist(), table.tolist()
