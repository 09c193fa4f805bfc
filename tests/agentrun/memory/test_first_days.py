from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from agentrun.memory import reliability
from agentrun.memory.policy import MemoryPolicy
from agentrun.memory.rehearsal import ListShelf
from agentrun.memory.tallies import Lesson, Tally
from tests.support.biased_station import DAY, TRUTH, blend_items, replies

START = datetime(2020, 1, 1, tzinfo=UTC)
POLICY, OF_FORMAT_2 = MemoryPolicy(), MemoryPolicy.model_validate({"format": 2})


def taught(errors, policy=POLICY, versions="", pooled=False):
    """Each day's errors are those of one station, or a pair for two."""
    shelf = ListShelf()
    shelf.pooled = pooled
    for n, error in enumerate(errors):
        time, error = START + timedelta(days=n), np.atleast_1d(error).astype(float)
        stations = tuple("ab"[: len(error)])
        lesson = Lesson(time, time, versions[n : n + 1], stations, 10 + error, np.full(len(error), 10.0))
        reliability.learn(shelf, lesson, policy)
    return shelf


@pytest.mark.parametrize("pooled", [False, True])
def test_a_false_first_day_is_taken_out_before_any_read_and_hides_no_later_one(pooled):
    errors = [2, 4, -9, 3, 2, 4]
    # The median is 2.5 and the median departure 1, so the limit is 5 x 1.48 and only -9 lies beyond it.
    sound = [(0.95**5, 2), (0.95**4, 4), (0.95**2, 3), (0.95, 2), (1, 4)]
    days = sum(weight for weight, _ in sound)
    figures = taught(errors, pooled=pooled).head.tally.figures()
    assert figures["days"] == pytest.approx(days, abs=1e-3) and days < POLICY.days_before_use
    assert figures["bias"] == pytest.approx(sum(weight * error for weight, error in sound) / days, abs=1e-3)
    # One day later it can be read, with a spread near 0.8. Left in, the false day makes that over 4.
    later = [*errors, 3, -9]
    assert taught(later, pooled=pooled).doubts() == [-1]
    assert taught(later, OF_FORMAT_2, pooled=pooled).doubts() == []


def test_a_large_true_bias_and_a_sound_station_are_kept():
    tally = taught([(15, 1), (16, 2), (14, 40), (15, 1), (16, 2), (14, 1)]).head.tally
    whole = (1 - 0.95**6) / 0.05
    assert tally.at("ab")[0] == pytest.approx([whole, whole - 0.95**3], abs=1e-4)


def test_the_first_days_of_a_new_version_are_reviewed_too():
    shelf = taught([0] * 10 + [30, 1, 1, 1, 1, 1], versions="a" * 10 + "b" * 6)
    error = shelf.head.tally.sums[1] - shelf.head.tally.sums[2]
    assert error == pytest.approx([(1 - 0.95**5) / 0.05], abs=1e-3) and not shelf.head.unchecked


def test_a_bought_record_of_a_few_days_starts_no_lineage():
    for days, starts in ((3, False), (8, True)):
        shelf = ListShelf()
        reliability.seed(shelf, Tally(("a",), np.full((6, 1), days)), "", START, START, POLICY)
        assert bool(shelf.head) == starts


def test_a_run_reads_nothing_of_an_early_false_report(run_on):
    run = run_on(TRUTH + 12 * np.isin(DAY, [1, 10]))
    assert [n for n, item in enumerate(blend_items(run)) if item.state == "quarantined"] == [10]
    read = np.array([one["moments"] for answers in replies(run) for one in answers[0]["items"]])[..., 0]
    assert len(read) == 8 and (read[:, 1] - read[:, 2]) / read[:, 0] == pytest.approx(3, abs=0.1)
