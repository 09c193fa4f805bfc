"""The controller of protocol 2. Expected values are worked out by hand."""

import numpy as np
import pytest

from agentrun.controller.bayes.accounts import CONTENT, RECORD, SCALE, SOUND, Accounts, Pattern
from agentrun.controller.bayes.answering import Remedy
from agentrun.controller.bayes.deciding import Reading, least_expected_expense
from agentrun.controller.bayes.documents import ClaimRecord
from agentrun.controller.bayes.planner import Action, Market, Planner, Position
from agentrun.controller.selector import Tuning
from benchmark.contracts.protocol import PROTOCOL_2
from benchmark.tracks.decision.amendments import Amendments
from benchmark.tracks.decision.costloss import Stakes

FREE = Tuning(per_credit=0)


def one_of_two_is_wrong(chance):
    states = np.array([[SOUND, SOUND], [CONTENT, SOUND], [SOUND, CONTENT]])
    blamed = np.column_stack([states == CONTENT, np.zeros(3, bool)])
    return Accounts(states, blamed, np.array([1 - chance, chance / 2, chance / 2]))


def test_a_shared_fault_is_spread_over_the_groups_by_their_odds():
    patterns = [Pattern(state=SOUND, sources=0, share=0.48), Pattern(state=SCALE, sources=2, share=0.5)]
    accounts = Accounts.prior(patterns, ["radar", "radar", "model"], [2, 1, 1])
    # The pairs weigh 2, 2 and 1. A lone fault has 0.02, of which the first source takes half.
    assert accounts.of_source(0) == pytest.approx([0.59, 0.01, 0.4, 0, 0])
    assert accounts.of_source(2)[[CONTENT, SCALE]] == pytest.approx([0.305, 0])


def test_a_fault_of_the_observations_spoils_every_models_record():
    accounts = Accounts.prior([Pattern(state=RECORD, sources=0, share=0.98)], ["model"] * 2, [1, 1])
    assert [accounts.of_source(n)[RECORD] for n in (0, 1)] == pytest.approx([0.98, 0.98])
    assert accounts.blamed[0].tolist() == [False, False, True]


def test_an_all_clear_leaves_the_faults_that_go_unreported():
    after = one_of_two_is_wrong(0.5).given_bulletins(np.zeros(3), reported_share=0.6)
    assert after.chances == pytest.approx(np.array([0.5, 0.1, 0.1]) / 0.7)


def test_a_gap_between_two_sources_blames_the_one_with_the_worse_signs():
    signs = {0: np.array([1, 3, 1, 1, 1])}
    after = one_of_two_is_wrong(0.5).given_disagreement(0, 1, 10).given_signs(signs)
    assert after.chances == pytest.approx(np.array([0.5, 7.5, 2.5]) / 10.5)


def planner(accounts, prices):
    """A sound source alone earns 0.6, and any answer with a wrong one 0. A check never errs."""
    return Planner(
        Market(
            "T2",
            prices,
            [Remedy()],
            lambda sources, _: 0.6 * (accounts.states[:, sources] == SOUND).all(axis=1, keepdims=True),
            lambda *_: np.array([0, 1, 1, 1, 1]),
        ),
        accounts,
        FREE,
    )


@pytest.mark.parametrize(("credits", "depth", "worth"), [(9, 1, 0.45), (9, 2, 0.6), (6, 2, 0.45)])
def test_looking_ahead_counts_on_a_replacement_only_if_the_budget_leaves_one(credits, depth, worth):
    accounts = one_of_two_is_wrong(0.5)
    found = planner(accounts, {0: 3, 1: 3}).worth_of(
        Action("acquire", 0, 3), Position((), credits), accounts.chances, depth
    )
    assert found == pytest.approx([worth])


def test_the_answer_leaves_out_a_source_that_is_likely_wrong():
    accounts = one_of_two_is_wrong(0.5).given(np.array([1, 8, 1]))
    answer = planner(accounts, {}).best_answer(Position((0, 1), 1), accounts.chances)
    assert answer.sources == (1,)
    assert answer.worth == pytest.approx([0.6 * 2.5 / 2.75])


def test_a_record_favours_the_shift_that_it_shows():
    # Claims of 50% came true twice in two. At log-odds of ln 3 they would have said 75%.
    assert ClaimRecord("a", [(0.5, 2, 2)]).ratio(np.log(3)) == pytest.approx(1.5**2)


@pytest.mark.parametrize(("expired", "action"), [(0.5, "act"), (0.7, "wait")])
def test_a_plan_is_hedged_between_readings_of_a_notice(expired, action):
    maker = PROTOCOL_2.decision.makers["site-closure"]

    def reading(weight, protection):
        option = maker.permitted()[1].model_copy(
            update={"action": "act", "cost": 20, "protection": protection}
        )
        return Reading(
            weight, Amendments(), 0, Stakes(maker.model_copy(update={"options": (option,)}), (100,)), [0.5]
        )

    # Acting costs 20, and saves 50 unless the order has expired: it pays up to a chance of 0.6.
    assert least_expected_expense([reading(1 - expired, 1), reading(expired, 0)]) == (action,)
