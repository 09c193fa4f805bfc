from datetime import timedelta

import numpy as np
import pytest
from django.urls import reverse

from benchmark.evidence.ingestion import ingest
from benchmark.evidence.models import EventCube, Sighting
from tests.support.radar import minute, write_radar

AT = "?at=2020-05-01T12:15Z"
RETROSPECT = "?view=retrospective"


@pytest.fixture
def cube(db, tmp_path):
    path = write_radar(tmp_path / "radar.nc", np.arange(12).reshape(3, 2, 2))
    return ingest([path], cube="squall", latency=timedelta(minutes=5)).cube


def url(name, cube, query=AT):
    return reverse(f"evidence:{name}", args=[cube.pk]) + query


def frames(client, cube, query=AT):
    return [f["url"] for f in client.get(url("scene", cube, query)).json()["scene"]["layers"][0]["frames"]]


def listed(client, **query):
    return [cube.name for cube, _ in client.get(reverse("evidence:cubes"), query).context["rows"]]


def test_the_list_searches_filters_and_pages(client_as, cube):
    EventCube.objects.bulk_create(EventCube(name=f"toy-{n:02d}", simulated=True) for n in range(30))
    client = client_as("researcher")
    for query in ({"q": "SQUA radar"}, {"data": "real"}, {"kind": "radar"}, {"basis": "rule"}):
        assert listed(client, **query) == ["squall"]
    assert listed(client, basis="assumed") == []
    assert listed(client, data="simulated", page=2) == [f"toy-{n}" for n in range(25, 30)]
    assert client.get(reverse("evidence:cubes"), {"q": "toy-01"}).text.count("badge simulated") == 1


def test_frames_are_cached_privately_and_sightings_only_move_forward(client_as, cube):
    admin, client = client_as("admin"), client_as("researcher")
    response = client.get(frames(admin, cube)[-1])
    assert response["Content-Type"] == "image/png" and "private, max-age" in response["Cache-Control"]
    sighting = Sighting.objects.filter(user=client.user)
    client.get(url("browse", cube, "?at=2020-05-01T12:05Z"))
    assert sighting.get().up_to == minute(15)
    assert "Retrospective view." in client.get(url("browse", cube, RETROSPECT)).text
    client.get(url("browse", cube))
    assert sighting.get().up_to is None


def test_a_forecaster_is_warned_before_seeing_anything(client_as, cube):
    frame, client = frames(client_as("admin"), cube)[0], client_as("forecaster")
    assert "Browse it anyway" in client.get(url("browse", cube)).text
    assert [client.get(address).status_code for address in (frame, url("scene", cube), url("tab", cube))] == [
        403
    ] * 3
    assert not client.user.sightings.exists()
    client.post(url("browse", cube, ""), follow=True)
    assert client.user.sightings.get().up_to == minute(5)


def test_restricted_cubes_are_for_admins(client_as, cube):
    EventCube.objects.update(restricted=True)
    admin, client = client_as("admin"), client_as("researcher")
    for address in (url("browse", cube), url("scene", cube), url("tab", cube), frames(admin, cube)[0]):
        assert (admin.get(address).status_code, client.get(address).status_code) == (200, 404)
    assert (listed(admin), listed(client)) == (["squall"], [])


def test_a_restricted_period_is_for_admins(client_as, cube):
    EventCube.objects.update(restricted_from=minute(25))
    admin, client = client_as("admin"), client_as("researcher")
    assert client.get(url("browse", cube, "")).url.endswith("12:15:00Z")
    assert len(frames(client, cube)) == 2
    for query in ("?at=2020-05-01T12:25Z", RETROSPECT):
        for address in (
            url("browse", cube, query),
            url("scene", cube, query),
            url("tab", cube, query),
            frames(admin, cube, query)[-1],
        ):
            assert client.get(address).status_code == 403


def test_others_and_bad_times_are_turned_away(client, client_as, cube):
    assert client.get(url("scene", cube)).status_code == 302
    assert client_as("analyst").get(url("scene", cube)).status_code == 403
    response = client_as("researcher").get(url("browse", cube, "?at=noon"))
    assert response.status_code == 400 and "is not a time" in response.text


def test_the_period_filter_tells_nothing_of_a_held_back_period(client_as, cube):
    admin, client = client_as("admin"), client_as("researcher")
    assert listed(client, **{"from": "2020-05-01", "to": "2020-05-01"}) == ["squall"]
    assert listed(client, **{"from": "2020-05-02"}) == listed(client, to="2020-04-30") == []
    assert client.get(reverse("evidence:cubes"), {"to": "May"}).status_code == 400
    EventCube.objects.update(restricted_from=minute(0))
    assert (listed(admin, to="2020-05-01"), listed(client, to="2020-05-01")) == (["squall"], [])


def test_only_admins_can_tell_which_cubes_have_storm_reports(client_as, cube):
    cube.sources.create(name="spotters", card={"name": "spotters", "kind": "report"})
    admin, client = client_as("admin"), client_as("researcher")
    for query in ({"kind": "report"}, {"q": "spotters"}):
        assert (listed(admin, **query), listed(client, **query)) == (["squall"], [])
    assert "spotters" not in client.get(reverse("evidence:cubes")).text


def test_a_cube_of_station_tables_has_a_map_and_a_meteogram(client_as, db, tmp_path):
    path = tmp_path / "observations.csv"
    path.write_text(
        "station,latitude,longitude,valid_time,window_hours,variable,value,units\n"
        "<A>,52.5,11.5,2020-05-01T11:00Z,0,air_temperature,3.4,degC\n"
        "<A>,52.5,11.5,2020-05-01T12:00Z,0,air_temperature,5.6,degC\n"
        "<A>,52.5,11.5,2020-05-01T13:00Z,0,air_temperature,9.9,degC\n"
    )
    cube, client = ingest([path], cube="table", latency=timedelta()).cube, client_as("researcher")
    plots = [client.get(address).json()["marks"] for address in frames(client, cube)]
    assert [(mark["labels"], mark["at"]) for [mark] in plots] == [({"nw": t}, [300, 300]) for t in "36"]
    page = client.get(url("tab", cube)).text.replace("\\u00b0", "°")
    assert "5.6 °C at 2020-05-01 12:00 UTC" in page and "9.9 °C" not in page and "<A>" not in page
    for wrong in (
        "marks=stations&source=stations&back=9&on=box:1,2,3,4",
        "marks=warnings&on=box:1",
        "frame=a",
    ):
        assert client.get(url("frame", cube, f"{AT}&{wrong}")).status_code == 404
