"""Workers are shared among people, whatever the kind of job."""

from datetime import timedelta

import pytest
from django.utils import timezone

from agentrun.runs.services import RunSettings, start_run
from benchmark.tasks.building import Selection
from tests.support.radar_files import ingest_storm
from wrb_web.jobs import services
from wrb_web.jobs.services import Job, enqueue, in_background, job_handler, run_inline
from wrb_web.jobs.sharing import claim_for_spare, claim_next


@job_handler("test.spawn")
def spawn(job, children=0):
    queue(job.owner, *["child"] * children)


def queue(owner, *titles, **arguments):
    return [enqueue("test.spawn", owner=owner, title=title, queue="bulk", **arguments) for title in titles]


def let_time_pass():
    Job.objects.update(created_at=timezone.now() - timedelta(seconds=5))


def test_a_free_worker_goes_to_whoever_holds_fewest_and_background_work_comes_last(make_user):
    first, second, third = (make_user("researcher") for _ in range(3))
    with in_background():
        queue(third, "demo")
    queue(first, "a1", "a2", "a3", "a4")
    assert [claim_next("default").title for _ in range(2)] == ["a1", "a2"]
    queue(second, "b1", "b2", "b3")
    queue(third, "c1")
    order = [claim_next("default").title for _ in range(7)]
    assert order == ["b1", "c1", "b2", "a3", "b3", "a4", "demo"]
    assert claim_next("default") is None


def test_one_worker_alternates_and_no_job_is_left_without_a_message(make_user, monkeypatch):
    jobs = queue(make_user("researcher"), "a1", "a2", "a3") + queue(make_user("researcher"), "b1", "b2")
    messages = [job.pk for job in jobs[:3]]  # The broker lost the last two.
    monkeypatch.setattr(services, "_send", lambda job: messages.append(job.pk))
    while messages:
        services.take_turn(messages.pop(0))
    started = Job.objects.filter(state="done").order_by("started_at").values_list("title", flat=True)
    assert list(started) == ["a1", "b1", "a2", "b2", "a3"]


def test_a_spare_process_serves_only_somebody_who_is_shut_out_and_only_once(make_user):
    busy, newcomer = make_user("researcher"), make_user("researcher")
    queue(busy, "a1", "a2")
    let_time_pass()
    assert claim_for_spare() is None  # No worker is busy.
    claim_next("bulk")
    assert claim_for_spare() is None
    queue(newcomer, "b1", "b2")
    assert (claim_for_spare().title, claim_for_spare()) == ("b1", None)


def test_what_background_work_queues_is_background_too_and_shuts_nobody_out(make_user):
    admin = make_user("admin")
    with in_background():
        [parent] = queue(admin, "demo", children=2)
    run_inline(parent)
    assert claim_next("bulk").background
    queue(admin, "mine")
    let_time_pass()
    assert (claim_for_spare().title, claim_for_spare()) == ("mine", None)


def test_a_waiting_job_says_what_for_and_names_nobody(client_as):
    mine, other = client_as("researcher"), client_as("researcher")
    [theirs] = queue(other.user, "secret-cube")
    queue(mine.user, "one", "two", "three")
    claim_next("bulk"), claim_next("bulk")
    page = mine.get("/jobs/").text
    assert "2 more of its owner&#x27;s jobs (1 running) and the jobs of 1 other person" in page
    assert "secret-cube" not in page + mine.get(f"/jobs/{theirs.pk}/progress/").text
    assert "secret-cube" in client_as("admin").get("/jobs/").text


@pytest.mark.parametrize("ending", ["cancelled", "failed"])
def test_a_run_stops_with_its_preparation(wrb, tmp_path, client_as, ending):
    ingest_storm(wrb, tmp_path)
    owner = client_as("researcher")
    run = start_run(owner.user, RunSettings(agent="persistence"), Selection(cubes=["storm"], tracks=["T2"]))
    if ending == "cancelled":
        owner.post(f"/jobs/{run.jobs.get().pk}/cancel/")
    else:
        run_inline(run.jobs.get())  # Radar alone poses no T2 task.
    run.refresh_from_db()
    assert run.state == ending and "Preparing" not in owner.get("/runs/").text
