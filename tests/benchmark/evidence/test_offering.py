from django.urls import reverse

from agentrun.runs.models import Run
from benchmark.evidence.models import EventCube, Sighting
from benchmark.evidence.offering import offer_cubes
from benchmark.evidence.services import record_sighting, record_truth_seen
from benchmark.partners.models import Access, PartnerGroup


def make_cubes(count, prefix="storm", **fields):
    return EventCube.objects.bulk_create(EventCube(name=f"{prefix}-{n:03}", **fields) for n in range(count))


def test_a_large_group_hides_no_older_cube(db):
    make_cubes(2)
    make_cubes(450, "event", group="many", simulated=True)
    offer = offer_cubes(EventCube.objects.all(), by_group=True)
    assert [label for _, label in offer.choices] == ["many (simulated)", "storm-000", "storm-001"]
    assert not offer.partial


def test_a_cube_past_the_newest_hundred_is_found_and_accepted(client_as):
    oldest, admin = make_cubes(101)[0], client_as("admin")
    for route in ("viewer:new-run", "analyst:home", "leaderboard:partners"):
        assert "storm-000" not in (page := admin.get(reverse(route)).text) and "The newest 100" in page
        assert "storm-000" in admin.get(reverse(route), {"q": "M-000"}).text
    run = {"agent": "fixed-sop", "budget": "low", "mode": "oracle", "seed": 0}
    admin.post(reverse("viewer:new-run"), {**run, "cubes": "absent"})
    admin.post(reverse("viewer:new-run"), {**run, "cubes": "storm-000"})
    assert Run.objects.get().jobs.get().arguments["selection"]["cubes"] == ["storm-000"]
    admin.post(reverse("leaderboard:partners"), {"name": "Lab", "members": admin.user.pk, "cubes": oldest.pk})
    page = admin.get(reverse("leaderboard:partner", args=[PartnerGroup.objects.get().pk])).text
    assert f'value="{oldest.pk}" selected' in page


def test_truth_is_noted_for_many_cubes_at_once(make_user):
    user, (glimpsed, partners, _, unseen) = make_user("researcher"), make_cubes(4)
    record_sighting(user, glimpsed, glimpsed.created_at)
    PartnerGroup.objects.create(name="Lab").cubes.add(partners)
    record_truth_seen(user, EventCube.objects.exclude(pk=unseen.pk))
    assert list(Sighting.objects.values_list("up_to", flat=True)) == [None] * 3
    assert Access.objects.get().cube == partners
