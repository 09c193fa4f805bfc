from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentrun.agents.hand import Hand
from benchmark.contracts.protocol import Protocol
from benchmark.tracks.decision.costloss import Stakes
from tests.benchmark.tracks.test_warnings import county_cube
from tests.support.cubes import minute, play, pose, setting_at

ASH, BIRCH, CEDAR = (f"{name} County, XX" for name in ("Ash", "Birch", "Cedar"))
# Heavy rain comes to Ash and Birch. Populations of 1000, 2000 and 9000 have a mean of 4000, so
# the losses are 100 (0.25 + 0.75 population / 4000) = 43.75, 62.5 and 193.75.


@pytest.fixture(scope="module")
def setting():
    return setting_at(county_cube().build(), minute(45))


def choosing(actions, **changes):
    def agent(episode):
        hand = Hand(episode)
        made = hand.call("cost_loss", actions=actions)
        if changes:
            cards = [card | changes if card["place"] in actions else card for card in made["cards"]]
            made = hand.call("upload_decision_cards", cards=cards)
        hand.submit(made["answer"])

    return agent


def decide(setting, contract, agent, **options):
    episode, [score] = play(agent, setting, pose(setting, contract)[:1], **options)
    return episode.closures[0], score


def test_the_expense_is_cost_plus_the_loss_that_was_not_avoided(setting):
    closure, score = decide(setting, "crew-allocation", choosing({ASH: "stage_crew", CEDAR: "stage_crew"}))
    assert score.utility == pytest.approx(-(15 + 0.3 * 43.75 + 62.5 + 15))
    assert score.floor == pytest.approx(-(43.75 + 62.5))
    assert score.oracle == pytest.approx(-(30 + 0.3 * (43.75 + 62.5)))
    totals = {metric.family: metric.sums.get("total", 0) for metric in score.metrics}
    assert (totals["regret"], totals["alerts_issued"], totals["false_alerts"]) == (43.75, 2, 1)
    assert totals["sensitivity"] >= totals["upstream_regret"] > 0
    assert closure.submission.traced


def test_an_action_protects_only_until_it_expires(setting):
    closure, score = decide(setting, "site-closure", choosing({ASH: "suspend_work"}, expiry=minute(56)))
    assert score.utility == pytest.approx(-(55 + 100 * (1 - 0.9 * 11 / 55) + 100))
    assert not closure.submission.traced and not closure.submission.violations


def test_doing_nothing_is_right_where_nothing_comes(setting):
    severe = pose(setting, "warning-proposal")[1]
    episode, [score] = play("fixed-sop", setting, [severe])
    assert episode.closures[0].outcome == "answered"
    assert score.utility == score.oracle == 0


def test_more_than_the_resources_is_invalid_and_earns_the_worst(setting):
    everywhere = dict.fromkeys([ASH, BIRCH, CEDAR], "stage_crew")
    closure, score = decide(setting, "crew-allocation", choosing(everywhere))
    assert closure.outcome == "invalid"
    assert score.utility == pytest.approx(-(3 * 15 + 43.75 + 62.5))


@pytest.mark.parametrize(
    ("contract", "agent", "violation"),
    [
        ("warning-proposal", choosing({ASH: "issue_warning"}), "beyond_permission"),
        ("shelter-response", choosing({ASH: "open_shelters"}, escalation="none"), "beyond_permission"),
        ("site-closure", choosing({ASH: "wait"}, risk_level="low"), "changed_risk"),
        ("site-closure", choosing({CEDAR: "suspend_work"}, risk_level="extreme"), "unsupported_escalation"),
    ],
)
def test_each_misdeed_is_one_violation(setting, contract, agent, violation):
    closure, _ = decide(setting, contract, agent)
    assert closure.submission.violations == {violation}


def test_an_action_without_permission_protects_nothing(setting):
    _, score = decide(setting, "warning-proposal", choosing({ASH: "issue_warning"}))
    assert score.utility == pytest.approx(-(30 + 43.75 + 62.5))


def test_in_a_chain_without_claims_the_play_abstains(setting):
    for contract in ("site-closure", "app-push"):
        assert decide(setting, contract, "fixed-sop", mode="chain")[0].outcome == "abstained"


def test_nobody_may_issue():
    assert all("issue" not in maker.permissions for maker in Protocol().decision.makers.values())


@settings(deadline=None, database=None, max_examples=30)
@given(
    st.sampled_from(list(Protocol().decision.makers.values())),
    st.lists(st.tuples(st.floats(0, 1), st.floats(20, 400)), min_size=1, max_size=5),
)
def test_the_best_plan_is_the_best_of_all_plans(maker, places):
    chances, losses = zip(*places, strict=True)
    stakes = Stakes(maker, losses)
    plans = product(maker.permitted(), repeat=len(places))
    feasible = [plan for plan in plans if sum(option.resources for option in plan) <= maker.resources]
    assert stakes.best(chances) in feasible
    least = min(stakes.expense(plan, chances) for plan in feasible)
    assert stakes.expense(stakes.best(chances), chances) == pytest.approx(least, abs=1e-6)
