"""No read depends on truth that had not arrived, however the curators are timed."""

import multiprocessing
import time
from contextlib import contextmanager

import numpy as np
from django.db import connection
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from agentrun.agents import registry
from agentrun.agents.scripted import fixed_sop
from agentrun.memory import curator, tasks
from tests.support.biased_station import DAY, DAYS, TRUTH, replies


def reads_everything(episode):
    time.sleep(0.02)  # Now the workers get there first, and now the read does.
    episode.call("read_memory", limit=50)
    episode.call("recall_sources")
    fixed_sop(episode)


@contextmanager
def curators(count):
    """Processes that run the beat's task without pause. Yields how many episodes they have learned from."""
    fork = multiprocessing.get_context("fork")
    stop, learned = fork.Event(), fork.Value("i", 0)

    def work():
        note = curator._note

        def counted(*arguments):
            note(*arguments)
            with learned.get_lock():
                learned.value += 1

        curator._note = counted
        while not stop.wait(0.05):
            tasks.curate_memories()

    connection.close()
    workers = [fork.Process(target=work) for _ in range(count)]
    for worker in workers:
        worker.start()
    try:
        yield learned
    finally:
        stop.set()
        for worker in workers:
            worker.join()
    assert [worker.exitcode for worker in workers] == [0] * count


def days_of(values):
    return st.lists(values, min_size=DAYS, max_size=DAYS).map(np.array)


def test_no_read_depends_on_truth_that_had_not_arrived(run_on, transactional_db, monkeypatch):
    monkeypatch.setitem(registry._built_in(), "reader", registry.simple("reader", reads_everything))

    @settings(
        max_examples=2,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(
        last=st.integers(8, DAYS - 4),
        late=days_of(st.integers(1, 60)),
        later=days_of(st.integers(0, 30)),
        change=days_of(st.sampled_from([0.5, -1.5, 20.0])),
    )
    def check(last, late, later, change):
        """Every report that comes after episode `last` changes and is delayed, and an earlier one is then revised."""
        decided, revised = 24 * last - 17, last - 4
        late[revised] = 30
        future = 24 * DAY + late > decided
        alone = replies(run_on(agent="reader", late_hours=late))
        with curators(3) as learned:
            changed = run_on(
                TRUTH + change * future,
                agent="reader",
                late_hours=late + later * future,
                revised={revised: (TRUTH[revised] + 2, decided + 1 - 24 * revised)},
            )
        assert learned.value > 0
        assert replies(changed)[: last + 1] == alone[: last + 1]
        assert alone[last][0]["items"] and replies(changed)[last + 1 :] != alone[last + 1 :]

    check()
