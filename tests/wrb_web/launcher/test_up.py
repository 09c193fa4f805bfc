"""The real processes. The tests of `running` share one start, and each leaves it working."""

import os
import re
import signal

import httpx
import pytest

from tests.support.stack import Stack, eventually, listening
from wrb_web.launcher.postgres import PrivatePostgres

ENQUEUE = """
from tests.support.probe_jobs import register
from wrb_web.jobs.services import enqueue
register()
print(enqueue("probe", owner=None, title="Probe", **{!r}).pk)
"""


@pytest.fixture(scope="module")
def running():
    stack = Stack()
    stack.env["CELERY_CONFIG_MODULE"] = "tests.support.probe_jobs"
    try:
        stack.up(workers=1)
        yield stack
    finally:
        stack.close()


def enqueue(stack, **options):
    return stack.shell(ENQUEUE.format(options))


def state(stack, job):
    return stack.sql("SELECT state, attempts FROM jobs_job WHERE id = %s", job)[0]


def started(folder, attempt):
    """The pool process and the worker that run this attempt."""
    marker = eventually(lambda: next(folder.glob(f"{attempt}-*.started"), None))
    return [int(part) for part in marker.stem.split("-")[1:]]


def test_the_printed_password_signs_in(running, page):
    assert httpx.get(f"{running.url}/healthz", trust_env=False).json()["workers"]
    assert "WARNING" not in running.output
    page.goto(running.url)
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(re.search(r"Password: (\S+)", running.output)[1])
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Sign out").click()
    running.sign_in(page)


def test_a_second_up_is_refused_and_harms_nothing(running):
    done = running.run("up", "--port", running.port)
    assert done.returncode == 2
    assert f"already running here at {running.url}/" in done.stderr
    assert httpx.get(f"{running.url}/healthz", trust_env=False).status_code == 200


def test_a_taken_port_is_refused_before_anything_starts(running, installation):
    done = installation.run("up", "--port", running.port)
    assert done.returncode == 2
    assert f"Port {running.port} is taken" in done.stderr
    assert not PrivatePostgres(installation.home).answers()


def test_long_work_starves_nobody_and_outlives_its_worker(running, tmp_path):
    long = enqueue(running, folder=str(tmp_path))
    _, worker = started(tmp_path, 1)
    quick = enqueue(running, queue="interactive")
    eventually(lambda: state(running, quick) == ("done", 1))
    assert state(running, long) == ("running", 1)

    os.kill(worker, signal.SIGKILL)
    assert started(tmp_path, 2)[1] != worker
    (tmp_path / "go").touch()
    eventually(lambda: state(running, long) == ("done", 2))


def test_work_goes_on_after_the_database_stops(running):
    PrivatePostgres(running.home).stop()
    eventually(lambda: httpx.get(f"{running.url}/healthz", trust_env=False).json()["workers"])
    job = enqueue(running)
    eventually(lambda: state(running, job)[0] == "done")


def test_ctrl_c_stops_all_and_the_next_start_resumes(running, tmp_path):
    job = enqueue(running, folder=str(tmp_path))
    started(tmp_path, 1)
    password = running.sql("SELECT password FROM accounts_user")
    assert running.interrupt() == 0
    assert not listening(running.port)
    assert not PrivatePostgres(running.home).answers()

    (tmp_path / "go").touch()
    running.up()
    assert "Password: as before" in running.output
    assert running.sql("SELECT password FROM accounts_user") == password
    eventually(lambda: state(running, job) == ("done", 1))


def test_children_end_with_a_killed_supervisor_and_down_stops_the_rest(running):
    running.process.kill()
    eventually(lambda: not listening(running.port))
    eventually(lambda: not running.sql("SELECT 1 FROM pg_locks WHERE locktype = 'advisory'"))
    assert running.wrb("down")["stopped"]
    assert not running.wrb("down")["stopped"]

    running.up()
    assert running.wrb("down")["stopped"]
    assert running.process.wait(10) == 0
