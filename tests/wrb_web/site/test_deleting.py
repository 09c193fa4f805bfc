"""An admin deletes runs and cubes, and sweeps their files from the store."""

import os
import time

import pytest
from django.db import IntegrityError, connection, transaction

from agentrun.memory.models import Awaited, Item
from agentrun.runs.models import LedgerEntry, Run
from benchmark.contracts.errors import Refusal
from benchmark.evidence import store
from benchmark.evidence.models import EventCube, StoredObject
from benchmark.evidence.simulation import simulate
from tests.support.radar_files import ingest_storm
from wrb_web.discovery import PACKAGES, SOURCE_ROOT


def run_on(wrb, cube, agent="persistence"):
    return wrb("run", "--agent", agent, "--cube", cube, "--track", "T1", "--limit", 2)["run"]


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


def age(folder):
    for path in files_in(folder):
        os.utime(path, (time.time() - 2 * 86400,) * 2)


def test_a_run_and_its_cube_go_and_the_store_is_as_before_they_came(wrb, tmp_path, store_folder):
    ingest_storm(wrb, tmp_path)
    published = run_on(wrb, "storm")
    wrb("leaderboard", "publish", "v1")
    before, objects = files_in(store_folder), StoredObject.objects.count()
    simulate("trial", events=1, seed=1)
    cube = EventCube.objects.get(group="trial").name
    run = wrb(
        "run", "--agent", "fixed-sop", "--cube", cube, "--track", "T2", "--limit", 6, "--memory", "autonomous"
    )["run"]
    assert Item.objects.exists() or Awaited.objects.exists()

    for arguments, cause in (
        (("run", published), "published versions rest on it: v1"),
        (("cube", "storm"), f"runs rest on it: {published}"),
        (("cube", cube), f"runs rest on it: {run}"),
    ):
        with pytest.raises(Refusal, match=cause):
            wrb("delete", *arguments)
    wrb("delete", "run", run[:8])
    wrb("delete", "cube", cube)
    assert (Run.objects.count(), EventCube.objects.count(), StoredObject.objects.count()) == (1, 1, objects)

    assert (young := wrb("sweep"))["entries"] == 0 and young["too_young"] > 0
    age(store_folder)
    orphans = sum(path.stat().st_size for path in files_in(store_folder) - before)
    assert wrb("sweep", "--preview")["bytes"] == wrb("sweep")["bytes"] == orphans
    assert files_in(store_folder) == before and wrb("audit")["ok"]


def test_objects_that_another_cube_shares_stay(wrb, tmp_path, store_folder):
    for name in ("storm", "copy"):
        ingest_storm(wrb, tmp_path, name=name)
    wrb("delete", "cube", "copy")
    age(store_folder)
    assert wrb("sweep")["entries"] == 0 and run_on(wrb, "storm")


def test_a_refused_deletion_changes_nothing_and_leaves_the_triggers_on_guard(wrb, tmp_path, make_user):
    from wrb_web.leaderboard.models import Submission, System

    ingest_storm(wrb, tmp_path)
    kept, other = run_on(wrb, "storm"), run_on(wrb, "storm", "extrapolation")
    Submission.objects.create(system=System.objects.create(owner=make_user("researcher")), run_id=kept)
    wrb("delete", "run", other)
    entries = LedgerEntry.objects.count()
    with pytest.raises(Refusal, match="a team's submission rests on it"):
        wrb("delete", "run", kept)
    assert LedgerEntry.objects.count() == entries > 0
    with pytest.raises(IntegrityError, match="immutable"), transaction.atomic():
        connection.cursor().execute("DELETE FROM runs_ledgerentry")


def test_an_old_orphan_that_is_stored_again_is_spared(wrb, store_folder):
    store.put_blob(b"a forecast")
    age(store_folder)
    store.put_blob(b"a forecast")
    assert wrb("sweep")["too_young"] == 1


def test_the_sweep_knows_every_module_that_stores_a_blob():
    """A new one must have its blobs named in `sweeping._named_blobs`, or a sweep would remove them."""
    storing = {
        path.relative_to(SOURCE_ROOT).as_posix()
        for package in PACKAGES
        for path in (SOURCE_ROOT / package).rglob("*.py")
        if any(call in path.read_text() for call in ("put_blob(", "take_blob("))
    }
    assert storing == {
        "agentrun/runs/recording.py",
        "annotation/desk/studies.py",
        "benchmark/evidence/store.py",
        "wrb_web/leaderboard/item_file.py",
        "wrb_web/leaderboard/jobs.py",
    }


def test_the_page_deletes_and_says_why_it_will_not(wrb, tmp_path, client_as):
    ingest_storm(wrb, tmp_path)
    run, admin = run_on(wrb, "storm"), client_as("admin")
    assert (
        f"rest on it: {run}"
        in admin.post("/manage/storage/", {"what": "cube", "name": "storm"}, follow=True).text
    )
    for what, name in (("run", run), ("cube", "storm")):
        admin.post("/manage/storage/", {"what": what, "name": name})
    assert not EventCube.objects.exists()
    assert "Orphans removed: 0" in admin.post("/manage/storage/", {"sweep": ""}, follow=True).text
