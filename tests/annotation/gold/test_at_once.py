"""Several people, connections and processes on real PostgreSQL."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from django.core.servers.basehttp import WSGIRequestHandler, WSGIServer
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.utils import timezone

from agentrun.runs.live import held, open_next
from agentrun.runs.services import RunSettings, start_run
from annotation.gold import campaigns, seats
from annotation.gold.models import Campaign, Item, LiveQuestion, Seat

pytestmark = pytest.mark.django_db(transaction=True)


def alone(work, *args):
    try:
        return work(*args)
    finally:
        connections.close_all()


def bare_campaign(size):
    campaign = Campaign.objects.create(name="bare", rubric_version=campaigns.newest_rubrics()["risk_tier"])
    campaigns.add_items(campaign, [Item(subject_kind="claim", subject_id=Item().pk) for _ in range(size)])
    return campaign


def test_fifty_claimers_never_overfill_or_double_a_seat(join):
    campaign, start = bare_campaign(30), threading.Barrier(50)
    people = [join(campaign).rater for _ in range(50)]

    def work(rater):
        start.wait()
        mine = []
        while seat := seats.claim(rater, campaign):
            seats.seal(seat, {"rating": 2})
            mine.append((seat.pk, seat.item_id, rater.pk))
        return mine

    with ThreadPoolExecutor(50) as pool:
        given = [row for rows in pool.map(lambda rater: alone(work, rater), people) for row in rows]
    given += [row for rater in people[:2] if (start := threading.Barrier(1)) for row in work(rater)]
    assert len(given) == len({row[0] for row in given}) == len({row[1:] for row in given}) == 60
    assert set(given) == set(Seat.objects.values_list("pk", "item", "rater"))
    assert set(campaign.items.values_list("state", flat=True)) == {"agreed"}


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_an_acknowledged_draft_survives_a_killed_server(join):
    campaign = bare_campaign(1)
    client = join(campaign)
    seat = seats.claim(client.rater, campaign)
    client.get(url := f"/queue/seats/{seat.pk}/")
    cookies = {name: cookie.value for name, cookie in client.cookies.items()}
    server = WSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
    server.set_app(get_wsgi_application())
    connections.close_all()
    if not (child := os.fork()):
        try:
            server.serve_forever()
        finally:
            os._exit(1)
    server.server_close()
    acknowledged = 0
    try:
        with (
            httpx.Client(
                cookies=cookies, headers={"X-CSRFToken": cookies["csrftoken"]}, trust_env=False, timeout=30
            ) as http,
            pytest.raises(httpx.TransportError),
        ):
            while True:
                body = {"draft": {"comment": str(acknowledged + 1)}, "revision": acknowledged}
                acknowledged = http.post(
                    f"http://127.0.0.1:{server.server_port}{url}draft/", json=body
                ).json()["revision"]
                if acknowledged == 5:
                    threading.Timer(0.02, os.kill, (child, signal.SIGKILL)).start()
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    assert int(client.get(url).context["state"]["draft"]["comment"]) >= acknowledged >= 5


def test_a_live_question_is_seen_while_its_episode_is_locked_and_ends_at_its_deadline(run, join, monkeypatch):
    outside = start_run(
        run.owner,
        RunSettings(agent="Stormy", mode="chain", budget="high", expert="live"),
        run.task_set,
        "outside",
    )
    episode, expert = open_next(outside).row, join()

    def ask(note):
        with held(episode.pk) as live:
            return live.episode.call("ask_expert", topic="source_health", subject="radar", note=note)

    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(alone, ask, "Stormy doubts it")
        while not (asking.done() or LiveQuestion.objects.exists()):
            time.sleep(0.02)
        try:
            page = expert.post("/queue/live/", follow=True)
            assert "[withheld] doubts it" in page.text and expert.get("/leaderboard/").status_code == 403
            assert expert.get(f"/queue/evidence/{LiveQuestion.objects.get().pk}/").status_code == 200
        finally:
            expert.post(f"/queue/live/{LiveQuestion.objects.get().pk}/", {"answer": "faulty"})
        reply = asking.result()
    assert (reply["answer"], reply["simulated"]) == ("faulty", True) and reply["minutes"] > 0
    monkeypatch.setenv("WRB_EXPERT_SECONDS", "0.1")
    assert ask("Again")["answer"] == "cannot_judge"
    assert LiveQuestion.objects.get(rater=None).deadline < timezone.now()
