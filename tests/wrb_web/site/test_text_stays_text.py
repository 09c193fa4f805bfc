"""Puts markup into all that people and agents can write, and reads every page that shows it."""

from django.apps import apps
from django.db import connection, models
from django.db.models import F, Value
from django.db.models.functions import Concat

from agentrun.analyst import services as analyst
from agentrun.analyst.models import DataSet
from agentrun.runs import demo as runs_demo
from agentrun.runs.models import Run
from agentrun.runs.services import RunSettings
from benchmark.tasks.building import Selection, build_task_set
from tests.support.crawl import crawl
from tests.support.teams import Team
from wrb_web.jobs.models import Job
from wrb_web.site.seeding import seed_demo

MARKUP = "\"'><x-planted>"
WRITTEN = {"name", "title", "agent", "note", "notes", "reason", "description", "question", "text", "error"}
WRITTEN |= {"username", "first_name", "pseudonym", "institution", "erratum", "condition", "model", "message"}
LOOKED_UP_BY_NAME = {"EventCube", "Family", "Version", "RubricVersion", "LedgerEntry", "Label"}


def plant_in_columns():
    planted = 0
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE; SET LOCAL session_replication_role = replica")
    for model in apps.get_models():
        if model.__module__.startswith("django.") or model.__name__ in LOOKED_UP_BY_NAME:
            continue
        for field in model._meta.fields:
            if field.name in WRITTEN and isinstance(field, models.CharField | models.TextField):
                marked = Concat(F(field.name), Value(MARKUP), output_field=models.TextField())
                planted += bool(not field.choices and model._base_manager.update(**{field.name: marked}))
    return planted


def play_an_agent_that_writes_markup(user):
    team, tasks = Team(user), build_task_set(Selection(cubes=["demo"], tracks=["T1"], limit=1))
    run = team.api.post("/api/runs/", {"agent": "mine", "task_set": tasks.pk}).json()["id"]
    episode = team.api.post(f"/api/runs/{run}/next/").json()["episode"]
    radar = team.call(episode, "fetch", source="radar", variable="precipitation_rate")["artifact"]
    for tool, arguments in {
        "note_belief": {"text": MARKUP, "details": {MARKUP: MARKUP, "controller": 1, "health": {MARKUP: {}}}},
        "note_deviation": {"workflow": MARKUP, "step": MARKUP, "reason": MARKUP, "evidence": [radar]},
        "abstain": {"reason": MARKUP},
    }.items():
        assert "detail" not in team.call(episode, tool, **arguments)
        team.call(episode, MARKUP, **{MARKUP: MARKUP})
    return f"/runs/episodes/{episode}/"


def test_markup_is_shown_and_never_obeyed(client_as, run_jobs, monkeypatch):
    client = client_as("admin")
    monkeypatch.setattr(runs_demo, "RUNS", [(RunSettings(agent="fixed-sop", mode="chain"), 2)])
    monkeypatch.setattr(runs_demo, "SUITE_EVENTS", 1)
    monkeypatch.setattr(runs_demo, "SUITE_AGENTS", ["fixed-sop"])
    seed_demo(client.user, lambda words: None)
    Job.objects.filter(kind__in=["training.demo", "desk.demo"]).delete()
    episode = play_an_agent_that_writes_markup(client.user)
    run_jobs()
    conversation = analyst.start(client.user, data_set=DataSet.objects.get())
    analyst.ask(conversation, f"What is the trend in tmax at Northfield {MARKUP}?")
    analyst.ask(conversation, "What is the trend in tmax at Northfield?")
    report = analyst.make_report(conversation, every_days=0)
    assert plant_in_columns() >= 8
    Run.objects.update(error=MARKUP)

    def get(address):
        response = client.get(address, follow=True)
        assert response.status_code < 500, address
        shown = response.status_code == 200 and response["Content-Type"].startswith(
            ("text/html", "image/svg")
        )
        return b"".join(response).decode() if shown else None

    starts = ["/", episode, f"/analyst/reports/{report.pk}/", f"/runs/?agent={MARKUP}", f"/cubes/?q={MARKUP}"]
    pages = list(crawl(get, starts, each=2))
    assert [address for address, _, text in pages if "<x-planted" in text] == []
    assert len({route for _, route, text in pages if "&lt;x-planted" in text}) >= 30
