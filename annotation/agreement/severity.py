"""How high or low each rater rates, once the items that they happened to get are allowed for."""

import numpy as np
import pandas as pd
from scipy import optimize


def rater_severity(ratings: pd.DataFrame) -> dict[str, dict[str, float]]:
    """Fits value = mean + item + rater + error by REML, with crossed random effects.

    Returns each rater's predicted `effect`, in the scale's units, and its standard `error`. The items are
    eliminated from the mixed-model equations, so the cost is linear in their number.
    """
    item, items = pd.factorize(ratings["item"])
    rater, raters = pd.factorize(ratings["rater"])
    if min(len(items), len(raters), len(ratings) - len(items), ratings["value"].nunique()) < 2:
        return {}
    y = (ratings["value"] - ratings["value"].mean()).to_numpy(float)
    met = np.zeros((len(items), len(raters)))
    np.add.at(met, (item, rater), 1)
    sizes, loads, sums = met.sum(axis=1), met.sum(axis=0), np.bincount(item, y)
    design = np.column_stack([sizes, met])
    own = np.diag([len(y), *loads])
    own[0, 1:] = own[1:, 0] = loads

    def fit(logs: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        of_items, of_raters = np.exp(logs)  # The error's variance over each effect's.
        shrink = 1 / (sizes + of_items)
        matrix = own - design.T @ (design * shrink[:, None]) + np.diag([0, *[of_raters] * len(raters)])
        right = np.array([0, *np.bincount(rater, y)]) - design.T @ (sums * shrink)
        inverse = np.linalg.inv(matrix)
        effects = inverse @ right
        variance = max(y @ y - shrink @ sums**2 - effects @ right, 1e-12) / (len(y) - 1)
        deviance = (len(y) - 1) * np.log(variance) + np.linalg.slogdet(matrix)[1]
        deviance -= np.log(shrink * of_items).sum() + len(raters) * logs[1]
        return deviance, effects[1:], np.sqrt(variance * np.diag(inverse)[1:])

    best = optimize.minimize(
        lambda logs: fit(logs)[0],
        [0, 0],
        method="Nelder-Mead",
        bounds=[(-9, 12)] * 2,
        options={"initial_simplex": [[0, 0], [1, 0], [0, 1]]},
    )
    _, effects, errors = fit(best.x)
    return {
        str(name): {"effect": float(effect), "error": float(error)}
        for name, effect, error in zip(raters, effects, errors, strict=True)
    }
