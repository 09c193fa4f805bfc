"""Fits the controller of protocol 2 on the training splits of suites, and calibrates it as it plays."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from agentrun.controller.bayes.accounts import POSITION, SOUND
from agentrun.controller.bayes.beliefs import Beliefs
from agentrun.controller.bayes.checks import Inspector
from agentrun.controller.bayes.fit import BayesFit, Calibration
from agentrun.controller.bayes.meta import Design, MetaController
from agentrun.controller.fit import BINS, LEVEL
from agentrun.episode.engine import Episode
from agentrun.training.suite_fitting import draw_folds, fit_parts
from agentrun.training.suite_replay import Replayed, replay_task, staged
from agentrun.training.trees import FOLDS
from benchmark.contracts.errors import Refusal
from benchmark.suites.suite import Suite
from benchmark.tasks.posed import Mapper, PosedTask
from benchmark.tasks.selection import Progress
from benchmark.tracks.nowcast.gauges import GaugeRain

_RESAMPLES = 400


class Belief(NamedTuple):
    """Of the controller in an inspected source, at the end of a task."""

    family: str
    weight: float
    chance: float
    state: int


def replay_suites(
    suites: Sequence[Suite], keep: Callable[[PosedTask], bool], seed: int, mapper: Mapper, progress: Progress
) -> list[Replayed]:
    jobs = [
        (suite.cubes[posed.cube_id], posed)
        for suite in suites
        for posed in suite.tasks
        if posed.split == "train"
        and posed.track in ("T1", "T2")
        and posed.contract != GaugeRain.name
        and keep(posed)
    ]
    cases: list[Replayed] = []
    for done, twins in enumerate(mapper(lambda job: replay_task(job[0], job[1], seed), jobs), start=1):
        cases += twins
        progress(done, len(jobs), "Replaying")
    return cases


def _played(fit: BayesFit, cases: Sequence[Replayed]) -> list[Belief]:
    found = []
    for case in cases:
        beliefs = Beliefs(Inspector(Episode(staged(case.cube, case.posed.task).case)), fit)
        MetaController(beliefs, Design()).run()
        found += [
            Belief(case.posed.family, case.weight, chance, case.states[name])
            for name, chance in beliefs.faulty().items()
            if beliefs.dossiers[name].signs and name in case.states
        ]
    return found


def beliefs_out_of_fold(
    cases: Sequence[Replayed], seed: int, mapper: Mapper, progress: Progress
) -> list[Belief]:
    """Each case is played by a controller that was fitted without its family."""
    folds, found = draw_folds(cases, seed), list[Belief]()
    for fold in range(FOLDS):
        progress(fold, FOLDS, "Calibrating")
        fit = fit_parts([case for case in cases if folds[case.posed.family] != fold], seed)
        unseen = [
            case for case in cases if folds[case.posed.family] == fold and case.setup.track in fit.tracks
        ]
        by_cube = [list(own) for _, own in groupby(unseen, lambda case: case.cube.name)]
        found += [belief for some in mapper(partial(_played, fit), by_cube) for belief in some]
    return found


def calibrate(beliefs: Sequence[Belief]) -> Calibration:
    """Platt's scaling, and for each bin where its frequency of faults lies when families are resampled."""
    families, weights, chances, states = (np.array(column) for column in zip(*beliefs, strict=True))
    faulty, scores = states != SOUND, logit(np.clip(chances, 1e-4, 1 - 1e-4))
    if faulty.all() or not faulty.any():
        return Calibration()
    scaling = LogisticRegression().fit(scores[:, None], faulty, weights / weights.mean())
    bins = np.searchsorted(BINS, scaling.predict_proba(scores[:, None])[:, 1], side="right")
    names, family = np.unique(families, return_inverse=True)
    resampled = np.random.default_rng(0).exponential(size=(_RESAMPLES, len(names)))[:, family] * weights
    intervals = []
    for own in (bins == n for n in range(len(BINS) + 1)):
        totals = resampled[:, own].sum(axis=1)
        shares = resampled[:, own & faulty].sum(axis=1) / totals if own.any() else [0.0, 1.0]
        low, high = np.quantile(shares, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]).round(4)
        intervals.append((float(low), float(high)))
    slope, intercept = (round(float(term.item()), 4) for term in (scaling.coef_, scaling.intercept_))
    return Calibration(slope=slope, intercept=intercept, intervals=tuple(intervals))


def _auroc(beliefs: Sequence[Belief]) -> float | None:
    """Of the faults that rules cannot decide."""
    own = [belief for belief in beliefs if belief.state != POSITION]
    faulty = [belief.state != SOUND for belief in own]
    if len(set(faulty)) < 2:
        return None
    return round(
        float(roc_auc_score(faulty, [b.chance for b in own], sample_weight=[b.weight for b in own])), 3
    )


def fit_cases(
    cases: Sequence[Replayed], trained_on: Sequence[str], seed: int, mapper: Mapper, progress: Progress
) -> BayesFit:
    families = {case.posed.family: case.cube.simulated for case in cases}
    if len(families) < FOLDS:
        raise Refusal(
            f"training needs T1 or T2 tasks in {FOLDS} training families, and found {len(families)}"
        )
    beliefs = beliefs_out_of_fold(cases, seed, mapper, progress)
    kinds = {"simulated": True, "real": False}
    card = {
        "method": "Bayes' rule over accounts of what is broken, with boosted trees for the signs and a ridge "
        f"regression for an answer's worth, fitted in {FOLDS} folds of families on the training split alone.",
        "limits": "It knows injected faults only, at a far higher rate than real feeds have them.",
        "suites": list(trained_on),
        "seed": seed,
        "cases": len(cases),
        "subsets": sum(len(case.outcomes) for case in cases),
        **{f"{kind}_families": list(families.values()).count(simulated) for kind, simulated in kinds.items()},
        "contracts": sorted({case.setup.contract for case in cases}),
        "out_of_fold": {
            f"AUROC of faults that rules cannot decide, on {kind} weather": _auroc(own)
            for kind, simulated in kinds.items()
            if (own := [belief for belief in beliefs if families[belief.family] == simulated])
        },
    }
    calibration = calibrate(beliefs) if beliefs else Calibration()
    return fit_parts(cases, seed).model_copy(update={"calibration": calibration, "card": card})


def fit_on(
    suites: Sequence[Suite],
    keep: Callable[[PosedTask], bool] = lambda _: True,
    *,
    seed: int = 0,
    mapper: Mapper = map,
    progress: Progress = lambda *_: None,
) -> BayesFit:
    """`keep` chooses among the training tasks, such as to hold a region out."""
    cases = replay_suites(suites, keep, seed, mapper, progress)
    return fit_cases(cases, [suite.name for suite in suites], seed, mapper, progress)
