"""Change or delete all that arrived after the decision time, and the browser receives the same bytes."""

import itertools
import re
import tempfile
from datetime import timedelta
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmark.contracts import snapshot
from benchmark.contracts.base import iso
from benchmark.contracts.objects import TABLE_COLUMNS
from benchmark.displays import fields, tabs
from benchmark.displays.viewing import Retrospect, Viewing, address_of
from benchmark.evidence import services, urls
from benchmark.evidence.ingestion import ingest
from benchmark.evidence.models import EventCube
from benchmark.truth import open_truth
from tests.support.radar import minute, write_radar
from tests.support.simulated import simulated_event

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
    answers += [client.get(reverse("evidence:tab", args=[cube.pk]), {**query, "tab": n}) for n in tabs.TABS]
    layers = (scene.json()["scene"] or {"layers": []})["layers"]
    listed = [dict(parse_qsl(urlsplit(f["url"]).query)) for layer in layers for f in layer["frames"]]
    for address, extra in itertools.product(listed, ({}, {"window": "1,1,3,4,1"}, {"values": "0,0"})):
        answers.append(client.get(frame, address | extra))
        assert answers[-1].status_code == 200
    answers += [client.get(frame, {**query, "frame": probe, "on": probe}) for probe in probes]
    return comparable(answers, cube)


def comparable(answers, cube):
    random_ids = re.compile(rb'%s|(?<=")[A-Za-z0-9]{64}(?=")' % str(cube.pk).encode())
    return [
        (a.status_code, a["Content-Type"], a.get("Cache-Control"), random_ids.sub(b"", a.content))
        for a in answers
    ]


def ungated(viewing):
    return Viewing(Retrospect(viewing.snapshot._cube.truth()))


def is_blind(client, latency, at, future, seed):
    original = build(latency, at, "original", seed)
    probes = [address_of(item) for item in open_truth(original).objects()]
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
    values = fields.frame_values
    monkeypatch.setattr(fields, "frame_values", lambda viewing, query: values(ungated(viewing), query))
    assert not is_blind(client_as("researcher"), 5, 24, "deleted", 0)


def every_source(at, future):
    """A simulated cube with hourly soundings added. What arrives after `at` is kept, deleted or changed."""
    cube = simulated_event()
    items = [item for line in cube.timelines.values() for item in line.items]
    scans = cube.truth().objects(variable="reflectivity")
    about = {"source": "balloon", "kind": "table", "variable": "sounding"}
    items += [scan.model_copy(update=about) for scan in scans[::6]]
    cards = {**cube.cards, "balloon": cube.cards["stations"].model_copy(update={"kind": "sounding"})}
    levels = {
        "pressure_hpa": [900, 500],
        "dew_point_temperature": 0,
        "wind_speed": 9,
        "wind_from_direction": 90,
    }

    def load(item):
        if item.source == "balloon":
            return pd.DataFrame({**dict.fromkeys(TABLE_COLUMNS, item.valid_time.hour), **levels})
        payload = cube.loader(item)
        if future != "changed" or item.available_time <= at:
            return payload
        if item.kind == "text":
            return {**payload, "text": "Other words", "segments": []}
        return (
            payload + 3 if item.kind == "grid" else payload.assign(value=payload["value"] + 3, latitude=40.0)
        )

    return snapshot.Cube([o for o in items if future != "deleted" or o.available_time <= at], cards, load)


def every_answer(client, monkeypatch, at, future):
    cube, _ = EventCube.objects.get_or_create(name="all", family="all")
    held = every_source(at, future)
    monkeypatch.setattr(services, "load_cube", lambda *_: held)
    routes = set()

    def get(route, **query):
        routes.add(route)
        return client.get(reverse(f"evidence:{route}", args=[cube.pk]), {"at": iso(at), **query})

    choices = ("", "runs:ensemble 24 h rain", "members:ensemble 24 h rain")
    scenes = [get("scene", compare=choice) for choice in choices]
    newest = {
        layer["frames"][-1]["url"] for s in scenes for layer in s.json()["scene"]["layers"] if layer["frames"]
    }
    answers = [
        *scenes,
        get("browse"),
        *map(client.get, sorted(newest)),
        *(get("tab", tab=n) for n in tabs.TABS),
    ]
    assert {answer.status_code for answer in answers} == {200}
    for items in Viewing(Retrospect(simulated_event().truth())).series("grid").values():
        answers.append(get("frame", frame=address_of(items[-1]), on=address_of(items[0])))
    answers.append(
        get("tab", tab="text", text=address_of(simulated_event().truth().objects(variable="warning")[-1]))
    )
    # A new route that reads a cube must be added here.
    assert routes == {
        route.name for route in urls.urlpatterns if route.callback.__module__.endswith("browser")
    } - {"plot"}
    return comparable(answers, cube)


def storm_time(minutes):
    return simulated_event().truth().objects(variable="reflectivity")[0].available_time + timedelta(
        minutes=minutes
    )


@settings(max_examples=2, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(minutes=st.integers(60, 200))
def test_the_future_changes_no_display_of_any_source(client_as, monkeypatch, minutes):
    client, at = client_as("researcher"), storm_time(minutes)
    original = every_answer(client, monkeypatch, at, "original")
    for future in ("deleted", "changed"):
        assert every_answer(client, monkeypatch, at, future) == original


def test_it_fails_when_only_a_tab_bypasses_the_gate(client_as, monkeypatch):
    monkeypatch.setitem(
        tabs.TABS, "text", ("Text", lambda viewing, query: tabs.texts(ungated(viewing), query))
    )
    client, at = client_as("researcher"), storm_time(60)
    assert every_answer(client, monkeypatch, at, "original") != every_answer(
        client, monkeypatch, at, "changed"
    )
