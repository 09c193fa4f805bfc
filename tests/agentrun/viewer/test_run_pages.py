import pytest
from django.urls import reverse

from agentrun.runs.models import Run
from benchmark.evidence.models import Sighting
from tests.support.radar_files import ingest_storm

FORM = {
    "agent": "persistence",
    "cubes": ["storm"],
    "tracks": ["T1"],
    "budget": "low",
    "mode": "oracle",
    "seed": 0,
}


def test_a_researcher_starts_and_follows_a_run_that_colleagues_can_read(wrb, tmp_path, client_as, run_jobs):
    ingest_storm(wrb, tmp_path)
    owner, colleague = client_as("researcher"), client_as("researcher")
    page = owner.post(reverse("viewer:new-run"), {**FORM, "limit": 2}, follow=True)
    assert "No worker is running" in page.text
    run = Run.objects.get()
    run_jobs()
    assert colleague.post(reverse("viewer:cancel", args=[run.pk])).status_code == 403
    assert owner.get(reverse("viewer:progress", args=[run.pk]))["HX-Refresh"] == "true"
    assert "Forecast beside truth" in colleague.get(reverse("viewer:run", args=[run.pk])).text
    result = run.results.first()
    assert "Hash chain intact" in colleague.get(reverse("viewer:episode", args=[result.episode_id])).text
    assert Sighting.objects.get(user=colleague.user).up_to is None
    assert colleague.get(reverse("viewer:truth", args=[result.pk, 0]))["Content-Type"] == "image/png"
    assert colleague.get(reverse("viewer:forecast", args=[result.pk, 99])).status_code == 404


@pytest.mark.parametrize(("role", "status"), [("researcher", 404), ("forecaster", 403), ("admin", 200)])
def test_a_run_on_the_test_split_is_the_admins_alone(wrb, tmp_path, client_as, role, status):
    ingest_storm(wrb, tmp_path, split="test")
    wrb("run", "--agent", "persistence", "--cube", "storm", "--track", "T1", "--limit", "1")
    result, client = Run.objects.get().results.get(), client_as(role)
    for name, *args in [("run", result.run_id), ("episode", result.episode_id), ("truth", result.pk, 0)]:
        assert client.get(reverse(f"viewer:{name}", args=args)).status_code == status
    client.post(reverse("viewer:new-run"), FORM)
    assert Run.objects.count() == (2 if role == "admin" else 1)
