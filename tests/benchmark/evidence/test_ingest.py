import gzip
import tracemalloc
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from django.db import IntegrityError, transaction

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import SourceCard
from benchmark.evidence import audits, store
from benchmark.evidence.ingestion import ingest
from benchmark.evidence.models import EventCube, StoredObject
from benchmark.evidence.services import open_snapshot
from benchmark.readers.reading import Provenance, TableReading
from benchmark.truth import open_truth
from tests.support.radar import minute, mrms_message, radar_dataset, write_radar

pytestmark = pytest.mark.django_db
RAIN = np.arange(36).reshape(3, 3, 4)
FIVE = timedelta(minutes=5)


@pytest.fixture
def radar(tmp_path):
    return write_radar(tmp_path / "radar.nc", RAIN)


def test_ingest_twice_then_snapshot(wrb, radar):
    first, second = (wrb("ingest", radar, "--cube", "c", "--latency", "5min") for _ in range(2))
    assert [(d["added"], d["skipped"]) for d in (first, second)] == [(3, 0), (0, 3)]
    assert len(wrb("snapshot", "c", "--at", "2020-05-01T12:14:59Z")["objects"]) == 1
    newest = wrb("snapshot", "c", "--at", "2020-05-01T14:15+02:00")["objects"][-1]
    assert (newest["valid_time"], newest["available_time"]) == (
        "2020-05-01T12:10:00Z",
        "2020-05-01T12:15:00Z",
    )
    truth = open_truth(EventCube.objects.get())
    np.testing.assert_array_equal([truth.grid(item) for item in truth.objects()], RAIN)


def test_mrms_brings_its_rule_and_latency_overrides_it(wrb, tmp_path):
    (path := tmp_path / "m.grib2").write_bytes(mrms_message(RAIN[0]))
    for cube, options, available in (("a", (), "12:05"), ("b", ("--latency", "0min"), "12:00")):
        wrb("ingest", path, "--cube", cube, *options)
        (item,) = wrb("snapshot", cube, "--at", "2021-01-01")["objects"]
        assert item["available_time"] == f"2020-05-01T{available}:00Z"


def test_a_latency_given_later_dates_the_objects_and_old_versions_stay(radar):
    result = ingest([radar], cube="c")
    assert result.retrospective_only == 3 and "--latency" in result.notes[0]
    assert ingest([radar], cube="c", latency=FIVE).retrospective_only == 0
    assert len(open_snapshot(result.cube, minute(99)).objects()) == 3
    assert open_snapshot(result.cube, minute(99), version=1).objects() == []
    assert [item.basis for item in open_truth(result.cube, version=1).objects()] == ["unknown"] * 3


def _without_units(path):
    data = radar_dataset(RAIN)
    del data.rain.attrs["units"]
    data.to_netcdf(path)


def _cut_netcdf(path):
    radar_dataset(np.ones((3, 40, 40))).to_netcdf(path, format="NETCDF3_CLASSIC")
    path.write_bytes(path.read_bytes()[:-8])


BAD_FILES = {
    "GRIB message 1 at byte 0 is truncated": lambda path: path.write_bytes(mrms_message(RAIN[0])[:-9]),
    "compressed data is truncated": lambda path: path.write_bytes(gzip.compress(mrms_message(RAIN[0]))[:-20]),
    "the file is empty": lambda path: path.touch(),
    "'rain': it has no units": _without_units,
    "'rain': it has no time": lambda path: radar_dataset(RAIN).isel(time=0, drop=True).to_netcdf(path),
    "netCDF file is truncated": _cut_netcdf,
    "'rain': the data is damaged": lambda path: (
        radar_dataset(RAIN).assign_coords(lat=list("abc")).to_netcdf(path)
    ),
    "none of the formats": lambda path: path.write_bytes(bytes(range(256))),
    "already has other values": lambda path: write_radar(path, RAIN + 1),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_one_bad_file_stores_nothing(wrb, radar, tmp_path, store_folder, cause):
    BAD_FILES[cause](bad := tmp_path / "z-bad")
    with pytest.raises(Refusal, match=f"z-bad: .*{cause}"):
        wrb("ingest", radar, bad, "--cube", "c", "--latency", "5min")
    assert not EventCube.objects.exists() and not StoredObject.objects.exists()
    assert not list(store_folder.iterdir())


def test_a_box_outside_the_grid_stores_nothing(wrb, radar, store_folder):
    with pytest.raises(Refusal, match=r"radar.nc: .*box 0 40 5 45 is outside.*-98.00 35.80 -97.70 36.00"):
        wrb("ingest", radar, "--cube", "c", "--bbox", 0, 40, 5, 45)
    assert not EventCube.objects.exists() and not list(store_folder.iterdir())


def test_memory_does_not_grow_with_the_frames(tmp_path):
    def peak(count):
        path = write_radar(tmp_path / f"{count}.nc", np.random.default_rng(count).random((count, 400, 400)))
        tracemalloc.start()
        ingest([path], cube=str(count))
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    peak(1)  # Imports.
    assert peak(20) < peak(4) + 3 * 400 * 400 * 4


def test_tables_are_cut_into_hours(radar, monkeypatch):
    times = pd.to_datetime(["2020-05-01 11:53", "2020-05-01 11:55", "2020-05-01 12:53"])
    rows = pd.DataFrame({"station": list("ABA"), "valid_time": times, "value": [1.0, 2, 3]})
    rows = rows.assign(variable="air_temperature", units="degC")
    reading = TableReading(rows, Provenance(card=SourceCard(name="gauges", kind="station")))
    monkeypatch.setattr("benchmark.evidence.batch.read", lambda *_: [reading])
    cube = ingest([radar], cube="c", latency=FIVE).cube
    assert ingest([radar], cube="c", latency=FIVE).skipped == 2
    snapshot = open_snapshot(cube, minute(0))
    assert [snapshot.table(item)["value"].tolist() for item in snapshot.objects()] == [[1, 2]]
    assert list(audits.objects_match_checksums()) == []


def test_the_database_refuses_to_change_an_object(radar):
    ingest([radar], cube="c", latency=FIVE)
    with pytest.raises(IntegrityError, match="immutable"), transaction.atomic():
        StoredObject.objects.update(available_time=minute(-60))
    EventCube.objects.all().delete()
    with pytest.raises(IntegrityError, match="immutable"), transaction.atomic():
        StoredObject.objects.all().delete()


def test_the_audit_finds_each_kind_of_damage(radar, store_folder):
    def faults():
        return [fault for check in audits.CHECKS for fault in check()]

    ingest([radar], cube="c")
    blob = store_folder / store.path_of("blobs", store.put_blob(b"forecast"))
    assert faults() == []
    first, second, third = sorted(store_folder.glob("v1/grids/*/*/c/0/0"))
    first.write_bytes(second.read_bytes())
    third.unlink()
    blob.write_bytes(b"another")
    next(store_folder.glob("v1/originals/*/*")).unlink()
    found = faults()
    assert [sum(word in fault for fault in found) for word in ("not match", "cannot be read")] == [2, 1]
    assert len(found) == 4
