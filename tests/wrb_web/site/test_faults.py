"""Real processes, killed or starved part-way. The tests share one installation, and each leaves it sound.

A second `wrb up` and a taken port are in tests/wrb_web/launcher/test_up.py.
"""

import errno
import hashlib
import re
import shutil
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
import psutil
import pytest

from agentrun.client import Client
from tests.support.archive_server import Archive
from tests.support.cubes import moving_storm
from tests.support.radar import serve_mrms_frames
from tests.support.radar_files import write_radar
from tests.support.stack import Stack, eventually
from wrb_web.launcher.postgres import PrivatePostgres

RUN = ("run", "--agent", "persistence", "--cube", "storm", "--track", "T1", "--limit", 8, "--repeats", 2)
SET_UP = """
from django.test import Client
from benchmark.contracts.protocol import Protocol
from benchmark.evidence.models import EventCube
from benchmark.tasks.families import event_family
from wrb_web.accounts.services import first_admin, issue_token
event_family(EventCube.objects.get(), Protocol(), "dev")
(client := Client()).force_login(first_admin())
print(client.cookies["sessionid"].value, issue_token(first_admin(), "faults", ["episodes"])[1])
"""


@pytest.fixture(scope="module")
def small_disk(tmp_path_factory):
    """A file system of 16 MB that only its holder mounts, and that ends with it."""
    folder = tmp_path_factory.mktemp("disk")
    script = 'mount -t tmpfs -o size=16m none "$0" && echo mounted && read ended'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        suppress(FileNotFoundError),
        subprocess.Popen(["unshare", "-Urm", "sh", "-c", script, folder], **pipes) as holder,
    ):
        if holder.stdout.readline():
            yield Path(f"/proc/{holder.pid}/root{folder}")
            return
    yield None


@pytest.fixture(scope="module")
def archive():
    served = Archive()
    serve_mrms_frames(served)
    yield served
    served.close()


@pytest.fixture(scope="module")
def lab(small_disk, archive, tmp_path_factory):
    """With `.clean`, an undisturbed run; `.admin`, a signed-in client; and `.token`."""
    stack = Stack(WRB_LEASE_SECONDS="6", WRB_BUCKET_URL=archive.addresses["buckets"])
    stack.store = (small_disk or stack.home) / "store"
    stack.env["WRB_STORE_URL"] = str(stack.store)
    try:
        stack.up(workers=1)
        radar = write_radar(tmp_path_factory.mktemp("radar") / "storm.nc", moving_storm(12))
        stack.wrb("ingest", radar, "--cube", "storm", "--latency", "5min")
        session, stack.token = stack.shell(SET_UP).split()
        stack.clean = stack.wrb(*RUN)
        cookies = {"sessionid": session, "csrftoken": "a" * 32}
        options = {"headers": {"X-CSRFToken": "a" * 32}, "timeout": 120, "trust_env": False}
        with httpx.Client(base_url=stack.url, cookies=cookies, **options) as stack.admin:
            yield stack
    finally:
        stack.close()


@contextmanager
def halted_at(lab, table):
    """Yields a function that returns once some process stands in a transaction, about to write to the table."""
    waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = %s::regclass"
    database = lab.connect()
    try:
        database.execute(f"LOCK {table} IN SHARE MODE")
        yield lambda: eventually(lambda: lab.sql(waiting, table))
    finally:
        database.close()


def worker_of(lab):
    return next(p for p in psutil.Process(lab.process.pid).children() if "default,bulk" in p.cmdline())


def job_ended(lab, kind):
    newest = "SELECT state, attempts, error FROM jobs_job WHERE kind = %s ORDER BY created_at DESC LIMIT 1"
    return eventually(lambda: (row := lab.sql(newest, kind)[0])[0] not in ("queued", "running") and row)


def assert_as_clean(lab, run):
    """The same ledgers and scores, and so no entry or result twice."""
    stored = """
        SELECT position, head, (SELECT count(*) FROM runs_ledgerentry WHERE episode_id = e.id),
            ARRAY(SELECT utility FROM runs_result WHERE episode_id = e.id)
        FROM runs_storedepisode e WHERE run_id = %s ORDER BY position"""
    assert len(episodes := lab.sql(stored, run["run"])) == 16
    assert episodes == lab.sql(stored, lab.clean["run"])
    assert run["tracks"] == lab.clean["tracks"]


def failure(done):
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


def test_a_worker_is_killed_while_it_writes_an_episode(lab):
    with halted_at(lab, "runs_result") as halted:
        command = lab.start(*RUN)
        halted()
        [process] = worker_of(lab).children()
        process.kill()
    assert_as_clean(lab, lab.finish(command))
    assert lab.sql("SELECT max(attempts) FROM jobs_job WHERE kind = 'runs.play'") >= [(2,)]


def test_a_worker_is_killed_in_an_ingest(lab):
    form = {"name": "fetched", "start": "2021-05-01T12:00", "end": "2021-05-01T12:10", "sources": "mrms"}
    with halted_at(lab, "evidence_membership") as halted:
        lab.admin.post("/cubes/new/", data={**form, "west": -99, "south": 35, "east": -97, "north": 37})
        halted()
        worker_of(lab).kill()
        eventually(lambda: "The worker stopped" in lab.output)
        assert lab.sql("SELECT name FROM evidence_eventcube") == [("storm",)]
    assert job_ended(lab, "archives.fetch")[0] == "done"
    held = """SELECT version, (SELECT count(*) FROM evidence_membership WHERE cube_id = c.id),
        (SELECT count(*) FROM evidence_original WHERE cube_id = c.id)
        FROM evidence_eventcube c WHERE name = 'fetched'"""
    assert lab.sql(held) == [(1, 5, 5)]
    assert not list(lab.home.glob("staging-*"))


def test_a_worker_is_killed_in_a_publication(lab):
    form = {"name": "v1", "runs": lab.clean["run"]}
    preview = httpx.URL(lab.admin.post("/versions/new/", data=form).headers["Location"]).params["job"]
    job_ended(lab, "leaderboard.publish")
    with halted_at(lab, "leaderboard_release") as halted:
        form |= {"publish": "", "previewed": preview}
        page = lab.admin.post("/versions/new/", data=form).headers["Location"]
        halted()
        [process] = worker_of(lab).children()
        process.kill()
        assert lab.admin.get("/leaderboard/v1/").status_code == 404
    state, attempts, _ = job_ended(lab, "leaderboard.publish")
    assert state == "done" and attempts > 1
    assert lab.admin.get(page).headers["Location"] == "/leaderboard/v1/"
    [board] = lab.admin.get("/api/leaderboard/v1/").json()["boards"]
    assert board["rows"][0]["scores"]["T1"]["value"] == pytest.approx(lab.clean["tracks"]["T1"]["score"])
    assert lab.sql("SELECT count(*) FROM leaderboard_version_runs") == [(1,)]


def test_the_database_crashes_under_a_run_and_an_outside_agent(lab):
    client = Client(lab.url, lab.token)
    episode = client.next_episode(
        client.start_run("outsider", task_set=lab.clean["task_set"]["id"], budget="high")
    )
    acknowledged, stop = [], threading.Event()

    def keep_calling():
        while not stop.wait(0.2):
            hours = 1 + len(acknowledged) / 1000
            episode.call("fetch", source=source, variable="precipitation_rate", hours=hours)
            acknowledged.append(hours)

    source = episode.brief()["task"]["params"]["source"]
    with ThreadPoolExecutor() as threads:
        try:
            with halted_at(lab, "runs_result") as halted:
                command = lab.start(*RUN)
                halted()
                calling = threads.submit(keep_calling)
                eventually(lambda: len(acknowledged) >= 3)
                postmaster = psutil.Process(
                    int((PrivatePostgres(lab.home).data / "postmaster.pid").read_text().split()[0])
                )
                postmaster.send_signal(signal.SIGQUIT)  # No checkpoint: it must recover from its log.
                before = len(acknowledged)
                eventually(lambda: calling.done() or len(acknowledged) >= before + 5)
        finally:
            stop.set()
        calling.result()
    assert "The database stopped" in lab.output
    assert_as_clean(lab, lab.finish(command))
    ledger = lab.sql("SELECT text::json FROM runs_ledgerentry WHERE episode_id = %s ORDER BY seq", episode.id)
    assert [entry["arguments"]["hours"] for (entry,) in ledger if entry["type"] == "call"] == acknowledged


def test_a_full_store_stops_work_with_a_message_and_it_resumes(lab, small_disk, tmp_path):
    if not small_disk:
        pytest.skip("a small file system needs `unshare` and user namespaces")
    with pytest.raises(OSError, match=str(errno.ENOSPC)):
        (filler := small_disk / "filler").write_bytes(bytes(2**24))
    ingest = (
        "ingest",
        write_radar(tmp_path / "r.nc", 2 * np.array(moving_storm(3))),
        "--cube",
        "later",
        "--latency",
        "5min",
    )
    try:
        assert "cannot be written: No space left on device" in failure(lab.run(*ingest))
        message = failure(lab.run(*RUN[:2], "extrapolation", *RUN[3:]))
        assert "No space left on device" in message
        assert not lab.sql("SELECT 1 FROM evidence_eventcube WHERE name = 'later'")
        assert not list(lab.store.rglob("*.partial"))
    finally:
        filler.unlink()
    assert lab.wrb(*ingest)["added"] == 3
    resumed = lab.wrb("resume", re.search(r"`wrb resume (\S+)`", message)[1])
    assert (resumed["state"], resumed["episodes"], resumed["failed"]) == ("finished", 16, 0)
    assert lab.sql("SELECT count(*) FROM runs_result WHERE run_id = %s", resumed["run"]) == [(16,)]


def contents(stack, store):
    """A digest of every table and every stored file, with the sequences and triggers."""
    tables = stack.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    files = (path for path in store.rglob("*") if path.is_file())
    return {
        **{
            name: stack.sql(f"SELECT count(*), md5(string_agg(t::text, '' ORDER BY t::text)) FROM {name} t")
            for (name,) in tables
        },
        **{str(path.relative_to(store)): hashlib.sha256(path.read_bytes()).digest() for path in files},
        "sequences": stack.sql(
            "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = 'public' ORDER BY 1"
        ),
        "triggers": stack.sql(
            "SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal ORDER BY 1"
        ),
    }


@pytest.fixture(scope="module")
def backup(lab, tmp_path_factory):
    eventually(lambda: not lab.sql("SELECT 1 FROM jobs_job WHERE finished_at IS NULL"))
    lab.wrb("backup", folder := tmp_path_factory.mktemp("backup"))
    return folder


@pytest.fixture(scope="module")
def restored(backup):
    stack = Stack()
    try:
        blob = next(backup.glob("store/v1/blobs/*/*"))
        blob.write_bytes((whole := blob.read_bytes())[:-1])
        assert "was altered" in stack.run("restore", backup).stderr
        blob.write_bytes(whole)
        stack.wrb("restore", backup)
        yield stack
    finally:
        stack.close()


def test_a_backup_restores_everything_into_an_empty_installation_only(lab, backup, restored):
    assert contents(restored, restored.home / "store") == contents(lab, lab.store)
    assert restored.wrb("audit")["ok"]
    refused = lab.run("restore", backup)
    assert (refused.returncode, "already holds data" in refused.stderr) == (2, True)


def test_damage_is_never_scored_and_the_audit_names_it(lab, backup, restored):
    frames = restored.sql(
        "SELECT path FROM evidence_storedobject WHERE basis = 'rule' ORDER BY valid_time, path"
    )
    shards = [restored.home / "store" / path / "c/0/0" for (path,) in frames]
    # Each frame gets another's values, which decode without complaint.
    for shard, data in zip(shards, [shard.read_bytes() for shard in shards[1:] + shards[:1]], strict=True):
        shard.write_bytes(data)
    message = failure(restored.run(*RUN))
    assert ".zarr does not match its checksum" in message
    with restored.connect() as database:
        database.execute("SET session_replication_role = replica")  # Past the trigger that refuses it.
        altered = (
            "UPDATE runs_ledgerentry SET text = text || ' ' WHERE id = (SELECT min(id) FROM runs_ledgerentry)"
        )
        [(episode,)] = database.execute(f"{altered} RETURNING episode_id")
    [(blob,)] = restored.sql("SELECT value ->> 'blob' FROM runs_result, jsonb_each(products) LIMIT 1")
    next(restored.home.rglob(blob)).unlink()
    audit = restored.run("audit")
    assert audit.returncode == 1
    assert all(name in audit.stdout for name in (frames[0][0], f"episode {episode}", f"{blob} is missing"))

    shutil.copytree(backup / "store", restored.home / "store", dirs_exist_ok=True)
    resumed = restored.wrb("resume", re.search(r"`wrb resume (\S+)`", message)[1])
    assert (resumed["episodes"], resumed["tracks"]) == (16, lab.clean["tracks"])
