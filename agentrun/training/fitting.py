"""From replayed cases to a fit. Every model is cross-fitted by family, and calibrated out of fold."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.stats import beta
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from agentrun.controller.features import TARGETS, Features, State, health_features
from agentrun.controller.fit import BINS, LEVEL, Classifier, Fit, Trees, Values, matrix, sigmoid
from agentrun.controller.specialists import Dossier
from agentrun.episode.interface import Json
from agentrun.training.replay import HELD_OUT

FOLDS, ROUNDS, DEPTH = 4, 80, 4
_VIEWS = 3
"""Of each case: with every source inspected, and with some still unbought."""
_CLIP = 2.0


def _grow(inputs: Values, targets: Values, classify: bool) -> tuple[float, list[list[Any]]]:
    """A base, and each tree's nodes as (feature, threshold, left, right, value)."""
    if classify and min(targets.sum(), (1 - targets).sum()) < 2:
        return float(np.log((targets.sum() + 0.5) / ((1 - targets).sum() + 0.5))), [
            [(0, 0.0, 0, 0, 0.0)]
        ] * ROUNDS
    kind = HistGradientBoostingClassifier if classify else HistGradientBoostingRegressor
    model = kind(
        max_iter=ROUNDS,
        max_depth=DEPTH,
        learning_rate=0.08,
        min_samples_leaf=15 if classify else 60,
        l2_regularization=2,
        max_features=0.4,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    ).fit(inputs, targets)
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
    rows: Sequence[Features], targets: Any, folds: Any, classify: bool = False
) -> tuple[Trees, Values]:
    """The trees, and each row's score from the member that never saw its family."""
    names = sorted({name for row in rows for name in row})
    inputs, targets, folds = matrix(rows, names), np.array(targets, float), np.array(folds)
    bases, roots = [], []
    nodes: list[Any] = []
    for fold in range(FOLDS):
        base, grown = _grow(inputs[folds != fold], targets[folds != fold], classify)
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


def _classifier(rows: Sequence[Features], truth: Any, folds: Any) -> tuple[Classifier, Values]:
    trees, scores = cross_fit(rows, truth, folds, classify=True)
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


def _auroc(truth: Any, scores: Values) -> float | None:
    return round(float(roc_auc_score(truth, scores)), 3) if len(set(truth)) == 2 else None


def _scales(cases: Sequence[Json]) -> list[float]:
    """Midway between a task's own range and its contract's mean: scores pool ranges, so quiet cases count little."""
    keys = [
        (c["contract"], c["simulated"], *(n for n in c["task"] if n.startswith("variable:"))) for c in cases
    ]
    own = [case["outcomes"][0]["screened"]["range"] for case in cases]
    ranges = defaultdict(list)
    for key, spread in zip(keys, own, strict=True):
        ranges[key].append(spread)
    return [
        max((spread + float(np.mean(ranges[key]))) / 2, 1e-3) for key, spread in zip(keys, own, strict=True)
    ]


def _states(case: Json, beliefs: Mapping[str, Any], draw: random.Random) -> list[State]:
    """The case as the controller could meet it, and last as an agent without checks would."""
    full = {source: Dossier(**dossier) for source, dossier in case["dossiers"].items()}
    states = []
    for view in range(_VIEWS + 1):
        screened = view < _VIEWS
        seen = [source for source in full if view == 0 or draw.random() < (0.25 if view == 1 else 0.6)]
        dossiers = {s: Dossier(d.kind, d.rank, d.age_minutes) for s, d in full.items()}
        for source in seen:
            record = {
                n: v for n, v in full[source].signs.items() if n in ("error", "error_ratio", "bias_share")
            }
            dossiers[source].signs = full[source].signs if screened else {"usable": 1.0, **record}
        faulty = {source: beliefs[source] for source in seen} if screened else {}
        stations = next((beliefs[source]["any"] for source in case["stations"] if faulty), None)
        states.append(State(case["task"], dossiers, screened, faulty, stations))
    return states


def fit_controller(
    cases: Sequence[Json], seed: int = 0, progress: Callable[[int, int, str], None] = lambda *_: None
) -> Fit:
    draw = random.Random(seed)
    families = sorted({case["family"] for case in cases})
    fold_of = {family: n % FOLDS for n, family in enumerate(draw.sample(families, len(families)))}
    seen = [
        (n, s, Dossier(**d)) for n, c in enumerate(cases) for s, d in (c["dossiers"] | c["stations"]).items()
    ]
    rows = [health_features(cases[n]["task"], dossier) for n, _, dossier in seen]
    folds = [fold_of[cases[n]["family"]] for n, _, _ in seen]
    health, measured = {}, {}
    beliefs: dict[int, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for done, target in enumerate(TARGETS):
        progress(done, len(TARGETS) + 1, "Health models")
        truth = [target in cases[n]["faulty"].get(source, ()) for n, source, _ in seen]
        health[target], chances = _classifier(rows, truth, folds)
        measured[f"AUROC of faults, {target.replace('_', ' ')}"] = _auroc(truth, chances)
        for (n, source, _), chance in zip(seen, chances, strict=True):
            beliefs[n][source][target] = float(chance)
    fault_rate = (sum(source in cases[n]["faulty"] for n, source, _ in seen) + 1) / (len(seen) + 2)

    progress(len(TARGETS), len(TARGETS) + 1, "Value and risk models")
    scored = {n: case for n, case in enumerate(cases) if case["outcomes"]}
    rows, folds, utility, centred, critical = [], [], [], [], []
    static: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for (n, case), scale in zip(scored.items(), _scales(list(scored.values())), strict=True):
        for state in _states(case, beliefs[n], draw):
            ends = [outcome["screened" if state.screened else "blind"] for outcome in case["outcomes"]]
            values = np.clip([end["gain"] / scale for end in ends], -_CLIP, _CLIP)
            rows += [state.features(outcome["sources"]) for outcome in case["outcomes"]]
            folds += [fold_of[case["family"]]] * len(ends)
            utility += values.tolist()
            centred += (values - values.mean()).tolist()
            critical += [end["critical"] for end in ends]
        for outcome, blind in zip(case["outcomes"], values, strict=True):
            kinds = "+".join(sorted({case["dossiers"][source]["kind"] for source in outcome["sources"]}))
            static[case["contract"]][kinds].append(blind)
    value, expected = cross_fit(rows, utility, folds)
    ranking, ranked = cross_fit(rows, centred, folds)
    risk, risks = _classifier(rows, critical, folds)
    gains, _ = _classifier(rows[::3], np.array(utility[::3]) > 0, folds[::3])
    for name, actual, predicted in (("value", utility, expected), ("ranking", centred, ranked)):
        explained = 1 - np.mean((predicted - actual) ** 2) / max(float(np.var(actual)), 1e-12)
        measured[f"Variance explained, {name}"] = round(float(explained), 3)
    measured["AUROC of critical errors"] = _auroc(critical, risks)
    simulated = len({case["family"] for case in cases if case["simulated"]})
    return Fit(
        health=health,
        fault_rate=fault_rate,
        value=value,
        ranking=ranking,
        value_margin=round(float(np.quantile(np.abs(expected - utility), LEVEL, method="higher")), 4),
        gains=gains,
        risk=risk,
        static_skill={
            c: {k: round(float(np.mean(v)), 4) for k, v in sets.items()} for c, sets in static.items()
        },
        card={
            "method": f"Boosted trees, cross-fitted in {FOLDS} folds of families, from the training split alone.",
            "limits": "It knows injected faults only, at a far higher rate than real feeds have them.",
            "seed": seed,
            "cases": len(cases),
            "subsets": sum(len(case["outcomes"]) for case in cases),
            "simulated_families": simulated,
            "real_families": len(families) - simulated,
            "contracts": sorted(static),
            "held_out_faults": HELD_OUT,
            "out_of_fold": measured,
        },
    )
