"""From replayed suite tasks to the parts of a fit for protocol 2."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import hstack
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression, Ridge

from agentrun.controller.bayes.accounts import CONTENT, SOUND, STATES, Pattern
from agentrun.controller.bayes.checks import health_row
from agentrun.controller.bayes.fit import BayesFit, Detector, TrackFit, effects
from agentrun.controller.features import Features
from agentrun.controller.fit import LEVEL, Trees, Values
from agentrun.training.suite_replay import Outcome, Replayed
from agentrun.training.trees import FOLDS, cross_fit

Folds = Mapping[str, int]
"""By family."""
_LEAST_EXAMPLES, _POOL_WORTH = 8, 20
_SHRINKAGE, _NARROW = 3.0, 0.3
"""The ridge penalty, and how far a term of one contract or setup may stray, beside a general one."""
_WORST_SKILL, _QUIET_STAKE, _LARGEST_STAKE = -3.0, 0.05, 3.0


def draw_folds(cases: Sequence[Replayed], seed: int) -> Folds:
    families = sorted({case.posed.family for case in cases})
    return {family: n % FOLDS for n, family in enumerate(random.Random(seed).sample(families, len(families)))}


def scales(cases: Sequence[Replayed]) -> Values:
    """The mean range of each case's contract, as a score has it, with simulated and real weather apart."""
    keys, ranges = [(case.posed.contract, case.cube.simulated) for case in cases], defaultdict(list)
    for key, case in zip(keys, cases, strict=True):
        ranges[key].append(case.range)
    means = {key: max(float(np.mean(own)), 1e-3) for key, own in ranges.items()}
    return np.array([means[key] for key in keys])


def _patterns(cases: Sequence[Replayed]) -> dict[int, tuple[Pattern, ...]]:
    weights: dict[int, dict[tuple[int, int], float]] = defaultdict(lambda: defaultdict(float))
    for case in cases:
        weights[len(case.setup.roles)][case.fault, len(case.blamed)] += case.weight
    return {
        count: tuple(
            Pattern(state=state, sources=sources, share=round(weight / sum(own.values()), 4))
            for (state, sources), weight in sorted(own.items())
        )
        for count, own in sorted(weights.items())
    }


def _odds(cases: Sequence[Replayed]) -> dict[str, float]:
    """Of being hit, where a fault hit some sources and spared others."""
    counts = Counter(
        (role, n in case.blamed)
        for case in cases
        if 0 < len(case.blamed) < len(case.setup.roles)
        for n, role in enumerate(case.setup.roles)
    )
    # The odds within a task are less extreme than these, which pool tasks.
    return {
        role: round(((counts[role, True] + 20) / (counts[role, False] + 20)) ** 0.5, 3) for role, _ in counts
    }


def _detector(rows: Sequence[Features], faulty: Any, fold: Any, groups: Sequence[object]) -> Detector | None:
    """In each group the faulty rows weigh as much as the sound, so that the trees learn the signs and no prior."""
    faulty = np.array(faulty, bool)
    if min(faulty.sum(), (~faulty).sum()) < _LEAST_EXAMPLES:
        return None
    counts = Counter(zip(groups, faulty, strict=True))
    weights = np.array(
        [
            min(counts[group, True], counts[group, False]) ** 0.5 / counts[group, hit] + 1e-6
            for group, hit in zip(groups, faulty, strict=True)
        ]
    )
    trees, scores = cross_fit(rows, faulty, fold, 25, "log_loss", weights)
    scaling = LogisticRegression().fit(scores[:, None], faulty, weights / weights.mean())
    slope, intercept = (round(float(term.item()), 4) for term in (scaling.coef_, scaling.intercept_))
    return Detector(trees=trees, slope=slope, intercept=intercept)


def _discord(cases: Sequence[Replayed], folds: Folds) -> Detector | None:
    seen = [
        (case.situation | gap, wrong[first] != wrong[second], folds[case.posed.family], case.setup.offer)
        for case in cases
        for wrong in [[state == CONTENT for state in case.states.values()]]
        for (first, second), gap in list(case.disagreements.items())[:: len(wrong) // 2 or 1]
    ]
    return _detector(*zip(*seen, strict=True)) if seen else None


def _health(
    cases: Sequence[Replayed], folds: Folds
) -> tuple[dict[int, Detector], dict[str, tuple[float, ...]]]:
    """A detector of each state, and how often a check raises an alarm out of fold."""
    seen = [
        (
            health_row(case.situation, role, signs),
            state,
            folds[case.posed.family],
            name,
            f"{name}, {case.setup.offer}",
        )
        for case in cases
        for role, state, both in zip(case.setup.roles, case.states.values(), case.signs, strict=True)
        for name, signs in zip((f"alone {role}", f"verified {role}"), both, strict=True)
        if name.startswith("alone") or "verified" in signs
    ]
    rows, states, fold, checks, groups = (np.array(column) for column in zip(*seen, strict=True))
    detectors, log_ratios = {}, np.zeros(len(rows))
    for state in range(SOUND + 1, len(STATES)):
        # Where a kind of source never had this fault, its sound rows have nothing to be told from.
        own = np.isin(states, (SOUND, state)) & np.isin(groups, groups[states == state])
        if found := _detector(rows[own].tolist(), states[own] == state, fold[own], groups[own].tolist()):
            unseen = found.trees.members(rows.tolist())[np.arange(len(rows)), fold]
            possible = np.isin(groups, groups[states == state])
            detectors[state] = found
            log_ratios = np.maximum(log_ratios, possible * (found.slope * unseen + found.intercept))
    alarmed = log_ratios > 0.5
    alarms: dict[str, tuple[float, ...]] = {}
    for check, group in sorted(set(zip(checks.tolist(), groups.tolist(), strict=True))):
        wide, narrow = (
            [of & (states == n) for n in range(len(STATES))] for of in (checks == check, groups == group)
        )
        usual = [(alarmed[of].sum() + 0.5) / (of.sum() + 1) for of in wide]
        own_rates = (
            (alarmed[of].sum() + _POOL_WORTH * rate) / (of.sum() + _POOL_WORTH)
            for of, rate in zip(narrow, usual, strict=True)
        )
        alarms |= {check: tuple(np.round(usual, 3)), group: tuple(np.round(list(own_rates), 3))}
    return detectors, alarms


def _stake(cases: Sequence[Replayed], folds: Folds) -> tuple[Trees, Values]:
    ranges = np.array([case.range for case in cases]) / scales(cases) + _QUIET_STAKE
    fold = [folds[case.posed.family] for case in cases]
    trees, logarithms = cross_fit([case.situation for case in cases], ranges, fold, 80, "poisson")
    return trees, np.exp(logarithms)


def _effects_of(case: Replayed, outcome: Outcome) -> list[str]:
    states = list(case.states.values())
    used = tuple(sorted((case.setup.roles[n], states[n]) for n in outcome.sources))
    return effects(case.setup, used, outcome.remedy)


def _terms(cases: Sequence[Replayed], folds: Folds) -> tuple[dict[str, tuple[float, ...]], float]:
    """A ridge regression of skill on the sources' true states. Also the margin of its errors out of fold.

    Each task has a term of its own, which takes up the luck of its weather and is then left out.
    """
    answers = [(n, outcome) for n, case in enumerate(cases) for outcome in case.outcomes]
    of_case, scale = np.array([n for n, _ in answers]), scales(cases)
    vectoriser = DictVectorizer()
    design = vectoriser.fit_transform(Counter(_effects_of(cases[n], outcome)) for n, outcome in answers)
    names = vectoriser.feature_names_
    freedom = np.array(
        [_NARROW if "," in name.partition(":")[0] else 1 if ":" in name else 10 for name in names]
    )
    luck = DictVectorizer().fit_transform({cases[n].posed.id: 1.0} for n in of_case)
    inputs = hstack([design.multiply(freedom), luck], "csr")
    stakes = (np.array([case.range for case in cases]) / scale + _QUIET_STAKE)[of_case]
    gains = np.array([outcome.gain for _, outcome in answers])
    skills = np.maximum(gains / scale[of_case] / stakes, _WORST_SKILL)
    fold = np.array([folds[cases[n].posed.family] for n in of_case])
    weights = np.minimum(stakes, _LARGEST_STAKE) / np.sqrt([len(cases[n].outcomes) for n in of_case])

    def fitted(rows: Any, targets: Values) -> Values:
        ridge = Ridge(_SHRINKAGE, fit_intercept=False, solver="lsqr", tol=1e-6)
        return np.asarray(ridge.fit(inputs[rows], targets[rows], weights[rows]).coef_[: len(names)] * freedom)

    members = [fitted(fold != left_out, skills) for left_out in range(FOLDS)]
    unseen = (design @ np.transpose(members))[np.arange(len(fold)), fold]
    columns = np.column_stack([*members, fitted(fold >= 0, (gains > 0).astype(float))]).round(4)
    terms = dict(zip(names, map(tuple, columns.tolist()), strict=True))
    return terms, round(float(np.quantile(np.abs(unseen - skills), LEVEL)), 4)


def fit_parts(cases: Sequence[Replayed], seed: int) -> BayesFit:
    """All but the calibration, which needs a controller to play."""
    tracks, terms = {}, dict[str, tuple[float, ...]]()
    for track in sorted({case.setup.track for case in cases}):
        own = [case for case in cases if case.setup.track == track]
        folds = draw_folds(own, seed)
        if len(set(folds.values())) < 2:
            continue
        (detectors, alarms), (own_terms, margin) = _health(own, folds), _terms(own, folds)
        terms |= own_terms
        tracks[track] = TrackFit(
            patterns=_patterns(own),
            odds=_odds(own),
            detectors=detectors,
            discord=_discord(own, folds),
            alarms=alarms,
            stake=_stake(own, folds)[0],
            margin=margin,
        )
    return BayesFit(tracks=tracks, terms=terms)
