"""Learns, for one track, what an answer from a set of sources is worth."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import r2_score

from agentrun.controller.features import Features, State
from agentrun.controller.fit import LEVEL, Valuation
from agentrun.controller.specialists import Dossier
from agentrun.episode.interface import Json
from agentrun.training.trees import cross_fit

LEAF = {"stake": 40, "value": 300, "ranking": 120}
"""In rows. One task gives up to 30 of value, and a leaf should rest on several tasks."""
_VIEWS = (1.0, 0.6, 0.2)
"""Each case is seen thrice, with these shares of its sources in hand."""
_WITHOUT_CHECKS = ("error", "error_ratio", "bias_share", "departure", "peak")
_WORST_GAIN, _QUIET_STAKE = -3.0, 0.01
_POOL_WORTH = 100
"""In tasks."""


@dataclass(frozen=True)
class Example:
    """One set of sources in one state."""

    features: Features
    fold: int
    weight: float
    skill: float
    centred: float
    critical: bool


def _scales(cases: Sequence[Json]) -> list[float]:
    """The mean range of each task's contract. A score pools its tasks, so a quiet one counts for little."""
    keys = [
        (c["contract"], c["simulated"], *(n for n in c["task"] if n.startswith("variable:"))) for c in cases
    ]
    ranges = defaultdict(list)
    for key, case in zip(keys, cases, strict=True):
        ranges[key].append(case["outcomes"][0]["screened"]["range"])
    return [max(float(np.mean(ranges[key])), 1e-3) for key in keys]


def _states(case: Json, screened: bool, draw: random.Random) -> list[State]:
    """The case as the controller could meet it, or an agent without checks."""
    full = {source: Dossier(**dossier) for source, dossier in case["dossiers"].items()}
    beliefs, states = case["beliefs"], []
    for share in _VIEWS:
        seen = [source for source in full if draw.random() < share]
        dossiers = {s: Dossier(d.kind, d.rank, d.age_minutes) for s, d in full.items()}
        for source in seen:
            record = {name: value for name, value in full[source].signs.items() if name in _WITHOUT_CHECKS}
            dossiers[source].signs = full[source].signs if screened else {"usable": 1.0, **record}
        faulty = {source: beliefs[source] for source in seen} if screened else {}
        stations = next((beliefs[source]["any"] for source in case["stations"] if faulty), None)
        states.append(State(case["task"], dossiers, screened, faulty, stations))
    return states


def fit_valuation(
    cases: Sequence[Json], screened: bool, draw: random.Random
) -> tuple[Valuation, list[Example], dict[str, float]]:
    """Each case carries its `fold` and its out-of-fold `beliefs`. Also gives the variance explained out of fold."""
    examples, staked = [], []
    for case, scale in zip(cases, _scales(cases), strict=True):
        ends = [outcome["screened" if screened else "blind"] for outcome in case["outcomes"]]
        gains = np.maximum([end["gain"] / scale for end in ends], _WORST_GAIN)
        weight = float(np.abs(gains).max()) + _QUIET_STAKE
        skills = gains / weight
        for state in _states(case, screened, draw):
            examples += [
                Example(
                    state.features(outcome["sources"]),
                    case["fold"],
                    weight,
                    skill,
                    skill - skills.mean(),
                    end["critical"],
                )
                for outcome, end, skill in zip(case["outcomes"], ends, skills, strict=True)
            ]
            staked.append((state.situation(), weight, case["fold"]))
    rows, folds, weights, skill, centred = (
        [getattr(e, name) for e in examples] for name in ("features", "fold", "weight", "skill", "centred")
    )
    situations, stakes, stake_folds = zip(*staked, strict=True)
    value, expected = cross_fit(rows, skill, folds, LEAF["value"], weights=weights)
    ranking, ranked = cross_fit(rows, centred, folds, LEAF["ranking"], weights=weights)
    stake_trees, logarithms = cross_fit(situations, stakes, stake_folds, LEAF["stake"], "poisson")
    sets = [len(case["outcomes"]) for case in cases for _ in _VIEWS]
    errors = np.abs(np.exp(np.repeat(logarithms, sets)) * expected - np.multiply(weights, skill))
    margin = round(float(np.quantile(errors, LEVEL, method="higher")), 4)
    most: Counter[str] = Counter()
    for case in cases:
        most |= Counter(dossier["kind"] for dossier in case["dossiers"].values())
    explained = {
        "stake": r2_score(stakes, np.exp(logarithms)),
        "value": r2_score(skill, expected, sample_weight=weights),
        "ranking": r2_score(centred, ranked, sample_weight=weights),
    }
    return (
        Valuation(stake=stake_trees, value=value, ranking=ranking, margin=margin, kinds=most),
        examples,
        explained,
    )


def static_skill(cases: Sequence[Json]) -> dict[str, dict[str, float]]:
    """A contract has few tasks, so its figures are drawn toward those of all contracts."""
    own: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    pooled = defaultdict(list)
    for case, scale in zip(cases, _scales(cases), strict=True):
        gains = np.maximum([outcome["blind"]["gain"] / scale for outcome in case["outcomes"]], _WORST_GAIN)
        for outcome, lead in zip(case["outcomes"], gains - gains.mean(), strict=True):
            kinds = "+".join(sorted({case["dossiers"][source]["kind"] for source in outcome["sources"]}))
            own[case["contract"]][kinds].append(lead)
            pooled[kinds].append(lead)
    return {
        contract: {
            kinds: round(
                float(sum(leads) + _POOL_WORTH * np.mean(pooled[kinds])) / (len(leads) + _POOL_WORTH), 4
            )
            for kinds, leads in sets.items()
        }
        for contract, sets in own.items()
    }
