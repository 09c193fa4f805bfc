"""The selector's arithmetic, on a fit whose every prediction is set by hand."""

import math

import pytest

from agentrun.controller.features import TARGETS, State
from agentrun.controller.fit import BINS, Classifier, Fit, Trees, Valuation
from agentrun.controller.selector import Offer, Selector, Tuning
from agentrun.controller.specialists import Dossier

PLAIN = {"per_credit": 0.01, "per_second": 0, "workflow_weight": 0, "caution": 0}


def step(feature, threshold, below, above, bases=(0.0, 0.0)):
    """Two members that share one split."""
    nodes = {"feature": (0, 0, 0), "threshold": (threshold, 0, 0), "left": (1, 1, 2), "right": (2, 1, 2)}
    return Trees(names=(feature,), depth=1, bases=bases, roots=((0,), (0,)), value=(0, below, above), **nodes)


def selector(held=(), *, stake=1.0, bases=(0.0, 0.0), models=2, faulty=None, **tuning):
    """One model has no skill, and two or more have 0.5."""
    never = Classifier(
        trees=step("size", 0, -30, -30), slope=1, intercept=0, intervals=((0, 1),) * (len(BINS) + 1)
    )
    skill = step("size", 1.5, 0, 0.5, bases)
    stakes = step("size", 0, math.log(stake), math.log(stake))
    valuation = Valuation(stake=stakes, value=skill, ranking=skill, margin=0.1, kinds={"model": 2})
    fit = Fit(
        health={},
        fault_rate=0.2,
        valuations={"T2": valuation},
        gains=never,
        risk=never,
        static_skill={},
        card={},
    )
    dossiers = {name: Dossier("model", rank, 0) for rank, name in enumerate("abc"[:models])}
    beliefs = {name: dict.fromkeys(TARGETS, chance) for name, chance in (faulty or {}).items()}
    state = State({"T2": 1.0}, dossiers, True, beliefs)
    return Selector(fit, Tuning(**PLAIN | tuning), state, held, must_answer=False)


def best_plan(chooser, credits=12, prior=1.0):
    offers = {"a": Offer(3, 0, prior), "b": Offer(2, 0)}
    found = max(chooser.purchases(offers, credits, 300), key=lambda candidate: candidate.score)
    return (found.source, *found.then), found.score


def test_looking_ahead_finds_a_pair_that_greed_misses_and_buys_the_cheaper_first():
    assert best_plan(selector()) == (("b", "a"), pytest.approx(0.5 - 0.05))
    assert best_plan(selector(depth=1)) == (("b",), pytest.approx(-0.02))


def test_a_plan_must_fit_the_budget():
    assert best_plan(selector(), credits=4.9)[1] < 0


def test_a_quiet_task_is_not_worth_its_evidence():
    assert best_plan(selector(stake=0.2))[1] == pytest.approx(0.1 - 0.05)
    assert best_plan(selector(stake=0.05))[1] < 0


def test_caution_takes_off_the_spread_between_folds_and_the_workflow_its_log_prior():
    assert best_plan(selector(bases=(-0.1, 0.1), caution=2))[1] == pytest.approx(0.5 - 2 * 0.1 - 0.05)
    assert best_plan(selector(workflow_weight=0.1), prior=math.exp(-1))[1] == pytest.approx(0.45 - 0.1)


def test_with_more_models_than_training_had_it_keeps_all_but_the_faulty():
    assert selector("abc", models=3, faulty={"a": 0.1, "b": 0.95, "c": 0.5}).best == {"a", "c"}


@pytest.mark.parametrize(
    ("safest", "chance", "escalates"),
    [
        ((0.002, 0.004), 0.015, False),
        ((0.002, 0.004), 0.04, True),
        ((0.02, 0.045), 0.015, False),
        ((0.02, 0.045), 0.04, False),
        ((0.02, 0.045), 0.15, True),
    ],
)
def test_a_risk_counts_only_if_it_is_over_both_the_limit_and_the_safest_cases(safest, chance, escalates):
    seen = (safest, (0.03, 0.05), (0.07, 0.09), (0.12, 0.14))
    intervals = seen + ((0.0, 1.0),) * (len(BINS) + 1 - len(seen))
    risk = Classifier(trees=step("none", 0, 0, 0), slope=1, intercept=0, intervals=intervals)
    assert risk.clearly_over(chance, limit=0.01) == escalates
