"""Change or delete all that arrived after the decision time, and the browser receives the same bytes."""

import itertools
import re
import tempfile
from datetime import timedelta
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from django.urls import reverse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmark.contracts import snapshot
from benchmark.contracts.base import iso
from benchmark.evidence import browsing
from benchmark.evidence.ingestion import ingest
from benchmark.evidence.models import EventCube
from benchmark.truth import open_truth
from tests.support.radar import minute, write_radar

MINUTES = range(0, 50, 10)
FUTURES = ("deleted", "changed", "moved", "new source", "undated")


def build(latency, at, future, seed):
    """The cube "case", with a past that the seed fixes and the future named."""
    EventCube.objects.all().delete()
    past = [m for m in MINUTES if m + latency <= at]
    later = [m for m in range(0, 90, 10) if m not in past and m + latency > at]
    rain = np.random.default_rng(seed).gamma(1, 8, (9, 4, 5))
    with tempfile.TemporaryDirectory() as folder:

        def add(values, minutes, west=-98.0, **options):
            path = write_radar(Path(folder, "radar.nc"), values[: len(minutes)], minutes, west=west)
            return ingest([path], cube="case", **{"latency": timedelta(minutes=latency), **options}).cube

        cube = add(rain, past) if past else EventCube.objects.create(name="case", family="case")
        if future != "deleted":
            options = {
                "moved": {"west": -90.0},
                "new source": {"source": "another", "assumed": True},
                "undated": {"source": "late", "latency": None},
            }
            add(rain * (1 if future == "original" else 9), later, **options.get(future, {}))
    return cube


def received(client, cube, at, probes):
    """Every answer for this time, with the ids that are random by design taken out."""
    query = {"at": iso(minute(at))}
    frame = reverse("evidence:frame", args=[cube.pk])
    scene = client.get(reverse("evidence:scene", args=[cube.pk]), query)
    answers = [scene, client.get(reverse("evidence:browse", args=[cube.pk]), query)]
    answers.append(client.get(reverse("evidence:plot")))
    layers = (scene.json()["scene"] or {"layers": []})["layers"]
    listed = [dict(parse_qsl(urlsplit(f["url"]).query)) for layer in layers for f in layer["frames"]]
    for address, extra in itertools.product(listed, ({}, {"window": "1,1,3,4,1"}, {"values": "0,0"})):
        answers.append(client.get(frame, address | extra))
        assert answers[-1].status_code == 200
    answers += [client.get(frame, {**query, "frame": probe, "on": probe}) for probe in probes]
    random_ids = re.compile(rb'%s|(?<=")[A-Za-z0-9]{64}(?=")' % str(cube.pk).encode())
    return [
        (a.status_code, a["Content-Type"], a["Cache-Control"], random_ids.sub(b"", a.content))
        for a in answers
    ]


def is_blind(client, latency, at, future, seed):
    original = build(latency, at, "original", seed)
    probes = [browsing.address_of(item) for item in open_truth(original).objects()]
    before = received(client, original, at, probes)
    return before == received(client, build(latency, at, future, seed), at, probes)


@pytest.mark.parametrize("future", FUTURES)
@settings(max_examples=2, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(latency=st.integers(0, 15), at=st.integers(10, 45), seed=st.integers(0, 99))
def test_the_future_changes_nothing(client_as, future, latency, at, seed):
    assert is_blind(client_as("researcher"), latency, at, future, seed)


def test_an_empty_past_tells_nothing_of_what_is_to_come(client_as):
    assert is_blind(client_as("researcher"), 5, 4, "deleted", 0)


def test_it_fails_when_the_gate_opens_a_minute_early(client_as, monkeypatch):
    client = client_as("researcher")
    assert is_blind(client, 5, 24, "changed", 0)
    arrived = snapshot._Timeline.arrived
    monkeypatch.setattr(
        snapshot._Timeline, "arrived", lambda line, at: arrived(line, at + timedelta(minutes=1))
    )
    assert not is_blind(client, 5, 24, "changed", 0)


def test_it_fails_when_only_the_frames_bypass_the_gate(client_as, monkeypatch):
    values = browsing.frame_values
    monkeypatch.setattr(browsing, "frame_values", lambda gate, *names: values(gate._cube.truth(), *names))
    assert not is_blind(client_as("researcher"), 5, 24, "deleted", 0)
