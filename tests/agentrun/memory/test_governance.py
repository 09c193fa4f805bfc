import re
from types import SimpleNamespace

import pytest
from django.db.models import F

from agentrun.agents.scripted import fixed_sop
from agentrun.episode.conduct import conduct
from agentrun.memory.charts import source_charts
from agentrun.memory.curator import curate
from agentrun.memory.governing import intervene
from agentrun.memory.policies import record_of
from agentrun.runs.cases import stage
from tests.support.biased_station import DAY, TRUTH, blend_items
from wrb_web.experiments.experts import governed_by_people
from wrb_web.experiments.plan import SIZES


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


def test_undoing_a_rollback_does_not_revive_reports_that_were_revised(run_on, make_user):
    revised = {day: (TRUTH[day], 24 * (12 - day)) for day in (7, 8, 9)}
    run = run_on(TRUTH + 15 * ((DAY >= 7) & (DAY <= 9)), revised=revised, memory="governed")
    expert = make_user("expert")

    def marks():
        return list(run.bank.items.values_list("number", "state", "withdrawn_at", "withdrawn_in"))

    def roll_back(version):
        intervene(run.bank, expert, "roll_back", version, "A test.", minutes=1)
        return marks()

    sound, original = curate(run).version, marks()
    unrevised = roll_back(min(since for *_, since in original if since) - 1)
    assert not any(since for *_, since in unrevised)
    [record] = record_of(run.bank, with_test=False)
    assert len({day.time for day in record.lessons}) == len(record.lessons)
    assert roll_back(sound) == original
    assert roll_back(sound + 1) == unrevised


def test_an_expert_finds_a_quarantined_item_and_approves_it(run_on, live_server, page, sign_in, make_user):
    curate(run := run_on(TRUTH + 15 * (DAY == 13), memory="governed"))
    sign_in(page, make_user("expert"))
    page.goto(f"{live_server.url}/memory/{run.pk}/")
    page.locator("[data-chart]").first.scroll_into_view_if_needed()
    page.locator("[data-chart] canvas").first.wait_for()
    assert len(source_charts(run.bank.items.all(), "")["charts"][0].key[0].points) == 15
    page.get_by_role("link", name="2 items in quarantine").click()
    page.locator("tbody a").last.click()
    page.get_by_label("Reason").fill("The föhn was real.")
    page.get_by_role("button", name="Approve").click()
    assert re.search(r"Approved item \d+\s+The föhn was real", page.locator("tbody").inner_text())
    assert run.bank.items.filter(state="quarantined").count() == 1


def test_the_minutes_of_people_are_valued_against_an_autonomous_twin(run_on, station, make_user):
    def found(data="real"):
        [block] = governed_by_people(SimpleNamespace(data=data, plan=SimpleNamespace(size=SIZES["small"])))
        return block

    cubes = [station()]
    governed, twin = run_on(cubes=cubes, memory="governed"), run_on(cubes=cubes)
    intervene(curate(governed), make_user("expert"), "keep", 1, "Sound.", minutes=2)
    assert found().kind == "not_run"  # It came after the end, and could change nothing.
    governed.bank.interventions.update(made_at=governed.created_at)
    twin.episodes.filter(position=3).update(cost=F("cost") + 10)
    # Ten credits at 0.004, saved in two minutes.
    assert (found().value.value, found().simulated_expert) == (pytest.approx(0.02), False)
    assert found("simulated").kind == "not_run"


def test_each_model_version_has_its_own_line(run_on):
    bank = curate(run_on(versions=["old"] * 8 + ["new"] * 8))
    chart = source_charts(bank.items.all(), "")["charts"][0]
    assert [line.name.partition(",")[0] for line in chart.key] == ["model (new)", "model (old)"]
    one_day = bank.items.filter(effective_at=blend_items(bank.run)[5].effective_at)
    assert source_charts(one_day, "")["charts"][0].for_page()["item"]["doc"]["roots"]
