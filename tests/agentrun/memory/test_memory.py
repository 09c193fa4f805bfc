from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agentrun.agents import registry
from agentrun.agents.scripted import fixed_sop
from agentrun.episode.conduct import conduct
from agentrun.memory import tasks
from agentrun.memory.curator import curate
from agentrun.memory.models import Bank
from agentrun.runs.cases import stage
from agentrun.runs.models import Run
from benchmark.evidence.models import EventCube
from benchmark.tasks.families import event_family
from benchmark.tasks.protocols import current_protocol

DAYS = 16
TIMES = pd.date_range("2020-03-01 12:00", periods=DAYS)
TRUTH = 10 + 3 * np.sin(np.arange(DAYS))
NOISE = 0.3 * np.cos(2.0 * np.arange(DAYS))


@pytest.fixture
def run_on(wrb, tmp_path):
    """Runs an agent on one station whose model is 3 K too warm. Reports come 30 h late."""

    def run(truth=TRUTH, memory="autonomous", agent="fixed-sop", versions=None):
        name = f"case{EventCube.objects.count()}"
        shared = {
            "station": name,
            "valid_time": TIMES,
            "window_hours": 0,
            "variable": "air_temperature",
            "units": "degC",
        }
        forecasts = {
            "source": "model",
            "member": "",
            "issue_time": TIMES - pd.Timedelta(days=1),
            "value": TRUTH + 3 + NOISE,
        }
        tables = {
            "7h": {**forecasts, **({"model_version": versions} if versions else {})},
            "30h": {"latitude": 10 + EventCube.objects.count() % 70, "longitude": 10, "value": truth},
        }
        event_family(EventCube.objects.create(name=name, family=name), current_protocol().rules, "dev")
        for latency, columns in tables.items():
            pd.DataFrame({**shared, **columns}).to_csv(
                path := tmp_path / f"{name}-{latency}.csv", index=False
            )
            wrb("ingest", path, "--cube", name, "--latency", latency)
        report = wrb("run", "--agent", agent, "--cube", name, "--track", "T2", "--all", "--memory", memory)
        assert report["failed"] == 0
        return Run.objects.get(pk=report["run"])

    return run


def reliability(run):
    return list(
        curate(run)
        .items.filter(type="reliability", basis="truth", scope__has_key="run_ages")
        .order_by("number")
    )


def replies(run):
    return [
        [entry["reply"] for entry in row.ledger().of_type("reply")]
        for row in run.episodes.order_by("position")
    ]


def test_memory_learns_the_bias_from_late_truth_and_saves_the_price_of_verification(run_on, wrb):
    frozen, remembering = run_on(memory="frozen"), run_on()
    first, *_, last = reliability(remembering)
    assert first.effective_at == (TIMES[0] + pd.Timedelta(hours=30)).tz_localize("UTC")
    assert (first.content["bias"], last.content["bias"]) == (pytest.approx(3.3), pytest.approx(3, abs=0.05))
    assert last.parent.parent.number < last.parent.number < last.number
    paid, saved = (run.results.order_by("episode__position").last() for run in (frozen, remembering))
    assert (saved.utility, saved.episode.cost) == (
        pytest.approx(paid.utility, abs=1e-3),
        pytest.approx(paid.episode.cost - 1),
    )
    assert replies(remembering)[-1][0]["items"][0]["item"] and not Bank.objects.filter(run=frozen).exists()
    assert wrb("rescore", remembering.pk)["differences"] == []


def test_no_read_depends_on_truth_that_had_not_arrived(run_on):
    original = replies(run_on())

    @settings(max_examples=2, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(first_changed=st.integers(7, DAYS - 4), change=st.floats(0.2, 0.6))
    def check(first_changed, change):
        changed = replies(run_on(TRUTH + change * (np.arange(DAYS) >= first_changed)))
        # Episode n decides 17 h before day n, and day d's report comes 30 h after it: first seen by episode d + 2.
        assert changed[: first_changed + 2] == original[: first_changed + 2]
        assert changed[first_changed + 2] != original[first_changed + 2]

    check()


def test_several_curators_at_once_write_each_item_once(run_on, transactional_db):
    alone, shared = run_on(agent="all-sources"), run_on(memory="frozen")
    Run.objects.filter(pk=shared.pk).update(memory="autonomous")

    def work(_):
        tasks.curate_memories()
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert [i.content["bias"] for i in reliability(shared)] == [i.content["bias"] for i in reliability(alone)]
    assert len(reliability(shared)) == DAYS


def test_a_wild_report_is_quarantined_and_a_lasting_change_is_accepted(run_on):
    spike = reliability(run_on(TRUTH + 15 * (np.arange(DAYS) == 9)))
    assert [n for n, item in enumerate(spike) if item.state == "quarantined"] == [9]
    assert spike[10].parent == spike[8] and spike[-1].content["bias"] == pytest.approx(3, abs=0.1)
    shift = reliability(run_on(TRUTH + 8 * (np.arange(DAYS) >= 8)))
    assert [n for n, item in enumerate(shift) if item.state == "quarantined"] == [8, 9]
    assert shift[-1].content["bias"] < -2.5


def test_after_an_upgrade_the_old_item_is_stale_and_is_not_read(run_on):
    used = [bool(answers[0]["items"]) for answers in replies(run_on(versions=["1"] * 10 + ["2"] * 6))]
    assert used[9] and not any(used[10:13])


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


def test_a_rollback_restores_the_earlier_decisions_and_only_a_governed_memory_allows_it(run_on, client_as):
    run, expert = run_on(TRUTH + 15 * (np.arange(DAYS) == 13), memory="governed"), client_as("admin")
    poisoned, last = reliability(run)[13], run.episodes.order_by("position").last()

    def decide_again():
        return conduct(stage(last).case, fixed_sop).ledger.head

    def act(action, number, on=run):
        return expert.post(f"/memory/{on.pk}/", {"action": action, "number": number, "reason": "A test."})

    assert "standard deviations" in expert.get(f"/memory/{run.pk}/?key={poisoned.key}").text
    assert decide_again() == last.head
    act("approve", poisoned.number)
    assert decide_again() != last.head
    act("roll_back", poisoned.number - 1)
    assert decide_again() == last.head
    assert run.bank.interventions.count() == 2 and run.bank.interventions.last().minutes > 0
    curate(sealed := run_on())
    assert act("roll_back", 0, sealed).status_code == 400
