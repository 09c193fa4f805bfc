"""Every kind of page, on an installation that has the demo: who opens it, and where."""

import json
from datetime import timedelta
from typing import NamedTuple
from uuid import uuid4

from django.conf import settings
from django.test import Client
from django.test.utils import setup_test_environment
from django.utils import timezone

from agentrun.analyst import services as analyst
from agentrun.analyst.models import DataSet
from agentrun.runs.models import Result, Run
from agentrun.runs.services import RunSettings, start_run, wait_for_run
from annotation.desk import assigning, working
from annotation.desk.models import Assignment, Study
from annotation.gold import campaigns, raters, seats
from annotation.gold.models import Campaign, LiveQuestion, Member
from benchmark.archives.jobs import FETCH
from benchmark.evidence.models import EventCube
from benchmark.labels.services import add_label
from benchmark.partners.models import PartnerGroup
from benchmark.tasks.building import Selection
from tests.support.crawl import crawl
from wrb_web.accounts.services import create_user, first_admin, invite, issue_sign_in_link
from wrb_web.jobs.models import Job

NOWCASTS = "Demo: draw a nowcast"
QUESTIONS = ["Is it getting hotter?", "Is Northfield getting hotter in summer?", "Is that reliable?"]
GENERATED_LABEL = {
    "tier": "C",
    "author": "generated",
    "provenance": {"model": "none", "prompt": "none", "confidence": 1},
}


class Stop(NamedTuple):
    template: str
    address: str
    session: str


def _unique(name):
    return f"{name}-{uuid4().hex[:4]}"


def _person(*roles):
    return create_user(_unique("-".join(roles).replace("_", "-") or "nobody"), roles, simulated=True)


def _raters():
    runs = list(Run.objects.filter(state="finished", agent="fixed-sop", mode="chain"))
    message = Result.objects.filter(run__in=runs, track="T4", outcome="answered").earliest("pk")
    add_label("result", message.pk, "communication_rigour", 2, **GENERATED_LABEL)
    for rubric in campaigns.newest_rubrics().values():
        campaign = campaigns.create_campaign(
            _unique(rubric.rubric.title), rubric, runs, size=1, simulated=True
        )
        rater = raters.consent(user := _person("audience_rater" if rubric.rubric.audience else "expert"))
        Member.objects.create(campaign=campaign, rater=rater, practice=[])
        yield user, [f"/queue/seats/{seats.claim(rater, campaign).pk}/"]

    campaign = Campaign.objects.get(name="Demo: messages")
    rater = raters.consent(user := _person("expert"))
    question = LiveQuestion.objects.create(
        episode_id=Result.objects.filter(run__in=runs, track="T1").first().episode_id,
        request={"subject": "radar", "choices": ["healthy", "faulty", "cannot_judge"]},
        deadline=timezone.now() + timedelta(hours=2),
        rater=rater,
    )
    yield user, ["/queue/", f"/queue/{campaign.pk}/practice/", f"/queue/live/{question.pk}/"]
    yield user, ["/queue/consent/", "/queue/withdraw/", "/cubes/"]
    rater = raters.consent(user := _person("expert"))
    Member.objects.create(campaign=campaign, rater=rater, practice=[])
    if seat := seats.claim(rater, campaign, arbitrating=True):
        yield user, [f"/queue/seats/{seat.pk}/"]


def _forecasters():
    cube = EventCube.objects.filter(group="demo").first()
    yield (
        _person("forecaster", "researcher"),
        ["/desk/", f"/cubes/{cube.pk}/", f"/runs/{Run.objects.filter(owner=first_admin()).last().pk}/"],
    )
    for study in Study.objects.all():
        case = assigning.assign(user := _person("forecaster"), study)
        yield user, [f"/desk/cases/{case.pk}/"]
    case = assigning.assign(user := _person("forecaster"), Study.objects.get(name=NOWCASTS))
    with working.desk_of(case.pk) as desk:
        desk.call("abstain", {"reason": "A generated record."})
    Assignment.objects.filter(pk=case.pk).update(workload=3)
    _client(user).post(debrief := f"/desk/cases/{case.pk}/debrief/")
    yield user, [f"/desk/cases/{case.pk}/after/", debrief, "/desk/"]


def _analyst():
    conversation = analyst.start(user := _person("analyst"), data_set=DataSet.objects.filter(shared=True)[0])
    for question in QUESTIONS:
        analyst.ask(conversation, question)
    report = analyst.make_report(conversation)
    reading = f"/analyst/data-sets/{conversation.data_set_id}/reading/"
    yield (
        user,
        [
            "/analyst/",
            reading,
            f"/analyst/conversations/{conversation.pk}/",
            f"/analyst/reports/{report.pk}/",
        ],
    )


def _outsiders():
    invitation = invite(first_admin(), "A generated record", ["expert"])
    link = issue_sign_in_link(nobody := _person())
    yield None, ["/sign-in/", "/leaderboard/", f"/join/{invitation}/", f"/sign-in/{link}/", "/nowhere/"]
    yield nobody, ["/"]


def _admins_starts(admin):
    """Makes what the demo lacks, and gives the fullest example of some kinds, which a crawl might miss."""
    PartnerGroup.objects.get_or_create(name="Partners")
    if not Run.objects.filter(memory="governed").exists():
        short_term = Selection(cubes=("demo",), tracks=("T2",), limit=12)
        wait_for_run(start_run(admin, RunSettings(agent="fixed-sop", memory="governed"), short_term))
    fetch = Job.objects.create(
        kind=FETCH,
        owner=admin,
        title="Fetch nothing",
        arguments={"cube": "nothing"},
        state="failed",
        error="A generated record.",
        finished_at=timezone.now(),
    )
    twin = Result.objects.filter(run__fault="wrong-unit", track="T3").first()
    clean = Result.objects.filter(run__fault="", run__mode="chain", task=twin.task).first()
    campaign = Campaign.objects.get(name="Demo: messages")
    return [
        f"/runs/episodes/{twin.episode_id}/",
        f"/runs/episodes/{twin.episode_id}/beside/{clean.episode_id}/",
        f"/runs/{twin.run_id}/against/{clean.run_id}/",
        f"/campaigns/{campaign.pk}/",
        f"/campaigns/items/{campaign.items.filter(state='agreed').first().pk}/",
        f"/studies/{Study.objects.get(name=NOWCASTS).pk}/",
        f"/cubes/fetches/{fetch.pk}/",
        "/",
    ]


def _client(user):
    client = Client()
    if user:
        client.force_login(user)
    return client


def _stop(client, address, response):
    cookie = client.cookies.get(settings.SESSION_COOKIE_NAME)
    return Stop(response.templates[0].name, address, cookie.value if cookie else "")


def stops():
    """What needs a state of its own is made here. The rest is what an admin finds by following links."""
    setup_test_environment()  # So that a response names its templates.
    found = []
    for user, addresses in [*_outsiders(), *_raters(), *_forecasters(), *_analyst()]:
        client = _client(user)
        found += [_stop(client, address, client.get(address, follow=True)) for address in addresses]
    client, routes = _client(admin := first_admin()), set()

    def get(address):
        response = client.get(address, follow=True)
        assert response.status_code < 500, address
        if response.status_code != 200 or "base.html" not in [one.name for one in response.templates]:
            return None
        if (route := response.resolver_match.route) not in routes:
            routes.add(route)
            found.append(_stop(client, address, response))
        return response.text

    list(crawl(get, _admins_starts(admin)))
    return found


def print_stops():
    print(json.dumps(stops()))
