"""A web server and two workers, each with a WRB_HOME of its own, that share a database, a broker and a store."""

import json
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
import redis

from agentrun.runs.models import StoredEpisode
from tests.support.servers import shared_servers
from tests.support.stack import Stack, eventually, free_port

PUBLIC = "https://localhost:8443"
SIMULATE = ("simulate", "--cube", "storm", "--events", 1, "--seed", 1)
RUN = ("run", "--agent", "fixed-sop", "--cube", "storm", "--limit", 60)
PEOPLE_AND_A_LONG_RUN = """
import json
from django.test import Client
from agentrun.runs.models import Run
from agentrun.runs.services import RunSettings, start_run
from annotation.desk.studies import create_study
from annotation.gold import campaigns, raters
from annotation.gold.models import Member
from wrb_web.accounts.services import create_user, first_admin

run = Run.objects.first()
study = create_study(first_admin(), name="Study", task_set=run.task_set, size=2, open_to_all=True)
campaign = campaigns.create_campaign("Campaign", campaigns.newest_rubrics()["communication_rigour"], [run], size=3)
made = {"study": study.pk, "campaign": campaign.pk}
for role in ("forecaster", "expert"):
    user, client = create_user(role, [role], simulated=True), Client()
    client.force_login(user)
    made[role] = client.cookies["sessionid"].value
Member.objects.create(campaign=campaign, rater=raters.consent(user), practice=[])
for seed in range(10):
    start_run(first_admin(), RunSettings(agent="fixed-sop", repeats=100, seed=seed), run.task_set)
print(json.dumps(made, default=str))
"""


@pytest.fixture(scope="module")
def machines():
    with ExitStack() as running:
        shared = running.enter_context(shared_servers())
        stacks = [
            Stack(**shared, WRB_PUBLIC_URL=PUBLIC, WRB_SECRET_KEY=key) for key in [secrets.token_hex(32)] * 3
        ]
        with ThreadPoolExecutor(3) as side_by_side:
            running.callback(lambda: list(ThreadPoolExecutor(3).map(Stack.close, stacks)))
            parts = zip(stacks, ("web", "workers", "workers"), strict=True)
            list(side_by_side.map(lambda part: part[0].up(workers=1, only=part[1]), parts))
        # Each of the four worker processes holds a lock once it reads its queues.
        eventually(
            lambda: stacks[0].sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'") == [(4,)]
        )
        yield stacks


@pytest.fixture(scope="module")
def spread_run(machines):
    """The evidence enters on one machine, and the run is started from another."""
    machines[1].wrb(*SIMULATE)
    return machines[0].wrb(*RUN)


def behind_the_proxy(web, session):
    token = "a" * 32
    headers = {
        "Host": "localhost:8443",
        "Origin": PUBLIC,
        "X-Forwarded-Proto": "https",
        "X-CSRFToken": token,
        "Cookie": f"sessionid={session}; csrftoken={token}",
    }
    return httpx.Client(base_url=web.url, headers=headers, timeout=120, trust_env=False)


def test_three_machines_score_as_one_does(machines, spread_run, wrb):
    wrb(*SIMULATE)
    alone = wrb(*RUN)
    assert (alone["episodes"], alone["failed"], len(alone["tracks"])) == (60, 0, 5)
    assert (spread_run["gwas"], spread_run["tracks"]) == (alone["gwas"], alone["tracks"])
    heads = machines[0].sql("SELECT head FROM runs_storedepisode WHERE run_id = %s", spread_run["run"])
    assert sorted(heads) == sorted(StoredEpisode.objects.values_list("head"))
    holders = machines[0].sql("SELECT DISTINCT holder FROM jobs_job WHERE kind = 'runs.play'")
    assert len(holders) == 2 and ("",) not in holders
    assert not [kept for stack in machines for kept in ("store", "postgres") if (stack.home / kept).exists()]
    assert machines[0].sql("SELECT count(*) FROM pgmq.meta") == [(0,)]


def test_the_deployment_check_is_clean_and_plain_http_is_turned_away(machines):
    done = machines[0].run("check", "--deploy", "--fail-level", "WARNING")
    assert (done.returncode, done.stderr) == (0, "")
    assert (
        httpx.get(f"{machines[0].url}/sign-in/", trust_env=False).headers["Location"].startswith("https://")
    )


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("WRB_BROKER_URL", "redis://127.0.0.1:{}/0", "The broker cannot be reached"),
        ("WRB_STORE_URL", "s3://absent/lab", "The store at s3://absent/lab cannot be reached"),
    ],
)
def test_a_machine_that_lacks_a_shared_server_says_which(machines, installation, variable, value, message):
    installation.env = {
        **machines[1].env,
        "WRB_HOME": str(installation.home),
        variable: value.format(free_port()),
    }
    done = installation.run("up", "--only", "workers")
    assert done.returncode and message in done.stderr and "Traceback" not in done.stderr


def test_a_run_outlives_a_broker_that_goes_away_and_comes_back_empty(machines, spread_run):
    web, *workers = machines
    waiting = "SELECT count(*) FROM jobs_job WHERE kind = 'runs.play' AND state = %s AND sent_at IS NOT NULL"
    with web.connect() as database, redis.Redis.from_url(web.env["WRB_BROKER_URL"]) as broker:
        database.execute("LOCK runs_result IN SHARE MODE")  # Holds each worker in its first batch.
        command = web.start(*RUN)
        eventually(lambda: web.sql(waiting, "running") == [(2,)] and web.sql(waiting, "queued") != [(0,)])
        # To every other client, this is a restart.
        broker.config_set("maxclients", 1)
        broker.client_kill_filter(_type="normal")
        broker.flushall()
        database.rollback()
        eventually(lambda: all("Couldn't ack" in worker.output for worker in workers))
        broker.config_set("maxclients", 1000)
    eventually(lambda: not web.sql("SELECT 1 FROM jobs_job WHERE finished_at IS NULL"))
    run = web.finish(command)
    assert (run["episodes"], run["tracks"]) == (60, spread_run["tracks"])
    assert web.sql("SELECT count(*) FROM runs_result") == [(120,)]


def test_long_runs_starve_neither_the_desk_nor_the_annotators(machines, spread_run):
    web = machines[0]
    made = json.loads(web.shell(PEOPLE_AND_A_LONG_RUN))
    playing = "SELECT state, count(*) FROM jobs_job WHERE kind = 'runs.play' GROUP BY 1"
    eventually(lambda: dict(web.sql(playing)).get("running") == 2)

    with behind_the_proxy(web, made["expert"]) as expert:
        seat = expert.post(f"/queue/{made['campaign']}/start/").headers["Location"]
        assert "How rigorous" in expert.get(seat).text
        assert expert.post(f"{seat}seal/", json={"draft": {"rating": 4}}).json()["next"]
    with behind_the_proxy(web, made["forecaster"]) as forecaster:
        case = forecaster.post(f"/desk/start/{made['study']}/").headers["Location"]
        assert forecaster.get(case).status_code == 200
        call = {"action": "call", "key": "a", "revision": 0, "tool": "list_sources"}
        assert "radar" in str(forecaster.post(f"{case}act/", json=call).json()["result"])
    # The desk's clock is a worker's task: it ends an overdue case although every worker has a run to play.
    web.sql("UPDATE runs_storedepisode SET deadline = now() WHERE state = 'open' RETURNING 1")
    eventually(
        lambda: web.sql(
            "SELECT 1 FROM runs_result WHERE outcome <> 'answered' AND run_id IN "
            "(SELECT id FROM runs_run WHERE kind = 'person')"
        )
    )
    assert dict(web.sql(playing))["queued"] > 100
