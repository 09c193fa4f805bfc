"""Boosted trees that are cross-fitted by family, and calibrated out of fold."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from scipy.special import logit
from scipy.stats import beta
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.linear_model import LogisticRegression

from agentrun.controller.features import Features
from agentrun.controller.fit import BINS, LEVEL, Classifier, Trees, Values, matrix, sigmoid

FOLDS, ROUNDS, DEPTH = 4, 80, 4
_RATE, _ROWS_A_TREE = 0.08, 3000
Loss = Literal["squared_error", "poisson", "log_loss"]


def _nodes(tree: Any) -> list[Any]:
    """As (feature, threshold, left, right, value), from the documented arrays of a scikit-learn tree."""
    columns = (tree.feature, tree.threshold, tree.children_left, tree.children_right, tree.value[:, 0, 0])
    return [
        (0, 0.0, at, at, round(float(_RATE * value), 6))
        if left == right
        else (int(feature), float(threshold), int(left), int(right), 0.0)
        for at, (feature, threshold, left, right, value) in enumerate(zip(*columns, strict=True))
    ]


def _grow(
    inputs: Values, targets: Values, weights: Values, loss: Loss, leaf: int
) -> tuple[float, list[list[Any]]]:
    """A base, and each tree's nodes."""
    stumps: list[list[Any]] = [[(0, 0.0, 0, 0, 0.0)]] * ROUNDS
    if loss == "log_loss" and min(targets.sum(), (1 - targets).sum()) < 2:
        return float(np.log((targets.sum() + 0.5) / ((1 - targets).sum() + 0.5))), stumps
    if loss == "poisson":
        if not targets.any():
            return 0.0, stumps
        # With each row as a hit that weighs its target and as a miss that weighs 1, the odds are the mean target.
        hits = np.repeat([1.0, 0.0], len(targets))
        return _grow(
            np.vstack([inputs, inputs]), hits, np.r_[weights * targets, weights], "log_loss", 2 * leaf
        )
    share = min(_ROWS_A_TREE / len(targets), 1.0)
    model = (GradientBoostingClassifier if loss == "log_loss" else GradientBoostingRegressor)(
        n_estimators=ROUNDS,
        max_depth=DEPTH,
        learning_rate=_RATE,
        min_samples_leaf=max(round(share * min(leaf, len(targets) // 12)), 5),
        max_features=0.4,
        subsample=share,
        random_state=0,
    ).fit(inputs, targets, weights)
    mean = float(np.average(targets, weights=weights))
    return float(logit(mean)) if loss == "log_loss" else mean, [
        _nodes(one.tree_) for [one] in model.estimators_
    ]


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
    inputs, targets, folds = matrix(rows, names), np.array(targets, float), np.array(folds)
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
