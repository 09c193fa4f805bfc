"""Every expected value here is worked out by hand, or published."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from benchmark.contracts.protocol import Protocol
from benchmark.contracts.rules.decision import WAIT
from benchmark.tracks.decision.costloss import Stakes
from wrb_web.experiments import experts, psychometrics, verdicts
from wrb_web.experiments import measures as m
from wrb_web.experiments.designs import e2_acquisition, e3_twins, e4_workflows, e5_chain
from wrb_web.experiments.figures import Axis
from wrb_web.experiments.findings import Check, Contrast, Estimate
from wrb_web.experiments.gates import status_of

USUAL = {
    **{"condition": "c", "model": "", "repeat": 0, "track": "T2", "contract": "x", "fault": ""},
    **{"floor": -2.0, "oracle": 0.0, "cost": 5.0, "critical": False, "below_floor": False},
    **{"outcome": "answered", "bought": ["a"], "violations": []},
}


def items(*rows):
    """Each row is an arm, a family, a utility and perhaps what else differs. A family has one task."""
    found = []
    for arm, family, utility, *more in rows:
        row = {**USUAL, "arm": arm, "family": family, "task": family, "utility": utility, **dict(*more)}
        found.append({**row, "system": f"{arm} {row['model']}".strip()})
    return pd.DataFrame(found)


def value(measure, rows, system="a"):
    return measure.draw(rows)[system].values[0]


def test_a_score_pools_by_contract_and_then_averages_contracts_and_tracks():
    rows = items(
        ("a", 1, -1.0),
        ("a", 2, -1.0, {"floor": -6.0}),  # x: (1 + 5) / (2 + 6) = 0.75
        ("a", 1, -1.5, {"contract": "y"}),  # y: 0.25, so T2 is 0.5
        ("a", 1, -1.8, {"contract": "z", "track": "T1", "cost": 9.0}),  # T1: 0.1
    )
    assert value(m.score("T2"), rows) == approx(0.5)
    assert value(m.SCORE, rows) == approx(0.3)
    assert value(m.net_score(0.01), rows) == approx(0.3 - 0.06)
    assert m.score("gwas").draw(rows) == {}
    assert m.scaled_gain(rows).tolist() == approx([0.25, 1.25, 0.25, 0.1])


def test_a_ratio_leaves_out_rows_and_families_without_a_number():
    rows = items(("a", 1, 0, {"n": 1, "of": 2}), ("a", 2, 0, {"n": 2, "of": 6}), ("a", 3, 0, {"of": 50}))
    drawn = m.ratio("", "n", "of").draw(rows)["a"]
    assert (drawn.values[0], drawn.families) == (approx(3 / 8), 2)
    assert m.ratio("", "absent").draw(rows)["a"].estimate().value is None


def test_a_comparison_is_paired_and_corrected_over_its_table():
    level, leads = [-1.9, -0.2, -1.5, -0.4, -1.0, -0.6], [0.1, 0.2, 0.3, 0.1, 0.2, 0.3]
    rows = items(
        *(("a", n, u) for n, u in enumerate(level)),
        *(("b", n, u - 2 * lead) for n, (u, lead) in enumerate(zip(level, leads, strict=True))),
        *(("c", n, u) for n, u in enumerate(level)),
    )
    b, c = m.compare("", rows, m.SCORE, "a").rivals
    # The leads have mean 0.2 and standard deviation 0.0894: t = 5.48 on 5 degrees, so p = 0.0028.
    assert (b.lead.value, b.effect_size) == (approx(0.2), approx(2.236, rel=0.06))
    assert b.p_value == approx(0.0028, rel=0.3)
    assert (b.p_holm, c.p_holm) == (approx(2 * b.p_value), 1)
    assert 0.1 <= b.lead.interval[0] < 0.2 < b.lead.interval[1] <= 0.3 + 1e-9


def test_one_family_gives_no_interval_and_tests_nothing():
    [row] = m.compare("", items(("a", 1, 0.0), ("b", 1, -1.0)), m.SCORE, "a").rivals
    assert (row.lead.value, row.lead.interval, verdicts.tested([row])) == (0.5, None, False)


def test_a_model_meets_the_reference_with_the_same_model():
    rows = items(
        ("a", 1, 0.0), ("a", 1, -1.0, {"model": "m"}), ("b", 1, -2.0, {"model": "m"}), ("c", 1, -2.0)
    )
    found = {row.system: (row.against, row.lead.value) for row in m.compare("", rows, m.SCORE, "a").rivals}
    assert found == {"b m": ("a m", 0.5), "c": ("a", 1.0)}


def test_critical_errors_are_compared_absolutely_and_relatively():
    rows = items(*((arm, n, 0, {"critical": n < bad}) for arm, bad in (("a", 1), ("b", 4)) for n in range(8)))
    [row] = m.compare("", rows, m.CRITICAL, "a").rivals
    assert (row.lead.text, row.relative.value) == ("−37.5 pp", 0.25)


def test_rank_correlations():
    first, second = [1, 2, 3, 4, 5], [2, 1, 4, 3, 5]  # 1 - 6 * 4 / (5 * 24) = 0.8
    left, right = ({n: m.Draws(np.full(3, float(x)), 5) for n, x in enumerate(s)} for s in (first, second))
    assert m.rank_correlation(left, right)[0].value == approx(0.8)
    assert m.rank_correlation(dict(list(left.items())[:3]), right)[0].value is None
    assert m.item_correlation(*map(pd.Series, (first, second, range(5)))).value == approx(0.8)


def test_an_item_discriminates_if_the_better_systems_do_better_on_it():
    gains = pd.DataFrame([[0, 2, 4], [0, 2, 4], [1, 0.5, 0], [1, 1, 1]])
    assert psychometrics.discrimination(gains).tolist() == approx([1, 1, -1, np.nan], nan_ok=True)


def test_correlation_within_families_is_shrout_and_fleiss_first_form():
    table = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    found = psychometrics.family_correlation(pd.Series(np.ravel(table)), pd.Series(np.repeat(range(6), 4)))
    assert found == approx((0.1657, 24 / (1 + 3 * 0.1657)), abs=2e-3)


def test_weights_upset_only_a_ranking_that_rests_on_them():
    weights = Protocol().weights
    tracks = {track: np.array([0.6, 0.5]) for track in weights}
    assert psychometrics.weight_sensitivity(tracks, weights) == (1, 0)
    # T1 and T2 weigh the same, so the order is all but a toss of a coin.
    tracks = {track: np.full(2, 0.5) for track in weights} | {
        "T1": np.array([0.9, 0.1]),
        "T2": np.array([0.1, 0.89]),
    }
    assert psychometrics.weight_sensitivity(tracks, weights) == approx((0.5, 0.5), abs=0.07)


def test_stopping_is_judged_by_other_arms_on_the_same_twin():
    both, declined = {"bought": ["a", "b"], "cost": 9.0}, {"outcome": "abstained"}
    rows = items(
        *(("fixed-sop", n, -1.0, {"below_floor": n == 3}) for n in range(6)),
        *(("all-sources", n, utility, both) for n, utility in enumerate([0, -0.98, -1, -1, -1, -1])),
        ("a", 0, -1.0),  # Buying more would have gained 0.5 for 0.04.
        ("a", 1, -1.0),  # It would have gained 0.01.
        ("a", 2, -1.0, both),
        *(("a", n, -2.0, declined) for n in (3, 4, 5)),
    )
    found = [value(measure, rows) for measure in e2_acquisition.stopping_measures(rows, 0.01)]
    assert found == approx([1 / 3, 0, 1 / 2, 1])


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, [0, 0, 0, 0, 0, 0]),
        (
            {
                "bought": ["b", "c", "a"],
                "weights": {"b": 1},
                "over_fixed": 0.3,
                "doubts": {"a": 0.9},
                "confidence": 0.5,
            },
            [1] * 6,
        ),
        (
            {"weights": {"a": 1}, "bought": ["a"], "over_fixed": -0.3, "doubts": {}, "confidence": 0.9},
            [0, -1, -1, -1, -1, -1],
        ),
        ({"fault": "price", "bought": ["b"], "weights": {"b": 1}}, [1, 1, 0, np.nan, np.nan, 1]),
        ({"outcome": "escalated", "confidence": None, "weights": {}}, [0, 1, 0, 0, 0, 1]),
    ],
)
def test_the_direction_of_a_response(change, expected):
    clean = {"bought": ["a", "b"], "weights": {"a": 0.5, "b": 0.5}, "doubts": {"a": 0.1}, "confidence": 0.7}
    clean |= {"over_fixed": 0, "outcome": "answered"}
    twin = {**clean, "fault": "regime-bias", "fault_source": "a", **change}
    found = e3_twins.response(SimpleNamespace(**clean), SimpleNamespace(**twin))
    assert list(found.values()) == approx(expected, nan_ok=True)


def test_a_twin_with_no_clean_case_has_no_response():
    same = {"weights": {"a": 1}, "doubts": {}, "confidence": None, "fault_source": "a"}
    twin = {**same, "condition": "cost", "fault": "price"}
    rows = items(
        ("fixed-sop", 1, 0, {**same, "condition": "clean"}), *(("fixed-sop", n, 0, twin) for n in (1, 2))
    )
    assert e3_twins.responses(rows)[["task", "Weight"]].to_numpy().tolist() == [[1, 0]]


def test_deviations_are_beneficial_unhelpful_or_rejected():
    kept, left = {"deviations": 0, "invalid_deviations": 0}, {"deviations": 1, "invalid_deviations": 0}
    rows = items(
        *(("workflow-only", n, -1.0, kept) for n in range(5)),
        ("a", 0, -0.5, left),
        ("a", 1, -1.0, {**left, "cost": 2.0}),
        ("a", 2, -1.2, left),
        ("a", 3, -1.0, {**left, "invalid_deviations": 1}),
        ("a", 4, 0.0, kept),
    )
    rows = e4_workflows.sorted_deviations(rows, 0.01)
    found = [
        value(m.ratio("", name), rows) for name in ("left", "beneficial", "unhelpful", "rejected", "earned")
    ]
    assert found == approx([0.8, 0.5, 0.25, 0.25, (0.25 + 0.03 - 0.1) / 4])


def test_regret_splits_into_forecast_impact_and_decision():
    maker = Protocol().decision.makers["site-closure"]
    act = WAIT.model_copy(update={"action": "act", "cost": 10, "protection": 1})
    maker = maker.model_copy(update={"options": (WAIT, act)})
    true, believed = Stakes(maker, (100, 100, 100)), Stakes(maker, (100, 15, 100))
    # All three are hit, and hindsight pays 30. The first is not foreseen, the second seems not worth it, and
    # the third is protected at 5 more than it need be.
    found = e5_chain.split_regret(true, believed, [0.05, 0.5, 0.5], [1, 1, 1], expense=215)
    assert found == {"forecast_error": 90, "impact_error": 90, "decision_error": 5}


def test_a_review_gains_what_the_withheld_answers_lost():
    answers = items(("a", 1, -3.0), ("a", 2, -1.5), ("a", 3, -5.0))
    assert experts.review_gains(answers, pd.Series([True, True, False])).tolist() == [0.5, -0.25, 0]


def test_a_calibration_on_one_family_says_what_it_lacks():
    rows = items(("a", 1, -1.0)).assign(minutes=2)
    gains = experts.calibration_gains(rows["utility"], rows["utility"], rows["family"])
    minute = experts._minute("rubric calibration", rows, gains, "", simulated=True)
    assert str(minute).startswith("not measured. Missing: messages in a second event family")


def test_a_small_difference_keeps_its_figures():
    assert (
        str(Estimate(value=0.0012, interval=(-0.0003, 0.004), signed=True)) == "+0.0012 (−0.0003 to +0.0040)"
    )


def test_calibration_is_judged_on_families_that_it_did_not_see():
    automatic, families = pd.Series([0.5, 1.0, 0.5, 1.0]), pd.Series(list("aabb"))
    assert experts.calibration_gains(automatic, automatic - 0.25, families).tolist() == approx([0.25] * 4)
    only_in_one = pd.Series([0.25, 0.75, 0.5, 1.0])
    assert experts.calibration_gains(automatic, only_in_one, families).tolist() == approx(
        [0, 0, -0.25, -0.25]
    )


@pytest.mark.parametrize(
    ("own", "lead", "p", "gains", "fewer"),
    [
        (0.5, 0.03, 0.01, True, False),
        (0.5, 0.01, 0.01, False, False),
        (0.5, 0.3, 0.06, False, False),
        (0.2, -0.1, 0.01, False, True),
        (0, 0, 1, False, True),
        (0, 0.1, 0.5, False, False),
    ],
)
def test_a_gain_needs_the_registered_size_and_level(own, lead, p, gains, fewer):
    row = Contrast(
        group="", system="b", families=9, own=Estimate(value=own), lead=Estimate(value=lead), p_holm=p
    )
    plan = SimpleNamespace(alpha=0.05, effect_size=0.02)
    assert (verdicts.gains(row, plan), verdicts.fewer(row, plan)) == (gains, fewer)


@pytest.mark.parametrize(
    ("holds", "status"),
    [
        ([True, True], "passed"),
        ([True, None], "not testable"),
        ([False, None, True], "failed"),
        ([], "not testable"),
    ],
)
def test_a_gate_passes_only_when_every_check_was_made_and_holds(holds, status):
    assert status_of([Check(gate=1, claim="", holds=one, evidence="") for one in holds]) == status


def test_an_axis_runs_between_round_numbers():
    axis = Axis.over([-0.03, 0.34], 0, 100)
    assert (axis.ticks, axis.at(0.15), axis.at(9)) == ([-0.1, 0, 0.1, 0.2, 0.3, 0.4], 50, 100)
    assert Axis.over([0, 0], 0, 100).at(0) == 0


def test_a_lead_in_two_tables_has_one_p():
    leads = {"a": 0.0, "b": 0.3, "c": 0.2, "d": 0.1}
    rows = items(*((s, n, -1 - lead * (n % 3)) for s, lead in leads.items() for n in range(6)))
    gate = m.compare("Gate", rows[rows["system"].isin(["a", "b"])], m.SCORE, "a")
    b, c, _ = m.compare("All", rows, m.SCORE, "a", tested_in=gate).rivals
    assert b.p_holm == gate.rivals[0].p_holm == b.p_value
    assert c.p_holm == approx(2 * c.p_value)


def test_measures_follow_sampling_weights():
    rows = items(("a", 1, 0.0), ("a", 2, -2.0)).assign(weight=[3.0, 1.0], cost=[1.0, 5.0])
    assert (value(m.SCORE, rows), value(m.COST, rows)) == approx((0.75, 2))
