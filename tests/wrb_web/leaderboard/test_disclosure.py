"""Takes an offering through every state, and in each looks everywhere for what should not be known yet."""

import io
import json
import re
import zipfile
from copy import deepcopy
from itertools import product

import pytest
from django.core.cache import cache
from django.db import transaction
from django.test import Client

from agentrun.runs.models import Result, Run, StoredEpisode
from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import EventCube
from benchmark.ranking.bundle import seal_of
from benchmark.tasks.building import Selection, build_task_set
from tests.support.radar_files import ingest_storm
from tests.support.teams import SYSTEM, Team
from tests.wrb_web.site.test_routes import routes
from wrb_web.formatting import number
from wrb_web.jobs.models import Job
from wrb_web.leaderboard import bundles
from wrb_web.leaderboard.models import Offering, System, Version

CUBE, FAULT = "zanzibar", "wrong-unit"


class World:
    """One hidden cube on offer with a secret fault, its admin, two teams and a stranger."""

    def __init__(self, client_as):
        self.admin, self.visitors = client_as("admin"), {"stranger": Client()}
        self.visitors |= {name: client_as("researcher", username=name) for name in ("team", "rival")}
        self.team, self.rival = (Team(self.visitors[name].user) for name in ("team", "rival"))
        self.task_set = build_task_set(Selection(cubes=[CUBE], tracks=["T1"], limit=2))

    def offer(self, name="Core", **more):
        form = {"name": name, "task_set": self.task_set.pk, "budget": "standard", "mode": "oracle"}
        return self.admin.post("/manage/offerings/", {**form, "fault": FAULT, **more})

    def change(self, how, name="Core"):
        self.admin.post(f"/manage/offerings/{Offering.objects.get(name=name).pk}/", {how: ""})

    def submit(self, team, system, offering="Core", **declared):
        made = team.api.post("/api/systems/", {"name": system, **SYSTEM, **declared}).json()["id"]
        team.api.post(f"/api/systems/{made}/seal/")
        return team.api.post("/api/submissions/", {"system": made, "offering": offering}).json()["run"]

    def addresses(self):
        """Every route, with every real id that fits each of its parts."""
        ids = {
            "run_id": Run,
            "episode_id": StoredEpisode,
            "result_id": Result,
            "cube_id": EventCube,
            "job_id": Job,
            "system_id": System,
            "offering_id": Offering,
        }
        values = {name: list(model.objects.values_list("pk", flat=True)) for name, model in ids.items()}
        values |= {"other_id": values["run_id"] + values["episode_id"][:1], "board": [1, 2], "row": [1, 2]}
        values |= {"name": ["v1"], "event": [0], "index": [0]}
        for route, _ in routes():
            parts = re.findall(r"<(?:(\w+):)?(\w+)>", route)
            choices = (
                values.get(name) or [self.task_set.pk if kind == "uuid" else 1] for kind, name in parts
            )
            for chosen in product(*choices):
                yield "/" + re.sub(r"<[^>]+>", "{}", route).format(*chosen)
        yield from (
            "/runs/?q=o",
            "/cubes/?q=z",
            "/runs/new/?q=z",
            "/analyst/?q=z",
            "/leaderboard/v1/?partner",
        )

    def all_shown_to(self, who):
        """By address, the text of each reply, with the files of a bundle unpacked."""
        client, shown = self.visitors[who], {}
        cookies = client.cookies
        for address in self.addresses():
            for method in ("get", "post"):
                client.cookies = deepcopy(cookies)  # Some routes sign the visitor out.
                with transaction.atomic():
                    shown[f"{method} {address}"] = text_of(getattr(client, method)(address))
                    transaction.set_rollback(True)
        client.cookies = cookies
        guess = client.post("/api/runs/", {"agent": "x", "cubes": ["guess"]}, "application/json")
        cache.clear()  # Of the rate limits.
        return shown | {"post a wrong cube": guess.text}

    def secrets(self, run):
        """Each kind of secret, as a pattern of the ways in which pages and JSON would write it."""
        figures = [x for pair in Result.objects.filter(run=run).values_list("utility", "floor") for x in pair]
        tracks = (Run.objects.filter(pk=run).values_list("headline", flat=True).first() or {}).get(
            "scores", {}
        )
        return {
            "cube": CUBE,
            # As a setting of a run or a board. The form for a new run lists every fault that there is.
            "fault": rf'{FAULT} at |"fault": ?"{FAULT}|[>,] ?{FAULT}</(?!option)',
            "task figures": spellings(figures, None),
            "scores": spellings(tracks.values(), 3),
        }

    def found(self, run, who):
        secrets, found = self.secrets(run), {}
        for address, text in self.all_shown_to(who).items():
            for kind, pattern in secrets.items():
                if pattern and re.search(pattern, text):
                    found.setdefault(kind, address)
        return found


def spellings(values, decimals):
    assert all(len(repr(value)) > 9 for value in values), "a round figure could turn up by chance"
    return "|".join(
        f"{re.escape(repr(value)[:9])}|[> ]{re.escape(number(value, decimals))} ?<" for value in values
    )


def text_of(response):
    body = b"".join(response.streaming_content) if response.streaming else response.content
    if body.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            body = b"".join(map(archive.read, archive.namelist()))
    return body.decode(errors="replace")


@pytest.fixture
def world(wrb, tmp_path, client_as):
    ingest_storm(wrb, tmp_path, name=CUBE, split="test")
    return World(client_as)


def test_in_no_state_does_anybody_learn_what_they_should_not_yet_know(world, wrb, run_jobs, tmp_path):
    def known_are(state, run, team=(), others=()):
        """Exactly these: that the permitted ones are found shows that the search can find them."""
        for who in world.visitors:
            found = world.found(run, who)
            assert set(found) == set(team if who == "team" else others), (state, who, found)

    world.offer()
    known_are("offered", None)
    run = world.submit(world.team, "ours")
    left_undone = world.submit(world.rival, "theirs", memory="autonomous")
    world.team.answer_next(run)
    known_are("being played", run)
    while world.team.answer_next(run):
        pass
    known_are("finished", run)

    world.change("close")
    baseline = wrb("run", "--agent", "always-abstain", "--cube", CUBE, "--track", "T1", "--limit", 2)["run"]
    with pytest.raises(Refusal, match="whose scores are not released"):
        wrb("leaderboard", "publish", "v1", "--run", run, baseline)
    refused = world.admin.post("/versions/new/", {"name": "v1", "runs": [run], "publish": ""})
    assert "cannot be published" in refused.text and not Version.objects.exists()
    assert [one["run"] for one in wrb("leaderboard", "publish", "v1", "--preview")["runs"]] == [baseline]
    known_are("closed", run)

    world.change("release")
    run_jobs()
    assert Run.objects.get(pk=left_undone).state == "finished"
    known_are("scores released", run, team=["scores"])

    wrb("leaderboard", "publish", "v1", "--public", "--run", run, baseline)
    known_are("published", run, team=["scores", "fault"], others=["scores", "fault"])
    wrb("leaderboard", "export", "v1", sealed := tmp_path / "sealed")
    written = "".join(path.read_text() for path in sealed.glob("*.*"))
    assert not re.search(world.secrets(run)["task figures"], written)

    world.admin.post("/versions/v1/release/", {"labels": ""})
    everything = ["scores", "fault", "task figures"]
    known_are("answers released", run, team=everything, others=everything)


def test_a_closed_offering_cannot_be_played_and_release_times_out_the_rest(world, run_jobs):
    world.offer()
    run = world.submit(world.team, "ours")
    world.team.answer_next(run)
    episode = world.team.api.post(f"/api/runs/{run}/next/").json()["episode"]
    page = world.admin.get("/manage/offerings/")
    assert [(one.system.owner.username, one.closed) for one in page.context["submissions"]] == [("team", 1)]
    world.change("close")
    assert "Core is closed" in world.team.call(episode, "abstain")["detail"]
    world.change("open")
    assert "sources" in world.team.call(episode, "list_sources")
    world.change("release")
    for address, body in (
        (f"runs/{run}/next", {}),
        (f"episodes/{episode}/calls", {"tool": "abstain"}),
        (f"episodes/{episode}/crash", {"reason": "x"}),
    ):
        assert "Core is closed" in world.team.api.post(f"/api/{address}/", body).text
    run_jobs()
    assert sorted(Result.objects.values_list("outcome", flat=True)) == ["answered", "timed_out"]
    assert world.team.api.post(f"/api/runs/{run}/next/").json()["state"] == "finished"


def test_answers_wait_for_every_offering_of_their_weather_and_later_passes_are_unranked(world, wrb):
    world.offer()
    wrb("run", "--agent", "persistence", "--cube", CUBE, "--track", "T1", "--limit", 1)
    wrb("leaderboard", "publish", "v1")
    assert "would give away tasks of Core" in world.admin.post("/versions/v1/release/", {"labels": ""}).text
    world.change("release")
    assert world.admin.post("/versions/v1/release/", {"labels": ""}).status_code == 302
    assert "has released answers of this set" in world.offer("Again").text
    world.offer("Again", practice="on")
    assert "already public" in Run.objects.get(pk=world.submit(world.team, "late", "Again")).unranked


def test_an_open_set_is_offered_only_for_practice_and_its_page_shows_the_score(wrb, tmp_path, client_as):
    ingest_storm(wrb, tmp_path, name=CUBE)
    world = World(client_as)
    assert "This set is open" in world.offer().text and not Offering.objects.exists()
    world.offer(practice="on")
    run = world.submit(world.team, "ours")
    while world.team.answer_next(run):
        pass
    page = world.visitors["team"].get("/systems/").text
    assert "After release" not in page and re.search(world.secrets(run)["scores"], page)


def test_a_withheld_bundle_checks_its_costs_and_its_seals_confirm_no_guess(world, wrb, tmp_path):
    wrb("run", "--agent", "persistence", "--cube", CUBE, "--track", "T1", "--limit", 1)
    wrb("leaderboard", "publish", "v1")
    wrb("leaderboard", "export", "v1", sealed := tmp_path / "sealed")
    assert bundles.check(sealed) | {"sha256": ""} == {
        "name": "v1",
        "sha256": "",
        "items": 1,
        "withheld": 1,
        "faults": [],
    }
    item, result = json.loads((sealed / "items.jsonl").read_text()), Result.objects.get()
    assert not re.search(spellings([result.floor], None), Version.objects.get().text)  # The mean of one task.
    guess = {**item, "utility": result.utility, "floor": result.floor, "oracle": result.oracle, "weight": 1.0}
    del guess["withheld"]
    assert seal_of(guess) != item["seal"]

    world.admin.post("/versions/v1/release/", {"labels": ""})
    wrb("leaderboard", "export", "v1", opened := tmp_path / "opened")
    assert bundles.check(opened)["faults"] == []
    assert (
        seal_of({**guess, "salt": json.loads((opened / "items.jsonl").read_text())["salt"]}) == item["seal"]
    )
    item["costs"]["cost"] += 1
    (sealed / "items.jsonl").write_text(json.dumps(item) + "\n")
    assert "costs.cost is stated as" in "\n".join(bundles.check(sealed)["faults"])


def test_sealing_and_submitting_ask_first(world, live_server, page, sign_in):
    world.offer()
    world.team.api.post("/api/systems/", {"name": "ours", **SYSTEM})
    sign_in(page, world.team.user)
    page.goto(f"{live_server}/systems/")
    for button, done in (
        ("Seal for good", System.objects.exclude(sealed_at=None)),
        ("Submit to Core", Run.objects),
    ):
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_role("button", name=button).click()
        assert not done.exists()
        page.once("dialog", lambda dialog: dialog.accept())
        with page.expect_navigation():
            page.get_by_role("button", name=button).click()
        assert done.exists()
