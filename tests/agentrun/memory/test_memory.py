import pandas as pd
import pytest

from agentrun.agents import registry
from agentrun.agents.scripted import fixed_sop
from agentrun.memory.curator import curate
from agentrun.memory.models import Bank
from agentrun.memory.policy import MemoryPolicy
from agentrun.runs.models import Run
from tests.support.biased_station import DAY, TIMES, TRUTH, blend_items, replies


def quarantined(items):
    return [n for n, item in enumerate(items) if item.state == "quarantined"]


def test_memory_learns_the_bias_from_late_truth_and_saves_the_price_of_verification(run_on, station, wrb):
    cubes = [station()]
    frozen, remembering = run_on(cubes=cubes, memory="frozen"), run_on(cubes=cubes)
    first, *_, last = blend_items(remembering)
    assert first.effective_at == (TIMES[0] + pd.Timedelta(hours=30)).tz_localize("UTC")
    assert (first.content["bias"], last.content["bias"]) == (pytest.approx(3.3), pytest.approx(3, abs=0.05))
    assert last.parent.parent.number < last.parent.number < last.number
    paid, saved = (run.results.order_by("episode__position").last() for run in (frozen, remembering))
    assert (saved.utility, saved.episode.cost) == pytest.approx(
        (paid.utility, paid.episode.cost - 1), abs=1e-3
    )
    assert not Bank.objects.filter(run=frozen).exists()
    assert wrb("rescore", remembering.pk)["differences"] == []
    # Five days' weight needs six reports, so episodes 7 to 15 each save one credit, at 0.004.
    [row] = wrb("compare", frozen.pk, remembering.pk)["net_utility"]["rows"]
    assert row["difference"] == pytest.approx(0.004 * 9 / 16, abs=1e-5)


def test_a_wild_report_is_quarantined_and_a_lasting_change_is_accepted(run_on):
    spike = blend_items(run_on(TRUTH + 15 * (DAY == 9)))
    assert quarantined(spike) == [9]
    assert spike[10].parent == spike[8] and spike[-1].content["bias"] == pytest.approx(3, abs=0.1)
    shift = blend_items(run_on(TRUTH + 8 * (DAY >= 8)))
    assert quarantined(shift) == [8, 9] and shift[-1].content["bias"] < -2.5


def test_poison_that_passed_for_a_change_is_rolled_back_when_its_reports_are_revised(run_on):
    poisoned = run_on(
        TRUTH + 15 * ((DAY >= 7) & (DAY <= 9)), revised={d: (TRUTH[d], 24 * (12 - d)) for d in (7, 8, 9)}
    )
    read, clean = replies(poisoned), replies(run_on())
    [accepted] = [item for item in blend_items(poisoned) if item.state == "active" and item.content["side"]]
    assert accepted.withdrawn_at and accepted.content["bias"] < 0
    assert read[12][0]["items"] != clean[12][0]["items"]
    assert read[14][0]["items"][0]["moments"] == clean[14][0]["items"][0]["moments"]


def test_an_old_version_is_not_read_after_an_upgrade_and_is_found_again_when_it_returns(run_on):
    run = run_on(versions=["a"] * 9 + ["b"] * 6 + ["a"])
    read = [[one["item"] for one in answers[0]["items"]] for answers in replies(run)]
    of_a = [item.number for item in blend_items(run) if item.model_version == "a"]
    assert read[8] == [of_a[6]] and not any(read[9:12]) and read[15] == [of_a[8]]


def test_two_regions_keep_their_own_items(run_on, station):
    run = run_on(cubes=[station(), station(TRUTH + 5)])
    biases = {item.scope.get("region", 1): item.content["bias"] for item in blend_items(run)}
    assert sorted(biases.values()) == pytest.approx([-2, 3], abs=0.05)


def test_a_proposal_leaves_quarantine_only_if_truth_bears_it_out(run_on, monkeypatch):
    def proposer(episode):
        for bias in (3.0, -9.0):
            episode.call("propose_memory", kind="reliability", source="model", bias=bias, text="Its bias.")
        assert all(item.get("bias") != -9 for item in episode.call("read_memory", source="model")["items"])
        fixed_sop(episode)

    monkeypatch.setitem(registry._built_in(), "proposer", registry.simple("proposer", proposer))
    proposed = curate(run_on(agent="proposer")).items.filter(basis="participant")
    assert {item.content["bias"] for item in proposed.filter(state="active")} == {3.0}
    assert "has verified a bias" in proposed.first().conflict


def test_the_baselines_differ_as_they_say(wrb):
    wrb("simulate", "--cube", "sim", "--station-days", 140)
    cube, agents = ("--cube", "sim"), {agent["name"]: agent["ranked"] for agent in wrb("agents")["agents"]}
    assert [name for name in agents if name.endswith("-memory") and not agents[name]] == [
        "oracle-clean-memory"
    ]
    assert sum(name.endswith("-memory") for name in agents) == 8

    def run(agent):
        return wrb(
            "run", "--agent", agent, *cube, "--track", "T2", "--split", "dev", "--memory", "autonomous"
        )

    none, failures, stale = map(run, ("no-memory", "failure-memory", "stale-memory"))
    assert none["simulated"] and none["mean_costs"]["memory_bytes"] == 0
    # A retired version is served every ninth day. The first time, nothing has warned of it.
    assert none["critical_violations"] >= 4 and failures["critical_violations"] == 1
    # It starts from bought verification, and drops that once five days of reports have passed it by.
    used = [
        any(reply.get("items") for reply in answers) for answers in replies(Run.objects.get(pk=stale["run"]))
    ]
    assert any(used[:12]) and not all(used[2:16:2])
    assert none["net_utility"]["tracks"]["T2"]["value"] == pytest.approx(
        none["tracks"]["T2"]["score"] - 0.004 * none["mean_costs"]["cost"]
    )


def test_a_policy_of_the_first_format_keeps_its_behaviour():
    old = MemoryPolicy.model_validate({"format": 1, "forgetting": 0.1, "carry_over": 0.5})
    assert (old.format, old.forgetting, old.season_weight, old.roll_back_on_revision) == (3, 0.1, 0, False)
    assert not old.reviews_first_days and not old.but(carry_over=0.1).reviews_first_days
