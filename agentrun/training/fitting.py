"""From replayed cases to a fit."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from sklearn.metrics import roc_auc_score

from agentrun.controller.features import TARGETS, health_features
from agentrun.controller.fit import Fit, Values, valuation_key
from agentrun.controller.specialists import LEARNED_TRACKS, Dossier
from agentrun.episode.interface import Json
from agentrun.training.replay import HELD_OUT
from agentrun.training.trees import FOLDS, classifier
from agentrun.training.valuing import fit_valuation, static_skill
from benchmark.contracts.errors import Refusal


def _auroc(truth: Any, scores: Values) -> float | None:
    return round(float(roc_auc_score(truth, scores)), 3) if len(set(truth)) == 2 else None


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
        health[target], chances = classifier(rows, truth, folds)
        measured[f"AUROC of faults, {target.replace('_', ' ')}"] = _auroc(truth, chances)
        for (n, source, _), chance in zip(seen, chances, strict=True):
            beliefs[n][source][target] = float(chance)
    fault_rate = (sum(source in cases[n]["faulty"] for n, source, _ in seen) + 1) / (len(seen) + 2)

    progress(len(TARGETS), len(TARGETS) + 1, "Value and risk models")
    scored: list[dict[str, Any]] = [
        case | {"fold": fold_of[case["family"]], "beliefs": beliefs[n]}
        for n, case in enumerate(cases)
        if case["outcomes"]
    ]
    valuations, examples = {}, []
    for track, screened in product(LEARNED_TRACKS, (True, False)):
        own = [case for case in scored if track in case["task"]]
        if len({case["fold"] for case in own}) > 1:
            valuations[valuation_key(track, screened)], found, explained = fit_valuation(own, screened, draw)
            examples += found
            measured |= {
                f"Variance explained, {track} {name}": round(share, 3)
                for name, share in explained.items()
                if screened
            }
    if not examples:
        raise Refusal("training needs T1 or T2 tasks of one track in several families")
    rows, folds = [e.features for e in examples], [e.fold for e in examples]
    critical = [e.critical for e in examples]
    risk, risks = classifier(rows, critical, folds)
    gains, _ = classifier(rows[::3], [e.skill > 0 for e in examples[::3]], folds[::3])
    static = static_skill(scored)
    measured["AUROC of critical errors"] = _auroc(critical, risks)
    simulated = len({case["family"] for case in cases if case["simulated"]})
    return Fit(
        health=health,
        fault_rate=fault_rate,
        valuations=valuations,
        gains=gains,
        risk=risk,
        static_skill=static,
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
