"""Boosted trees that are cross-fitted by family, and calibrated out of fold."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from scipy.stats import beta
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression

from agentrun.controller.features import Features
from agentrun.controller.fit import BINS, LEVEL, Classifier, Trees, Values, matrix, sigmoid

FOLDS, ROUNDS, DEPTH = 4, 80, 4
_LEVELS = 48
Loss = Literal["squared_error", "poisson", "log_loss"]


def _coarse(inputs: Values) -> Values:
    """Few enough values that scikit-learn skips its weighted quantiles, which take longer than the fit."""
    coarse = inputs.copy()
    for column in coarse.T:
        if len(np.unique(column)) > _LEVELS:
            levels = np.unique(
                np.quantile(column[column > column.min()], np.linspace(0, 1, _LEVELS), method="nearest")
            )
            levels = np.concatenate([[column.min()], levels])
            column[:] = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, column)]
    return coarse


def _grow(
    inputs: Values, targets: Values, weights: Values, loss: Loss, leaf: int
) -> tuple[float, list[list[Any]]]:
    """A base, and each tree's nodes as (feature, threshold, left, right, value)."""
    stumps: list[list[Any]] = [[(0, 0.0, 0, 0, 0.0)]] * ROUNDS
    if loss == "log_loss" and min(targets.sum(), (1 - targets).sum()) < 2:
        return float(np.log((targets.sum() + 0.5) / ((1 - targets).sum() + 0.5))), stumps
    if loss == "poisson" and not targets.any():
        return 0.0, stumps
    kind = HistGradientBoostingClassifier if loss == "log_loss" else HistGradientBoostingRegressor
    model = kind(
        loss=loss,
        max_iter=ROUNDS,
        max_depth=DEPTH,
        learning_rate=0.08,
        min_samples_leaf=max(min(leaf, len(targets) // 12), 5),
        l2_regularization=2,
        max_features=0.4,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    ).fit(inputs, targets, weights)
    # scikit-learn has no public view of these trees; a test holds ours to its predictions.
    trees = [
        [
            (0, 0.0, at, at, round(float(n["value"]), 6))
            if n["is_leaf"]
            else (int(n["feature_idx"]), float(n["num_threshold"]), int(n["left"]), int(n["right"]), 0.0)
            for at, n in enumerate(tree.nodes)
        ]
        for [tree] in model._predictors
    ]
    return float(model._baseline_prediction.item()), trees


def cross_fit(
    rows: Sequence[Features],
    targets: Any,
    folds: Any,
    leaf: int,
    loss: Loss = "squared_error",
    weights: Any = None,
) -> tuple[Trees, Values]:
    """The trees, and each row's score from the member that never saw its family."""
    names = sorted({name for row in rows for name in row})
    inputs, targets, folds = _coarse(matrix(rows, names)), np.array(targets, float), np.array(folds)
    weights = np.ones(len(rows)) if weights is None else np.array(weights) / np.mean(weights)
    bases, roots = [], []
    nodes: list[Any] = []
    for fold in range(FOLDS):
        kept = folds != fold
        base, grown = _grow(inputs[kept], targets[kept], weights[kept], loss, leaf)
        starts = []
        for tree in grown:
            starts.append(start := len(nodes))
            nodes += [(f, t, left + start, right + start, v) for f, t, left, right, v in tree]
        bases.append(base)
        roots.append(starts)
    columns = dict(
        zip(("feature", "threshold", "left", "right", "value"), zip(*nodes, strict=True), strict=True)
    )
    trees = Trees.model_validate({"names": names, "depth": DEPTH, "bases": bases, "roots": roots, **columns})
    scores = np.vstack([trees.members(rows[start : start + 500]) for start in range(0, len(rows), 500)])
    return trees, scores[np.arange(len(rows)), folds]


def _interval(hits: float, count: float) -> tuple[float, float]:
    """Jeffreys's."""
    low, high = beta.ppf([(1 - LEVEL) / 2, (1 + LEVEL) / 2], hits + 0.5, count - hits + 0.5).round(4)
    return (float(low) if hits else 0.0), (float(high) if hits < count else 1.0)


def classifier(rows: Sequence[Features], truth: Any, folds: Any) -> tuple[Classifier, Values]:
    trees, scores = cross_fit(rows, truth, folds, 15, "log_loss")
    truth, slope, intercept = np.array(truth, bool), 1.0, 0.0
    if 0 < truth.sum() < len(truth):
        scaling = LogisticRegression().fit(scores[:, None], truth)
        slope, intercept = float(scaling.coef_.item()), float(scaling.intercept_.item())
    chances = sigmoid(slope * scores + intercept)
    bins = np.searchsorted(BINS, chances, side="right")
    # Each source is seen in two twins of the same weather, so the rows count half.
    intervals = tuple(
        _interval(truth[bins == b].sum() / 2, (bins == b).sum() / 2) for b in range(len(BINS) + 1)
    )
    return Classifier(trees=trees, slope=slope, intercept=intercept, intervals=intervals), chances
