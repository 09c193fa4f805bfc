import gzip

import numpy as np
import pytest

from benchmark.contracts.errors import Refusal
from benchmark.evidence.ingestion import ingest
from benchmark.evidence.models import EventCube
from benchmark.evidence.simulation import _placed
from benchmark.readers.formats.bundle import write_bundle
from benchmark.readers.registry import read
from benchmark.simulator import texts
from benchmark.simulator.plans import plan_event
from benchmark.simulator.weather import Weather
from benchmark.tasks.models import Family, StoredTask
from benchmark.truth import open_truth
from tests.support.radar import write_radar
from tests.support.simulated import cube_of


def contents(truth):
    return [(o.identity, o.available_time, o.sha256) for o in truth.objects() if o.variable != "facilities"]


def test_an_event_is_seeded_labelled_and_can_be_run(wrb, tmp_path):
    assert wrb("simulate", "--cube", "a", "--events", 1, "--seed", 1)["cubes"] == ["a-001"]
    wrb("simulate", "--cube", "a", "--seed", 1)
    cube = EventCube.objects.get()
    assert cube.simulated and cube.version == 1 and Family.objects.get().name == cube.family
    assert contents(open_truth(cube)) == contents(cube_of(plan_event(1, 1)).truth())

    run = wrb("run", "--agent", "fixed-sop", "--cube", "a", "--track", "T1", "T2", "--limit", 4)
    assert (run["episodes"], run["failed"], set(run["tracks"])) == (4, 0, {"T1", "T2"})
    for document in StoredTask.objects.values_list("document", flat=True):
        assert not any(secret in document for secret in (cube.name, cube.family, '"split"', '"tags"'))

    with pytest.raises(Refusal, match="another seed"):
        wrb("simulate", "--cube", "a", "--events", 1, "--seed", 2)
    with pytest.raises(Refusal, match="other data"):
        wrb("simulate", "--cube", "a", "--stream-days", 1, "--seed", 1)
    with pytest.raises(Refusal, match="never share a cube"):
        ingest([write_radar(tmp_path / "real.nc", np.ones((1, 2, 2)))], cube="a-001")


def test_a_stream_is_one_continuous_cube_cut_into_blocks(wrb):
    wrb("simulate", "--cube", "s", "--stream-days", 2)
    cube = EventCube.objects.get()
    assert cube.continuous and Family.objects.get().stream == cube.family
    assert len(open_truth(cube).objects_of("radar", "precipitation_rate")) == 2 * 22
    with pytest.raises(Refusal, match="from 1 to"):
        wrb("simulate", "--cube", "t", "--stream-days", 0)


def test_an_event_gives_way_to_other_weather_in_its_place(db):
    plan = plan_event(1, 1)
    stem, slot = _placed(plan)[1].split("/", 1)
    EventCube.objects.create(name="other", family=f"{stem[:-4]}beef/{slot}")
    moved, family = _placed(plan)
    assert moved.time(0).year == plan.time(0).year + 1
    EventCube.objects.create(name="own", family=family)
    assert _placed(plan) == (moved, family)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:-4], "truncated or damaged"),
        (lambda data: data[:-40], "longer than the file"),
        (lambda data: data.replace(b"BUNDLE 1", b"BUNDLE 2"), "only version 1"),
    ],
)
def test_a_damaged_bundle_is_refused(tmp_path, damage, cause):
    written = texts.procedure(Weather(plan_event(1, 1)))
    write_bundle(path := tmp_path / "a.wrb.gz", [written])
    assert list(read(path)) == [written]
    path.write_bytes(damage(gzip.decompress(path.read_bytes())))
    with pytest.raises(Refusal, match=cause):
        list(read(path))
