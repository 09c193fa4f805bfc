import pytest
from django.urls import reverse

from benchmark.evidence.models import EventCube
from wrb_web.accounts.models import Role
from wrb_web.jobs.models import Job

FORM = {
    **{"name": "storm", "start": "2021-05-01T12:00", "end": "2021-05-01T12:10", "sources": ["mrms"]},
    **{"west": -99, "south": 35, "east": -97, "north": 37},
}


def test_a_box_is_drawn_and_fetched(live_server, page, sign_in, make_user, run_jobs, frames, tmp_path):
    page.goto(live_server.url)
    sign_in(page, make_user(Role.ADMIN))
    page.goto(live_server.url + reverse("evidence:cubes"))
    page.get_by_role("link", name="New cube").click()
    area = page.locator("#box-map").bounding_box()
    for (longitude, latitude), press in (((-95, 33), page.mouse.down), ((-101, 38), page.mouse.up)):
        x, y = (longitude + 126) / 60, (50 - latitude) / 26.5
        page.mouse.move(area["x"] + x * area["width"], area["y"] + y * area["height"])
        press()
    edges = [float(page.input_value(f"#id_{edge}")) for edge in ("west", "south", "east", "north")]
    assert edges == pytest.approx([-101, 33, -95, 38], abs=0.11)
    page.fill("#id_west", "-104")
    assert page.locator("#box-map rect").get_attribute("x") == "-104"
    for name in ("name", "start", "end"):
        page.fill(f"#id_{name}", FORM[name])
    page.get_by_role("button", name="Show the size").click()
    page.get_by_text("This downloads about 8 files and 32 MB.").wait_for()
    assert not Job.objects.exists()
    page.screenshot(path=tmp_path / "form.png", full_page=True)
    page.get_by_role("button", name="Fetch").click()
    page.wait_for_selector("progress")
    run_jobs()
    page.get_by_text("nothing between 2021-05-01T12:04:00Z").wait_for()
    page.screenshot(path=tmp_path / "done.png", full_page=True)
    assert page.get_by_role("link", name="Open the cube").is_visible()
    assert EventCube.objects.get(name="storm").contents.count() == 5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"east": -100}, "is not west, south"),
        ({"end": "2021-04-01T00:00"}, "before it starts"),
        ({"name": "old"}, "taken"),
    ],
)
def test_a_wrong_form_starts_nothing(client_as, change, message):
    EventCube.objects.create(name="old")
    response = client_as(Role.RESEARCHER).post(reverse("archives:new"), FORM | change)
    assert message in response.text and not Job.objects.exists()


def test_who_may_fetch_follow_and_export(client_as):
    assert client_as(Role.FORECASTER).post(reverse("archives:new"), FORM).status_code == 403
    owner, other = client_as(Role.RESEARCHER), client_as(Role.RESEARCHER)
    url = owner.post(reverse("archives:new"), FORM).url
    assert (owner.get(url).status_code, other.get(url).status_code) == (200, 404)
    cubes = [EventCube.objects.create(name=str(hidden), restricted=hidden) for hidden in (False, True)]
    assert [other.get(reverse("archives:manifest", args=[cube.pk])).status_code for cube in cubes] == [
        200,
        404,
    ]
