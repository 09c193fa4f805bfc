"""conus-1 against a loopback archive of SIMULATED storms."""

import json
import re
import signal
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from agentrun import evaluate
from benchmark.archives.feeds.forecasts import FIELDS, STATION_FIELDS
from benchmark.archives.indexes import spans_of
from benchmark.archives.sizes import MESSAGE_MB
from benchmark.contracts.errors import Refusal
from benchmark.suites import cache
from benchmark.suites.conus.slots import slots
from benchmark.tasks.models import TaskSet
from tests.support.stack import Stack, eventually
from tests.support.storm_archive import StormArchive
from wrb_web.jobs.models import Job


@pytest.fixture
def storms():
    with closing(StormArchive.of_suite(6)) as archive:
        yield archive


def test_the_plan_needs_no_network_and_its_first_events_stay(wrb):
    few, many = (wrb("suite", "plan", "conus-1", "--events", count)["events"] for count in (6, 4000))
    assert few == many[:6]
    assert max(event["bytes"] for event in many) <= 1.5e9
    years = {(event["split"], time[:4]) for event in many for time in event["times"]}
    assert years == {
        ("train", "2021"),
        ("train", "2022"),
        ("train", "2023"),
        ("dev", "2024"),
        ("test", "2025"),
    }
    assert len({(event["split"], event["region"], event["hazard"]) for event in many}) == 3 * 7 * 6
    with pytest.raises(Refusal, match="from 1 to 4,000"):
        wrb("suite", "plan", "conus-1", "--events", 4001)


@pytest.mark.parametrize(
    ("source", "name"),
    [("hrrr", "hrrr.t00z.wrfsfcf24.grib2.idx"), ("gefs", "gep01.t00z.pgrb2s.0p25.f015.idx")],
)
def test_the_planned_sizes_are_those_of_real_indexes(real_data, source, name):
    index = (real_data / "nwp/idx" / name).read_text()
    size = int(index.splitlines()[-1].split(":")[1]) + 10**6
    for for_stations, fields in ((False, FIELDS), (True, STATION_FIELDS)):
        wanted = sum(stop - first for first, stop in spans_of(index, fields, size))
        assert MESSAGE_MB[source, for_stations] == pytest.approx(wanted / 1e6, rel=0.1)


def test_six_events_survive_a_kill_and_a_second_home_builds_the_same(storms, monkeypatch):
    get = ("suite", "get", "conus-1", "--workers", 1)
    with closing(Stack(**storms.environment)) as first, closing(Stack(**storms.environment)) as second:
        cubes = first.home / "suites/conus-1/cubes"
        building = first.start(*get, "--events", 6)
        eventually(lambda: building.poll() is not None or list(cubes.glob("conus-1-0003/downloads/hrrr/*")))
        building.send_signal(signal.SIGKILL)
        assert building.wait() == -signal.SIGKILL, building.communicate()
        card = first.wrb(*get, "--events", 6)
        frames = [path for path, *_ in storms.log if "MRMS_" in path]
        assert len(frames) == len(set(frames)) == 6 * 22
        assert card["simulated"] and not list(cubes.glob("*/downloads"))

        monkeypatch.setenv("WRB_HOME", str(first.home))
        suite = cache.built("conus-1")
        for cube in suite.cubes.values():
            kinds = {source.kind for source in cube.open().cards.values()}
            assert kinds == {"radar", "satellite", "lightning", "station", "model", "ensemble", "text"}
            assert {task.track for task in suite.tasks if task.cube_id == cube.name} == {
                "T0",
                "T1",
                "T2",
                "T3",
                "T4",
            }
        events = list(map(json.loads, Path(card["lock"]).read_text().splitlines()))
        assert events[0]["time"][:13] == f"{slots(1)[0].times[2]:%Y-%m-%dT%H}"  # The first with a warning.
        assert any("GEFS" in gap and "missing gep03" in gap for gap in events[0]["gaps"])
        played = evaluate("screened-sop", suite="conus-1", split="train", workers=1, progress=False)
        assert played.summary.failed == 0 and played.scores.score["T1"] > 0

        assert second.wrb(*get, "--lock", card["lock"])["digest"] == card["digest"]
        events[0]["files"][0]["sha256"] = "0" * 64
        (changed := first.home / "changed.lock").write_text(json.dumps(events[0]))
        refused = second.run(*get, "--lock", changed)
        assert re.search(r"event 1: the archive no longer gives MRMS_Precip", refused.stderr)


def test_a_refused_lock_leaves_no_changed_cube_under_the_old_digest(storms, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "home_folder", lambda: tmp_path)
    get = partial(cache.get_suite, "conus-1", archives=storms.addresses)
    digest, folder, lock = get(events=1).digest, cache.folder_of("conus-1"), tmp_path / "other.lock"
    line = (folder / "conus-1.lock").read_text()
    kept = {path: path.read_bytes() for path in folder.glob("cubes/*/*.*")}

    lock.write_text(line, "utf-8-sig", newline="\r\n")
    assert get(lock=lock).digest == digest
    lock.write_text(line, "utf-16")
    with pytest.raises(Refusal, match="UTF-8"):
        get(lock=lock)

    event = json.loads(line)
    event["files"][0]["sha256"] = "0" * 64
    lock.write_text(json.dumps(event))
    with pytest.raises(Refusal, match="event 1: the archive no longer gives"):
        get(lock=lock)
    assert len(kept) == 3 and all(path.read_bytes() == was for path, was in kept.items())
    assert cache.built("conus-1").digest == digest

    # The first event is replaced by one with a file less, and only then is the second refused.
    first = event | {"files": event["files"][1:]}
    lock.write_text(f"{json.dumps(first)}\n{json.dumps(event | {'number': 2})}")
    with pytest.raises(Refusal, match="event 2: the archive no longer gives"):
        get(lock=lock)
    assert cache.built("conus-1") is None


def test_on_the_server_each_event_is_a_job(
    db, storms, settings, tmp_path, monkeypatch, client_as, run_jobs, wrb
):
    settings.WRB_ARCHIVE_URLS = storms.addresses
    monkeypatch.setattr(cache, "home_folder", lambda: tmp_path)
    admin = client_as("admin")
    assert admin.post("/suites/conus-1/load/", {"events": "many"}).status_code == 400
    admin.post("/suites/conus-1/load/", {"events": 1})
    run_jobs()
    assert list(Job.objects.order_by("created_at").values_list("kind", "state")) == [
        ("runs.load_suite", "done"),
        ("runs.build_event", "done"),
    ]
    assert TaskSet.objects.get().simulated
    assert admin.get("/suites/").text.count('class="badge real"') == 1  # real-1 alone.
    assert "conus-1, simulated weather" in admin.get("/runs/new/").text
    run = wrb("run", "--agent", "fixed-sop", "--suite", "conus-1", "--sample", "challenge", "--track", "T2")
    assert (run["failed"], run["task_set"]["sample"]) == (0, "challenge-visible")
