import re

from agentrun.agents.scripted import fixed_sop
from agentrun.episode.conduct import conduct
from agentrun.memory.curator import curate
from agentrun.runs.cases import stage
from tests.support.biased_station import DAY, TRUTH, blend_items


def decisions(run):
    """Every episode played again on the memory as it stands. A ledger's head covers all its reads and its answer."""
    return [conduct(stage(row).case, fixed_sop).ledger.head for row in run.episodes.order_by("position")]


def test_a_rollback_restores_the_earlier_decisions_exactly(run_on, client_as):
    run, expert = run_on(TRUTH + 15 * (DAY == 13), memory="governed"), client_as("expert")
    items, original = blend_items(run), list(run.episodes.order_by("position").values_list("head", flat=True))
    sound = curate(run).version

    def act(action, number, on=run, who=expert):
        return who.post(
            f"/memory/{on.pk}/act/", {"action": action, "number": number, "reason": "A test."}
        ).status_code

    assert "standard deviations" in expert.get(f"/memory/{run.pk}/items/{items[13].number}/").text
    assert decisions(run) == original
    act("approve", items[13].number)
    poisoned = decisions(run)
    assert poisoned[:15] == original[:15] and poisoned[15] != original[15]
    act("quarantine", items[9].number)
    assert [item.state for item in blend_items(run)[8:]] == ["active"] + ["quarantined"] * 7
    act("roll_back", sound)
    assert decisions(run) == original
    act("roll_back", items[9].number - 1)
    earlier = decisions(run)
    assert earlier[:11] == original[:11] and earlier[11] != original[11]
    act("roll_back", sound + 1)
    assert decisions(run) == poisoned
    assert run.bank.interventions.count() == 5 and run.bank.interventions.last().minutes > 0
    assert (act("roll_back", 10**6), act("approve", 10**6), act("keep", 1, who=client_as("researcher"))) == (
        400,
        400,
        403,
    )
    run.memory = "autonomous"
    run.save()
    assert act("roll_back", 0) == 400


def test_an_expert_finds_a_quarantined_item_and_approves_it(run_on, live_server, page, sign_in, make_user):
    curate(run := run_on(TRUTH + 15 * (DAY == 13), memory="governed"))
    sign_in(page, make_user("expert"))
    page.goto(f"{live_server.url}/memory/{run.pk}/")
    assert len(page.locator("polyline").first.get_attribute("points").split()) == 1 + 15
    page.get_by_role("link", name="2 items in quarantine").click()
    page.locator("tbody a").last.click()
    page.get_by_label("Reason").fill("The föhn was real.")
    page.get_by_role("button", name="Approve").click()
    assert re.search(r"Approved item \d+\s+The föhn was real", page.locator("tbody").inner_text())
    assert run.bank.items.filter(state="quarantined").count() == 1
