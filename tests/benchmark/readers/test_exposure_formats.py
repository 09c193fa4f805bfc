import json

import pytest

from benchmark.contracts.errors import Refusal
from benchmark.evidence.services import find_cubes, open_snapshot
from benchmark.readers.exposure.facilities import aggregate_facilities
from benchmark.readers.inspection import inspect_file
from benchmark.readers.options import parse_time
from benchmark.readers.reading import Box, ReadOptions
from benchmark.readers.registry import read

HOSPITALS = """NAME,TYPE,STATUS,BEDS,TRAUMA,COUNTYFIPS,LATITUDE,LONGITUDE
Alpha,GENERAL,OPEN,100,,48113,32.81,-96.84
Beta,GENERAL,OPEN,-999,,NOT AVAILABLE,32.75,-96.80
Gamma,GENERAL,CLOSED,50,,48113,32.70,-96.70
"""


def properties(path, **options):
    return [feature["properties"] for feature in next(read(path, ReadOptions(**options))).payload["features"]]


def river(path, name, longitude=-90):
    geometry = {"type": "LineString", "coordinates": [[longitude, 30], [-91, 31]]}
    features = [{"type": "Feature", "properties": {"NAME": name}, "geometry": geometry}]
    path.write_text(json.dumps({"type": "FeatureCollection", "name": "rivers", "features": features}))
    return path


def visible(at):
    snapshot = open_snapshot(find_cubes(["c"])[0], parse_time(at))
    return [(o.basis, snapshot.document(o)["features"][0]["properties"]["name"]) for o in snapshot.objects()]


def test_facilities_are_read_only_in_aggregate(tmp_path):
    (file := tmp_path / "h.csv").write_text(HOSPITALS)
    features = next(read(file)).payload["features"]
    assert [feature["properties"] for feature in features] == [
        {
            "type": "hospital",
            "county": "48113",
            "count": 2,
            "capacity": 100,
            "capacity_unknown": 1,
            "closed": 1,
        }
    ]
    assert "-96.84" not in json.dumps(features)
    assert aggregate_facilities(features) == features


@pytest.mark.parametrize("options", [["--assumed"], ["--assumed", "--latency", "0min"]])
def test_an_assumed_layer_is_visible_throughout(wrb, tmp_path, options):
    file = river(tmp_path / "a.json", "Old")
    assert wrb("ingest", file, "--cube", "c")["retrospective_only"] == 1
    assert visible("2030-01-01") == []
    assert wrb("ingest", file, "--cube", "c", *options)["retrospective_only"] == 0
    assert visible("1950-01-01") == [("assumed", "Old")]


def test_a_new_version_replaces_the_old_from_its_release(wrb, tmp_path):
    wrb("ingest", river(tmp_path / "a.json", "Old"), "--cube", "c", "--assumed")
    newer = river(tmp_path / "b.json", "New")
    with pytest.raises(Refusal, match="--layer-version"):
        wrb("ingest", newer, "--cube", "c", "--assumed")
    wrb("ingest", newer, "--cube", "c", "--layer-version", 2, "--released", "2020-01-01")
    assert (visible("2019-12-31"), visible("2020-01-01")) == ([("assumed", "Old")], [("recorded", "New")])


def test_projected_coordinates_are_refused(tmp_path):
    with pytest.raises(Refusal, match=r"feature 1: .*reproject"):
        inspect_file(river(tmp_path / "a.json", "Far", 500000))


def test_real_layers(real_data):
    folder = real_data / "exposure"
    people = {about["id"]: about["population"] for about in properties(folder / "co-est2019-alldata.csv")}
    assert (len(people), sum(people.values()), people["48113"]) == (3142, 328239523, 2635516)
    inside = properties(folder / "co-est2019-alldata.csv", bbox=Box(-96.85, 32.7, -96.75, 32.8))
    assert [(about["name"], about["state"]) for about in inside] == [("Dallas County", "TX")]
    hospitals = properties(folder / "Hospitals.csv")
    assert [sum(about[key] for about in hospitals) for key in ("count", "closed")] == [7331 - 132, 132]
    counts = {e["variable"]: e["count"] for file in folder.glob("*.json") for e in inspect_file(file)}
    assert counts == {"counties": 3231, "states": 56, "nation": 1, "rivers": 462, "places": 1249}
