"""From an expert's submit to the next item's page, in a campaign of 10,000 items."""

import statistics
import time
import uuid

from bench.measure import scratch_installation

ITEMS, SUBMITS, TARGET_MS = 10_000, 100, 200


def main() -> None:
    with scratch_installation():
        from django.db import connection
        from django.test import Client
        from django.utils import timezone

        from agentrun.runs.services import RunSettings, start_run, wait_for_run
        from annotation.gold import campaigns, raters, seats
        from annotation.gold.models import Item, Member, Rater
        from benchmark.evidence.simulation import simulate
        from benchmark.tasks.building import Selection
        from wrb_web.accounts.services import create_user, first_admin

        simulate("bench", events=1, seed=1)
        run = start_run(
            first_admin(),
            RunSettings(agent="fixed-sop"),
            Selection(cubes=("bench",), tracks=("T4",), limit=10),
        )
        run = wait_for_run(run, lambda *_: None)
        campaign = campaigns.create_campaign(
            "bench", campaigns.newest_rubrics()["communication_rigour"], [run], size=ITEMS
        )
        real = list(campaign.items.values("subject_kind", "result_id", "episode_id"))
        campaigns.add_items(
            campaign, [Item(subject_id=uuid.uuid4(), **real[n % len(real)]) for n in range(ITEMS - len(real))]
        )
        half = campaign.seats.filter(number=1, key__lt=2**30)
        half.update(
            rater=Rater.objects.create(simulated=True), answers={"rating": 4}, sealed_at=timezone.now()
        )
        campaign.seats.filter(number=2, item__in=half.values("item")).update(pressing=True)
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")
        rater = raters.consent(user := create_user("expert", ["expert"], simulated=True))
        Member.objects.create(campaign=campaign, rater=rater, practice=[])
        client = Client(SERVER_NAME="localhost")
        client.force_login(user)
        url, taken = f"/queue/seats/{seats.claim(rater, campaign).pk}/", []
        client.get(url)
        cpu = time.process_time()
        for _ in range(SUBMITS):
            start = time.perf_counter()
            url = client.post(f"{url}seal/", {"draft": {"rating": 4}}, "application/json").json()["next"]
            assert b"How rigorous" in client.get(url).content
            taken.append(1000 * (time.perf_counter() - start))
        print(
            f"Submit to next item, {campaign.items.count():,} items, nothing preloaded: "
            f"median {statistics.median(taken):.0f} ms, "
            f"95th percentile {statistics.quantiles(taken, n=20)[-1]:.0f} ms (target {TARGET_MS} ms)"
        )
        print(f"CPU time outside PostgreSQL: {1000 * (time.process_time() - cpu) / SUBMITS:.0f} ms a submit")
