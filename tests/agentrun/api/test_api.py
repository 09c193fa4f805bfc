import re
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.utils import timezone
from rest_framework.test import APIClient

from agentrun.ledger.chain import Ledger
from agentrun.runs.models import Result, Run, StoredEpisode
from benchmark.tasks.building import Selection, build_task_set
from tests.support.radar_files import ingest_storm
from wrb_web.accounts.services import issue_token


@pytest.fixture
def api_as(make_user):
    cache.clear()

    def make(role="researcher", scopes=("episodes",)):
        client = APIClient()
        client.user = make_user(role)
        client.credentials(HTTP_AUTHORIZATION=f"Bearer {issue_token(client.user, 'test', scopes)[1]}")
        return client

    return make


@pytest.fixture
def task_set(wrb, tmp_path):
    ingest_storm(wrb, tmp_path, name="famous-storm")
    return build_task_set(Selection(cubes=["famous-storm"], tracks=["T1"]))


@pytest.fixture
def api(api_as):
    return api_as()


@pytest.fixture
def run(api, task_set):
    [listed] = api.get("/api/task-sets/").json()["results"]
    return api.post("/api/runs/", {"agent": "mine", "task_set": listed["id"]}).json()["id"]


def call(api, episode, tool, key=None, **arguments):
    headers = {"Idempotency-Key": key} if key else {}
    return api.post(
        f"/api/episodes/{episode}/calls/", {"tool": tool, "arguments": arguments}, headers=headers
    )


def test_episodes_come_in_time_order_resume_with_their_budget_and_end_in_a_score(api, run):
    times, replies = [], []
    while (opened := api.post(f"/api/runs/{run}/next/").json())["episode"]:
        asked = opened["brief"]["task"]["params"]
        replies += [opened, call(api, opened["episode"], "list_sources").json()]
        if "source_variable" in asked:
            replies.append(
                call(
                    api, opened["episode"], "fetch", source=asked["source"], variable=asked["source_variable"]
                ).json()
            )
            again = api.post(f"/api/runs/{run}/next/").json()
            assert (again["episode"], again["brief"]["left"]["cost"]) == (opened["episode"], 12 - 3.05)
        assert api.get(f"/api/runs/{run}/").json()["summary"] is None
        call(api, opened["episode"], "abstain")
        replies.append(ledger := api.get(f"/api/episodes/{opened['episode']}/ledger/").json())
        assert Ledger.read(ledger["entries"], ledger["head"]).entries[-1]["type"] == "result"
        times.append(opened["brief"]["task"]["decision_time"])
    assert times == sorted(times) and len(set(times)) > 1
    assert api.get(f"/api/runs/{run}/").json()["summary"]["tracks"]["T1"]["score"] == pytest.approx(0)
    checksums = set(StoredEpisode.objects.values_list("cube__contents__sha256", flat=True))
    assert not re.search("|".join(["famous", "dev", *checksums]), str(replies).replace("deviation", ""))


def test_a_retry_with_its_key_is_carried_out_once(api, run):
    episode = api.post(f"/api/runs/{run}/next/").json()["episode"]
    first, retry = (call(api, episode, "report_tokens", "k", input_tokens=5, output_tokens=0) for _ in "12")
    assert first.json() == retry.json() == {"tokens": 5}
    assert call(api, episode, "report_tokens", "k", input_tokens=6, output_tokens=0).status_code == 409
    made = [
        api.post("/api/runs/", {"agent": "x"}, headers={"Idempotency-Key": "r"}).json()["id"] for _ in "12"
    ]
    assert made[0] == made[1]


def test_nobody_reaches_anothers_run_or_an_episode_that_is_still_to_come(api, api_as, run):
    episode = api.post(f"/api/runs/{run}/next/").json()["episode"]
    later = StoredEpisode.objects.order_by("position").last().pk
    for client, target in ((api_as(), episode), (api_as("admin"), episode), (api, later)):
        assert call(client, target, "list_sources").status_code == 404
        for path in ("", "ledger/"):
            assert client.get(f"/api/episodes/{target}/{path}").status_code == 404
        assert client.post(f"/api/episodes/{target}/crash/", {"reason": "x"}).status_code == 404
    assert api_as().post(f"/api/runs/{run}/next/").status_code == 404
    assert api_as(scopes=["read"]).get("/api/runs/").status_code == 403
    assert api_as("forecaster").get("/api/runs/").status_code == 403


def test_the_pages_show_no_truth_of_a_run_that_its_agent_is_still_in(api, run, client):
    episode = api.post(f"/api/runs/{run}/next/").json()["episode"]
    call(api, episode, "abstain")
    client.force_login(api.user)
    assert client.get(f"/runs/episodes/{episode}/").status_code == 404
    assert "Forecast beside truth" not in client.get(f"/runs/{run}/").text


def test_hidden_tasks_are_neither_listed_nor_drawn(wrb, tmp_path, api, run_jobs):
    ingest_storm(wrb, tmp_path, split="test")
    hidden = build_task_set(Selection(cubes=["storm"], tracks=["T1"], limit=1))
    assert api.get("/api/task-sets/").json()["results"] == []
    assert api.post("/api/runs/", {"agent": "x", "task_set": hidden.pk}).status_code == 404
    api.post("/api/runs/", {"agent": "x", "cubes": ["storm"]})
    run_jobs()
    assert not StoredEpisode.objects.exists()


def test_a_late_answer_and_an_unfinished_run_earn_the_worst(api, run, run_jobs):
    episode = api.post(f"/api/runs/{run}/next/").json()["episode"]
    StoredEpisode.objects.filter(pk=episode).update(deadline=timezone.now() - timedelta(seconds=1))
    late = call(api, episode, "abstain")
    assert (late.status_code, late.json()["code"]) == (422, "closed")
    api.post(f"/api/runs/{run}/finish/")
    run_jobs()
    assert set(Result.objects.values_list("outcome", "utility")) == {("timed_out", -1)}
    assert Run.objects.get().state == "finished"


def test_calls_are_rate_limited(api, settings):
    settings.WRB_API_RATES = {"calls": "2/minute", "runs": "1/hour"}
    replies = [api.get("/api/runs/") for _ in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert int(replies[2]["Retry-After"]) <= 60


def test_the_openapi_document_is_valid_and_complete(db, tmp_path):
    from django.core.management import call_command

    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/episodes/{episode_id}/calls/" in (tmp_path / "schema.yaml").read_text()


def test_json_nested_too_deeply_is_refused(api):
    reply = api.post("/api/runs/", "[" * 100_000 + "]" * 100_000, content_type="application/json")
    assert (reply.status_code, reply.json()["detail"]) == (400, "The body's JSON is nested too deeply.")
