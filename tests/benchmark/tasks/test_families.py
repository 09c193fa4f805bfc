from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from django.db import IntegrityError, transaction

from benchmark.contracts.protocol import Protocol
from benchmark.evidence.models import EventCube
from benchmark.tasks.families import Families, event_family
from benchmark.tasks.models import Family, ProtocolVersion
from benchmark.tasks.protocols import add_protocol, current_protocol

pytestmark = pytest.mark.django_db


def day(number):
    return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=number)


def test_a_stream_is_cut_into_weeks_whose_splits_follow_in_order_with_a_gap():
    cube = EventCube.objects.create(name="stream", family="stream")
    families = Families(cube, [day(0), day(69)], Protocol())
    assert [block.split for block in families.blocks] == ["train"] * 6 + ["dev"] * 2 + ["test"] * 2
    assert [families.at(day(n))[1] for n in (38, 39, 41, 42, 69)] == [
        "train",
        "buffer",
        "buffer",
        "dev",
        "test",
    ]
    cube.refresh_from_db()
    assert cube.restricted_from == day(56)
    longer = Families(cube, [day(-3), day(80)], Protocol())
    assert [block.split for block in longer.blocks] == ["train"] * 7 + ["dev"] * 2 + ["test"] * 4


def test_events_are_split_about_60_20_20_and_test_cubes_become_the_admins():
    cubes = [EventCube.objects.create(name=f"e{n}", family=f"e{n}") for n in range(300)]
    counts = Counter(event_family(cube, Protocol()).split for cube in cubes)
    assert [counts[split] for split in ("train", "dev", "test")] == pytest.approx([180, 60, 60], abs=22)
    assert EventCube.objects.filter(restricted=True).count() == counts["test"]


def test_splits_and_protocols_cannot_change():
    Family.objects.create(name="storm", split="test")
    first = current_protocol()
    assert add_protocol(Protocol(), "No change.") == first
    assert add_protocol(Protocol(family_days=5), "Shorter blocks.").number == 2
    for change in (
        lambda: Family.objects.update(split="dev"),
        lambda: ProtocolVersion.objects.update(note=""),
    ):
        with pytest.raises(IntegrityError, match="immutable"), transaction.atomic():
            change()
