"""One of everything, made as users would make it, and the address of every list, search and detail page."""

from django.test import Client

from agentrun.analyst.models import Conversation
from agentrun.runs.live import open_next
from agentrun.runs.services import RunSettings, start_run, wait_for_run
from annotation.desk import assigning, working
from annotation.desk.models import Assignment
from annotation.desk.studies import create_study
from annotation.gold import campaigns, raters, seats
from annotation.gold.models import Member
from benchmark.evidence.simulation import simulate
from benchmark.partners.models import PartnerGroup
from benchmark.tasks.building import Selection, build_task_set, make_task_set
from benchmark.tasks.families import event_family
from benchmark.tasks.protocols import current_protocol
from tests.support.size import Growth
from wrb_web.accounts.services import create_user, first_admin
from wrb_web.jobs.services import Job, run_inline
from wrb_web.leaderboard.publishing import publish

PLAIN = """
    /account/ /account/tokens/ /agents/ /analyst/ /analyst/?q=storm-00 /campaigns/ /campaigns/judges/ /campaigns/new/
    /campaigns/rubrics/communication_rigour/ /cubes/ /cubes/?page=2 /cubes/?q=storm-0000 /cubes/?q=radar
    /cubes/?q=nowhere /cubes/?data=real /cubes/?kind=radar /cubes/?basis=rule /cubes/?basis=assumed
    /cubes/?from=1990-01-01&to=1990-01-02 /cubes/?from=2000-01-01
    /cubes/?from=2001-09-01&to=2001-09-09 /cubes/new/ /experiments/ /experiments/gates/
    /experiments/new/E2/ /jobs/ /leaderboard/v1/ /leaderboard/v1/1/1/ /leaderboard/v1/1/1/?track=T3&page=2 /manage/
    /manage/frontier/ /manage/offerings/ /manage/partners/ /manage/protocols/ /manage/sources/ /manage/splits/
    /memory/ /people/ /people/?q=ex /runs/ /runs/?q=system /runs/new/ /runs/new/?q=storm-00 /studies/ /suites/ /systems/
    /manage/storage/
    /versions/new/ /api/leaderboard/ /api/offerings/ /api/runs/ /api/submissions/ /api/systems/ /api/task-sets/
    /api/tools/ /api/analyst/data-sets/ /api/analyst/notices/ /api/analyst/regions/
""".split()  # noqa: SIM905
RUN_FILTERS = """
    page=2 track=T3 show=violation show=below show=failed show=unanswered show=faulty text=point text=storm-00001
    text=storm text=nowhere track=T1&show=failed
""".split()  # noqa: SIM905


def _client(user):
    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    return client


def run_queued_jobs():
    while job := Job.objects.filter(state="queued").order_by("created_at").first():
        run_inline(job)


def furnish():
    """Returns the `Growth`, and a function that lists each page as (client, address) once it has grown."""
    admin, [cube] = first_admin(), simulate("real", events=1, seed=1)
    event_family(cube, current_protocol().rules, "dev")
    built = build_task_set(Selection(cubes=("real",), limit=120))
    task_set = make_task_set(
        list({task.contract: task for task in built.tasks.order_by("order")}.values()), "real", {}
    )
    run = wait_for_run(start_run(admin, RunSettings(agent="fixed-sop"), task_set))
    version = publish(admin, "v1", [run])
    short_term = Selection(cubes=("real",), tracks=("T2",), limit=2)
    remembering = wait_for_run(
        start_run(admin, RunSettings(agent="fixed-sop", memory="governed"), short_term)
    )
    outside = start_run(admin, RunSettings(agent="outsider"), task_set, kind="outside")
    outside_episode = open_next(outside).row

    campaign = campaigns.create_campaign(
        "Rigour", campaigns.newest_rubrics()["communication_rigour"], [run], size=5
    )
    rater = raters.consent(expert := create_user("expert", ["expert"], simulated=True))
    Member.objects.create(campaign=campaign, rater=rater, practice=[])
    seat = seats.claim(rater, campaign)
    study = create_study(
        admin, name="Study", task_set=task_set, size=1, agents=["persistence"], open_to_all=True
    )
    run_queued_jobs()
    sealed = assigning.assign(finisher := create_user("finisher", ["forecaster"], simulated=True), study)
    with working.desk_of(sealed.pk) as desk:
        desk.call("abstain", {"reason": "A generated record."})
    Assignment.objects.update(workload=3)
    case = assigning.assign(forecaster := create_user("forecaster", ["forecaster"], simulated=True), study)
    conversation = Conversation.objects.create(owner=admin, cube=cube)
    group = PartnerGroup.objects.create(name="Partners")
    clients = {user: _client(user) for user in (admin, expert, finisher, forecaster)}
    clients["researcher"] = _client(create_user("researcher", ["researcher"]))
    growth = Growth(run, version)

    def pages():
        large, other, chains = *growth.runs[:2], growth.chain_runs[0]
        first, second, real = (one.episodes.get(position=0).pk for one in (large, other, run))
        decision = run.results.filter(track="T3", outcome="answered").first().episode_id
        open_to_all = [
            f"/runs/{large.pk}/",
            "/runs/",
            "/runs/new/",
            "/cubes/",
            "/cubes/?q=radar",
            "/analyst/",
        ]
        addresses = {
            admin: [
                *PLAIN,
                *(f"/runs/{one.pk}/" for one in (large, chains)),
                *(f"/runs/{large.pk}/?{query}" for query in RUN_FILTERS),
                f"/runs/{large.pk}/against/{other.pk}/",
                f"/runs/{outside.pk}/progress/",
                f"/runs/episodes/{first}/",
                f"/runs/episodes/{first}/beside/{second}/",
                f"/runs/episodes/{decision}/nodes/c1/",
                f"/leaderboard/v1/episodes/{real}/",
                f"/cubes/{cube.pk}/?view=retrospective",
                f"/manage/sources/{cube.pk}/{cube.sources.first().pk}/",
                f"/manage/partners/{group.pk}/",
                f"/campaigns/{campaign.pk}/",
                f"/campaigns/items/{seat.item_id}/",
                f"/studies/{study.pk}/",
                *(f"/memory/{remembering.pk}/{tab}" for tab in ("", "policies/", "history/")),
                f"/people/{expert.pk}/",
                f"/analyst/conversations/{conversation.pk}/",
                f"/api/analyst/conversations/{conversation.pk}/",
                f"/api/runs/{outside.pk}/",
                f"/api/episodes/{outside_episode.pk}/",
            ],
            "researcher": open_to_all,
            expert: [
                "/queue/",
                "/queue/live/",
                f"/queue/{campaign.pk}/practice/",
                f"/queue/seats/{seat.pk}/",
            ],
            forecaster: ["/desk/", f"/desk/cases/{case.pk}/", f"/desk/cases/{case.pk}/state/"],
            finisher: [f"/desk/cases/{sealed.pk}/{part}/" for part in ("after", "debrief")],
        }
        return [(clients[who], address) for who, listed in addresses.items() for address in listed]

    return growth, pages
