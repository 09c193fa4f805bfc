import numpy as np
import pytest

from benchmark.contracts.errors import Refusal
from benchmark.evidence.ingestion import ingest
from benchmark.evidence.services import find_cubes
from benchmark.truth import open_truth
from tests.support.radar import write_radar


def checksums(name):
    return [[item.sha256 for item in open_truth(cube).objects()] for cube in find_cubes([name])]


def test_events_are_seeded_labelled_and_kept_apart(wrb, tmp_path):
    wrb("simulate", "--cube", "a", "--events", 2, "--seed", 1)
    wrb("simulate", "--cube", "b", "--events", 1, "--seed", 1)
    wrb("simulate", "--cube", "c", "--events", 1, "--seed", 2)
    first, second = checksums("a")
    assert checksums("b") == [first] and second != first and checksums("c") != [first]
    cubes = find_cubes(["a"])
    assert all(cube.simulated for cube in cubes) and cubes[0].family != cubes[1].family

    truth = open_truth(cubes[0])
    items = truth.objects()
    assert (items[-1].valid_time - items[0].valid_time).total_seconds() >= 3 * 3600
    rain = [np.ravel(truth.grid(item)) for item in items]
    assert max(map(np.max, rain)) > 16
    assert np.corrcoef(rain[10], rain[11])[0, 1] > np.corrcoef(rain[10], rain[22])[0, 1] + 0.2

    with pytest.raises(Refusal, match="another seed"):
        wrb("simulate", "--cube", "a", "--events", 1, "--seed", 2)
    with pytest.raises(Refusal, match="never share a cube"):
        ingest([write_radar(tmp_path / "real.nc", np.ones((1, 2, 2)))], cube="a-001")
