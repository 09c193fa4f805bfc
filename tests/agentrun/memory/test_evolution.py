from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from agentrun.memory import evolution, policies
from agentrun.memory.curator import curate
from agentrun.memory.policy import MemoryPolicy
from agentrun.memory.rehearsal import Series, rehearse
from agentrun.memory.tallies import Lesson
from agentrun.runs.models import Run
from benchmark.contracts.errors import Refusal
from benchmark.contracts.rules.short_term import ShortTermRules
from tests.support.biased_station import DAY, TRUTH, replies

START, ONE_DAY = datetime(2020, 1, 1, tzinfo=UTC), timedelta(days=1)
SLOW = MemoryPolicy(forgetting=0.02, stale_days=200)


def series(bias, step=1):
    random = np.random.default_rng(0)
    truth = 10 + 3 * random.standard_normal((len(bias), 3))
    forecast = truth + bias[:, None] + 0.7 * random.standard_normal(truth.shape)
    times = [START + n * step * ONE_DAY for n in range(len(bias))]
    days = [Lesson(t, t, "", ("a", "b", "c"), f, o) for t, f, o in zip(times, forecast, truth, strict=True)]
    return Series("air_temperature", days, [t - ONE_DAY for t in times], ShortTermRules())


DRIFTING = series(np.linspace(0, 8, 120))


def failed(verdict):
    return {check["name"] for check in verdict.checks if not check["passed"]}


def test_a_drifting_bias_releases_faster_forgetting_chosen_without_the_later_days(monkeypatch):
    monkeypatch.setattr(evolution, "ROUNDS", 1)
    verdict = evolution.evolve([DRIFTING], SLOW)
    assert verdict.passed and verdict.policy.forgetting > SLOW.forgetting and len(verdict.checks) == 9
    # If the drift goes back at the cut, the choice is the same.
    settled = [
        replace(day, forecast=day.forecast - (n > 72) * (n - 36) / 15)
        for n, day in enumerate(DRIFTING.lessons)
    ]
    assert evolution.evolve([replace(DRIFTING, lessons=settled)], SLOW).policy == verdict.policy


@pytest.mark.parametrize(
    ("changes", "checks"),
    [
        ({}, {"selection", "test"}),
        ({"conflict_sigmas": 1000}, {"poison"}),
        ({"forgetting": 0.004, "stale_days": 900}, {"staleness", "regression", "replay"}),
        ({"forgetting": 0.4}, {"types", "budget"}),
    ],
)
def test_each_check_stops_the_policy_that_it_is_for(changes, checks):
    assert checks <= failed(evolution.evolve([DRIFTING], SLOW, SLOW.but(**changes)))


def test_a_month_is_remembered_a_year_later():
    seasonal = series(4 * np.sin(np.arange(365) * 4 * np.pi / 365), step=2)
    plain, with_seasons = (
        rehearse(seasonal, MemoryPolicy(season_weight=w, stale_days=99)).crps for w in (0, 1)
    )
    assert (
        np.array_equal(plain[:160], with_seasons[:160])
        and with_seasons[200:].mean() < 0.9 * plain[200:].mean()
    )


def test_a_rehearsal_reads_what_the_run_read_and_a_few_weeks_release_nothing(run_on, wrb, tmp_path):
    run = run_on(TRUTH + 8 * (DAY >= 8))
    [record] = policies.record_of(curate(run), with_test=False)
    played = rehearse(record, MemoryPolicy())
    read = [answers[0]["items"] for answers in replies(run)]
    assert [not items for items in read] == played.bought.tolist()
    assert read[-1][0]["moments"] == played.reads[-1].tolist()
    with pytest.raises(Refusal, match="in 8 weeks"):
        wrb("evolve", run.pk)
    (path := tmp_path / "policy.json").write_text('\ufeff{"forgetting": 3}', "utf-8")
    with pytest.raises(Refusal, match=r"policy\.json: forgetting"):
        wrb("evolve", run.pk, "--candidate", path)


def test_a_release_awaits_its_expert_and_reaches_only_runs_after_its_evidence(
    run_on, station, wrb, client_as, monkeypatch
):
    cubes, expert = [station()], client_as("expert")
    run = run_on(cubes=cubes, memory="governed")
    halfway = run.episodes.get(position=8).decision_time
    verdict = evolution.Verdict(
        SLOW, [{"name": "test", "passed": True, "detail": "It gains."}], 1, 0.01, halfway
    )
    monkeypatch.setattr(evolution, "evolve", lambda *_: verdict)
    found = wrb("evolve", run.pk)

    def policy_at(time):
        later = wrb(
            "run",
            "--agent",
            "fixed-sop",
            "--cube",
            *cubes,
            "--track",
            "T2",
            "--at",
            time,
            "--memory",
            "autonomous",
        )
        return curate(Run.objects.get(pk=later["run"])).rules()

    def approve():
        form = {"action": "approve_policy", "number": found["version"], "reason": "Sound."}
        return expert.post(f"/memory/{run.pk}/act/", form).status_code

    assert found["state"] == "waiting" and policy_at("2020-03-12T19:00Z") == MemoryPolicy()
    assert "Awaits approval" in expert.get(f"/memory/{run.pk}/policies/").text and approve() == 302
    assert (policy_at("2020-03-12T19:00Z"), policy_at("2020-03-04T19:00Z")) == (SLOW, MemoryPolicy())
    for version, policy in ((unapproved := curate(run).version - 1, MemoryPolicy()), (unapproved + 1, SLOW)):
        expert.post(f"/memory/{run.pk}/act/", {"action": "roll_back", "number": version, "reason": "A test."})
        assert policy_at("2020-03-12T19:00Z") == policy
    verdict.checks[0]["passed"] = False
    found = wrb("evolve", run.pk)
    assert (found["state"], approve()) == ("rejected", 400)
