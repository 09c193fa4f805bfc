import json

import numpy as np
import pytest

from benchmark.archives.manifest import differences, read_manifest
from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import EventCube
from tests.support.radar import mrms_message, radar_dataset, write_radar

pytestmark = pytest.mark.django_db
RAIN = np.arange(36).reshape(3, 3, 4)
FETCH = ("--start", "2021-05-01T12:00Z", "--end", "2021-05-01T12:10Z", "--bbox", -98, 35.9, -97.9, 36)


@pytest.fixture
def manifest(wrb, tmp_path):
    """Of three ingests, the last of which dates the first one's objects."""
    radar = write_radar(tmp_path / "radar.nc", RAIN)
    radar_dataset(RAIN + 1).to_zarr(tmp_path / "more.zarr", consolidated=False)
    wrb("ingest", radar, "--cube", "c")
    wrb("ingest", tmp_path / "more.zarr", "--cube", "c", "--source", "other", "--latency", "1h", "--assumed")
    wrb("ingest", radar, "--cube", "c", "--latency", "5min")
    wrb("manifest", "export", tmp_path / "m.json", "--cube", "c", "--originals", tmp_path / "files")
    return tmp_path / "m.json"


def test_another_installation_rebuilds_from_renamed_files(manifest, tmp_path, installation):
    for path in list((tmp_path / "files").rglob("radar.nc")):
        path.rename(path.with_name("renamed"))
    result = installation.wrb("manifest", "rebuild", str(manifest), "--from", str(tmp_path / "files"))
    assert (result["same"], result["objects"]) == (True, 6)


def test_a_changed_file_is_named_and_nothing_is_kept(wrb, manifest, tmp_path):
    for path in (tmp_path / "files").rglob("radar.nc"):
        write_radar(path, RAIN + 2)
    with pytest.raises(Refusal, match=r"missing or changed.*radar\.nc"):
        wrb("manifest", "rebuild", manifest, "--from", tmp_path / "files", "--cube", "copy")
    assert EventCube.objects.count() == 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"latency_seconds": 300.0', '"latency_seconds": 60', "not the manifest's, and was not kept: radar"),
        ('"name": "radar.nc"', '"name": "../radar.nc"', r"steps\.0\.files\.0\.name"),
        ('"wrb_manifest": 1', '"wrb_manifest": 2', "version 1"),
    ],
)
def test_an_edited_manifest_is_refused(wrb, manifest, tmp_path, old, new, cause):
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(Refusal, match=cause):
        wrb("manifest", "rebuild", manifest, "--from", tmp_path / "files", "--cube", "copy")
    assert EventCube.objects.count() == 1


def test_a_check_names_what_differs(wrb, manifest, tmp_path):
    assert wrb("manifest", "check", manifest)["same"]
    (tmp_path / "extra").write_bytes(mrms_message([[1, 2], [3, 4]]))
    wrb("ingest", tmp_path / "extra", "--cube", "c")
    found = differences(read_manifest(manifest), EventCube.objects.get())
    assert found == ["mrms precipitation_rate at 2020-05-01 12:00:00 UTC is not in the manifest"]


def test_a_rebuild_from_the_archive_keeps_the_first_upload_times(wrb, archive, frames, tmp_path):
    wrb("fetch", "mrms", *FETCH, "--cube", "c")
    wrb("manifest", "export", path := tmp_path / "m.json", "--cube", "c")
    assert {item["basis"] for item in json.loads(path.read_text())["objects"]} == {"recorded"}
    archive.uploaded = dict.fromkeys(archive.uploaded, "2026-01-01T00:00:00")
    assert wrb("manifest", "rebuild", path, "--cube", "copy")["same"]
    del archive.files[frames[0]]
    with pytest.raises(Refusal, match=r"1 original files are missing.*120000"):
        wrb("manifest", "rebuild", path, "--cube", "third")


def test_members_told_by_their_folders_survive_a_flat_copy(wrb, real_data, tmp_path):
    case = real_data / "ensemble/wrf_stage4_2009123112"
    wrb("ingest", *sorted(case.glob("arw-fer*")), "--cube", "c", "--latency", "5h")
    wrb("manifest", "export", tmp_path / "m.json", "--cube", "c")
    (flat := tmp_path / "flat").mkdir()
    for number, path in enumerate(case.glob("*/*")):
        (flat / str(number)).symlink_to(path)
    assert wrb("manifest", "rebuild", tmp_path / "m.json", "--from", flat, "--cube", "copy")["same"]
