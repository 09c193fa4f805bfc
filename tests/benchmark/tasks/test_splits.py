import numpy as np
import pytest

from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import Protocol
from benchmark.evidence.models import EventCube
from benchmark.tasks import audits
from benchmark.tasks.building import Selection, build_task_set
from benchmark.tasks.choosing import HoldOut, admits, challenge_weight
from benchmark.tasks.families import event_family
from benchmark.tasks.models import Family, TaskSet
from tests.support.radar import write_radar


@pytest.fixture
def radar(wrb, tmp_path):
    """Ingests an hour of even rain."""

    def ingest(name, *options, rate=2, day=0, west=-98.0):
        minutes = day * 1440 + 10 * np.arange(7)
        rates = np.broadcast_to(np.reshape(rate, (-1, 1, 1)), (7, 12, 12))
        path = write_radar(tmp_path / f"{name}-{day}.nc", rates, minutes, west=west)
        wrb("ingest", path, "--cube", name, "--latency", "5min", *options)
        return EventCube.objects.get(name=name)

    return ingest


def faults():
    return [fault for check in audits.CHECKS for fault in check()]


def chosen(*cubes, **options):
    task_set = build_task_set(Selection(cubes=cubes, tracks=["T1"], **options))
    return task_set, sorted({task.cube.name for task in task_set.tasks.all()})


def test_a_cube_has_its_split_from_its_ingest_and_overlapping_cubes_share_a_family(radar):
    cubes = [radar(f"e{day}", day=day) for day in range(10)]
    hidden = set(Family.objects.filter(split="test").values_list("name", flat=True))
    assert (
        Family.objects.count() == 10 and hidden == {cube.name for cube in cubes if cube.restricted} != set()
    )
    first = min(hidden)
    beside, far = radar("beside", day=int(first[1]), west=-97.5), radar("far", day=int(first[1]), west=-90.0)
    assert (beside.family, beside.restricted, far.family) == (first, True, "far")
    assert faults() == []


def test_a_cube_that_grows_into_a_stream_is_cut_afresh_until_it_has_tasks(radar):
    radar("long")
    radar("long", day=34)
    cube = radar("long", day=69)
    splits = list(Family.objects.order_by("starts_at").values_list("split", flat=True))
    assert splits == ["train"] * 6 + ["dev"] * 2 + ["test"] * 2 and not cube.restricted
    assert radar("storm", day=69, rate=3).restricted_from == cube.restricted_from is not None
    chosen("long")
    assert radar("long", day=139).restricted_from == cube.restricted_from
    assert faults() == []


def test_the_audit_finds_each_leak(radar, wrb):
    for name, split in (("a", "train"), ("b", "test")):
        event_family(radar(name, "--family", f"storm-{name}"), Protocol(), split)
    assert "a (train) and b (test) hold the same weather" in faults()[0]
    assert len(faults()) == 1
    chosen("b")
    EventCube.objects.update(restricted=False)
    TaskSet.objects.update(hidden=False)
    assert ["b is open to everybody" in faults()[1], "is not hidden" in faults()[2]] == [True, True]
    EventCube.objects.filter(name="b").update(family="storm-a")
    assert "b has left the family storm-b" in faults()[0]


def test_challenge_weights_undo_the_enrichment():
    cases = [["severe"]] * 200 + [["null"]] * 800 + [["ordinary"]] * 9000
    weights = np.array([challenge_weight(tags, number) or 0 for number, tags in enumerate(cases)])
    assert weights[:200].sum() / weights.sum() == pytest.approx(0.02, rel=0.1)
    assert 200 / np.count_nonzero(weights) > 0.1


def test_a_task_set_records_how_it_was_chosen(radar, wrb):
    for day, rate in enumerate([60, 0, [0, 0, 0, 60, 60, 60, 60], *[[20, 20, 20, 0, 0, 0, 0]] * 4]):
        radar(f"c{day}", "--continuous", "--group", "all", rate=rate, day=day)
    visible, names = chosen("c0", "c1", "c2", sample="challenge-visible")
    assert (visible.sample, names, visible.weights) == ("challenge-visible", ["c0"], {})
    severe, names = chosen("c0", "c1", "c2", tags=["severe"])
    assert (severe.sample, names) == ("diagnostic", ["c0", "c2"])
    assert chosen("c0", sample="deployment")[0] not in (visible, chosen("c0")[0])
    assert wrb("splits", "--cube", "all")["counts"]["tag"] == {"severe": 2, "ordinary": 1, "null": 4}

    run = wrb("run", "--agent", "persistence", "--cube", "all", "--track", "T1", "--sample", "challenge")
    task_set = TaskSet.objects.get(pk=run["task_set"]["id"])
    assert run["task_set"]["sample"] == "challenge"
    weight_of = {"c0": 1, "c2": 1, "c1": 8}
    results = task_set.runs.get().results.filter(contract="point-rain")
    weights = [weight_of.get(result.task.cube.name, 2) for result in results]
    assert 2 in weights
    expected = np.average([result.utility for result in results], weights=weights)
    assert run["tracks"]["T1"]["contracts"]["point-rain"]["utility"] == pytest.approx(expected)

    radar("picked", rate=60, day=30)
    assert chosen("picked", sample="challenge")[0].sample == "diagnostic"
    with pytest.raises(Refusal, match="picked is not continuous"):
        chosen("picked", sample="deployment")
    with pytest.raises(Refusal, match="chooses by outcome"):
        chosen("c0", sample="challenge", tags=["severe"])


def test_what_is_held_out_is_in_the_test_split_alone(radar):
    for day, (rate, split) in enumerate([(60, "train"), (0, "train"), (60, "test"), (0, "test")]):
        event_family(radar(f"{split}-{rate}", "--group", "all", rate=rate, day=day), Protocol(), split)
    assert chosen("all", hold_out=["regime=convective"])[1] == ["test-60", "train-0"]
    assert chosen("all", hold_out=["region=south"])[1] == ["test-0", "test-60"]
    task_set, _ = chosen("all", hold_out=["composition=point-rain"])
    assert all((task.split == "test") == (task.contract == "point-rain") for task in task_set.tasks.all())


def test_a_combination_is_held_out_only_as_a_whole():
    both = [HoldOut.parse("fault=delay+clutter")]
    assert admits(both, "train", {"fault": ["delay"]}) and not admits(both, "test", {"fault": ["delay"]})
    assert not admits(both, "dev", {"fault": ["clutter", "gap", "delay"]})
    for text, cause in (
        ("season=winter", "AXIS=VALUE"),
        ("regime=", "AXIS=VALUE"),
        ("regime=fog", "none of"),
    ):
        with pytest.raises(Refusal, match=cause):
            HoldOut.parse(text)
