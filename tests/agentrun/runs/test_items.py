from importlib import import_module

import pytest
from django.db import connection

from agentrun.runs.items import scored_items
from agentrun.runs.models import BELOW_FLOOR, Result, Run
from agentrun.runs.services import RunSettings, create_run
from benchmark.evidence.simulation import simulate


@pytest.fixture
def play(wrb):
    simulate("one", events=1, seed=1)
    return lambda *options: Run.objects.get(pk=wrb("run", "--cube", "one", *options)["run"])


def test_items_are_read_whole_and_the_filter_agrees_with_them(play):
    silent = play("--agent", "always-abstain", "--track", "T0", "T2", "T4", "--limit", 6)
    # Abstaining earns the floor, which on T0 and T4 is no answer at all.
    wrong = {item.task for item in scored_items([silent]) if item.below_floor}
    listed = silent.results.filter(BELOW_FLOOR)
    assert {(str(r.task_id), r.track in ("T0", "T4")) for r in listed} == {(task, True) for task in wrong}
    assert {result.track for result in listed} == {"T0", "T4"}

    chain = play("--agent", "fixed-sop", "--mode", "chain", "--fault", "wrong-unit", "--limit", 1)
    items, episode = list(scored_items([chain])), chain.episodes.get()
    assert [item.task for item in items] == [str(task) for task in episode.task_ids]
    assert sum(item.credits for item in items) == pytest.approx(episode.cost)
    assert {(item.fault, item.family) for item in items} == {("wrong-unit", episode.family.name)}
    assert [item.metrics for item in items] == [
        r.metrics for r in Result.objects.filter(run=chain).order_by("position")
    ]


FLAGS = {"frontier": True, "practice": True, "spoiled": True, "experiment": "an id", "unranked": "An oracle"}
RELEASED_DETAILS = {**FLAGS, "expert": "live", "model_class": "open", "system": {"model_snapshot": "m"}}


def test_flags_among_the_details_become_fields(db, make_user):
    owner = make_user("researcher")
    stored, plain = (
        Run.objects.create(owner=owner, details=d) for d in (RELEASED_DETAILS, {"model_class": "fixed"})
    )
    with connection.cursor() as cursor:
        cursor.execute(import_module("agentrun.runs.migrations.0006_flags_as_fields")._TO_FIELDS)
    made = create_run(owner, RunSettings(agent="a"), None, details=RELEASED_DETAILS)
    fields = {
        **FLAGS,
        "live_expert": True,
        "open_model": True,
        "details": {"system": {"model_snapshot": "m"}},
    }
    assert list(Run.objects.filter(pk__in=[stored.pk, made.pk]).values(*fields)) == [fields, fields]
    assert not any(Run.objects.values(*fields).get(pk=plain.pk).values())
