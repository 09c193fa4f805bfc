from datetime import timedelta

import pytest
from django.utils import timezone

from benchmark.contracts.errors import Refusal
from wrb_web.jobs import services
from wrb_web.jobs.running import claim, execute
from wrb_web.jobs.services import Job, cancel, enqueue, job_handler, result_of, run_inline

pytestmark = pytest.mark.django_db


@job_handler("test.halve")
def halve(job, *, number):
    job.progress(1, 2)
    if number < 0:
        raise Refusal(f"{number}: negative")
    return {"half": 1 / (2 / number)}


def queued(number=8, owner=None):
    return enqueue("test.halve", owner=owner, title="Halve", number=number)


def expire(job):
    Job.objects.filter(pk=job.pk).update(lease_expires_at=timezone.now() - timedelta(seconds=1))


def test_a_command_without_workers_runs_its_own_job():
    assert result_of(services.wait_for(queued())) == {"half": 4}


def test_bad_input_and_faults_are_told_apart():
    with pytest.raises(Refusal, match="-1: negative"):
        result_of(run_inline(queued(-1)))
    broken = run_inline(queued(0))
    assert (broken.state, broken.refused) == ("failed", False)
    assert "ZeroDivisionError" in broken.error


def test_one_holder_at_a_time_and_a_stale_one_cannot_write():
    job = queued()
    first = claim(job.pk)
    assert claim(job.pk) is None
    expire(job)
    second = claim(job.pk)
    execute(first)
    job.refresh_from_db()
    assert (job.state, job.done) == ("running", 0)
    execute(second)
    job.refresh_from_db()
    assert (job.state, job.attempts) == ("done", 2)


def test_a_job_that_kills_three_workers_fails_with_a_reason():
    job = queued()
    for _ in range(3):
        assert claim(job.pk)
        expire(job)
    services.sweep()
    job.refresh_from_db()
    assert job.state == "failed"
    assert "stopped 3 times" in job.error


def test_a_running_job_stops_at_its_next_progress():
    job = queued()
    held = claim(job.pk)
    cancel(job)
    execute(held)
    job.refresh_from_db()
    assert (job.state, job.result) == ("cancelled", None)


def test_only_the_owner_or_an_admin_cancels(client_as):
    owner = client_as("forecaster")
    job = queued(owner=owner.user)
    assert client_as("expert").get(f"/jobs/{job.pk}/progress/").status_code == 404
    assert client_as("researcher").post(f"/jobs/{job.pk}/cancel/").status_code == 404
    owner.post(f"/jobs/{job.pk}/cancel/")
    assert "Cancelled" in owner.get("/jobs/").text
