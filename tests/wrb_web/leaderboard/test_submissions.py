import json

import pytest
from django.db import IntegrityError, transaction

from benchmark.evidence.models import Source
from benchmark.tasks.models import Family, ProtocolVersion, TaskSet
from tests.support.radar_files import ingest_storm
from tests.support.teams import SYSTEM, Team
from wrb_web.leaderboard.models import Offering, System


@pytest.fixture
def admin(client_as):
    return client_as("admin")


@pytest.fixture
def offering(wrb, tmp_path, admin, run_jobs):
    ingest_storm(wrb, tmp_path)
    admin.post("/manage/splits/", {"cube": "storm", "split": "test"})
    admin.post(
        "/manage/",
        {"cubes": "storm", "tracks": ["T1"], "split": "test", "sample": "all", "mode": "oracle", "limit": 2},
    )
    run_jobs()
    admin.post(
        "/manage/offerings/",
        {
            "name": "Core",
            "task_set": TaskSet.objects.get(hidden=True).pk,
            "budget": "standard",
            "mode": "oracle",
        },
    )
    return Offering.objects.get()


def test_a_sealed_system_runs_under_quota_and_learns_only_aggregates_after_release(
    offering, admin, make_user, wrb
):
    team = Team(make_user("researcher", username="team"))
    system = team.api.post("/api/systems/", {"name": "ours", **SYSTEM}).json()["id"]
    assert (
        "seal ours first" in team.api.post("/api/submissions/", {"system": system, "offering": "Core"}).text
    )
    team.api.post(f"/api/systems/{system}/seal/")
    with pytest.raises(IntegrityError, match="immutable"), transaction.atomic():
        System.objects.update(model_snapshot="newer")
    run, again = (
        team.api.post("/api/submissions/", {"system": system, "offering": "Core"}).json()["run"] for _ in "12"
    )
    assert run == again
    while team.answer_next(run):
        pass
    assert (found := team.api.get(f"/api/runs/{run}/").json())["state"] == "finished" and found[
        "summary"
    ] is None
    assert team.api.get("/api/submissions/").json()[0]["aggregates"] is None

    second = team.api.post("/api/submissions/", {"system": team.sealed("second"), "offering": "Core"}).json()[
        "run"
    ]
    while team.answer_next(second):
        pass
    admin.post("/manage/offerings/", {"user": team.user.pk, "submissions": 2})
    assert (
        "quota"
        in team.api.post("/api/submissions/", {"system": team.sealed("third"), "offering": "Core"}).text
    )

    admin.post(f"/manage/offerings/{offering.pk}/", {"release": ""})
    assert team.api.get("/api/submissions/").json()[0]["aggregates"]["scores"]["T1"] > 0
    assert team.api.get("/api/offerings/").json()["offerings"] == []
    rows = wrb("leaderboard", "publish", "v1")["boards"][0]["rows"]
    assert [(row["entry"], bool(row["unranked"])) for row in rows] == [
        ("ours by team", False),
        ("second by team (unranked)", True),
    ]


def test_a_change_of_the_protocol_makes_a_new_version_and_a_bad_one_is_explained(offering, admin):
    document = json.loads(ProtocolVersion.objects.get().document)
    assert (
        "family_days"
        in admin.post("/manage/protocols/", {"document": json.dumps({"family_days": 0}), "note": "x"}).text
    )
    admin.post(
        "/manage/protocols/", {"document": json.dumps({**document, "family_days": 3}), "note": "Shorter."}
    )
    assert [version.rules.family_days for version in ProtocolVersion.objects.all()] == [3, 7]
    assert offering.task_set.protocol_id == 1


def test_what_tasks_rest_on_can_no_longer_be_changed(offering, admin):
    assert "already has tasks" in admin.post("/manage/splits/", {"cube": "storm", "split": "dev"}).text
    assert Family.objects.get().split == "test"
    assert "<td>storm</td><td>test</td>" in admin.get("/manage/splits/").text
    source = Source.objects.get()
    admin.post(f"/manage/sources/{source.cube_id}/{source.pk}/", {"licence": "CC0", "price": 0})
    source.refresh_from_db()
    assert (source.card["licence"], source.card["price"]) == ("CC0", None)
    for tab in ("", "splits/", "protocols/", "sources/", "offerings/", "partners/", "frontier/"):
        assert admin.get(f"/manage/{tab}").status_code == 200
