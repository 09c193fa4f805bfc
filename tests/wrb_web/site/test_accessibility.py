"""One page of each layout. `make bench ARGS=pages` checks every kind."""

from agentrun.runs.services import RunSettings, start_run, wait_for_run
from annotation.gold import campaigns, raters, seats
from annotation.gold.models import Member
from benchmark.evidence.simulation import simulate
from benchmark.tasks.building import Selection
from tests.support.accessibility import THEMES, open_page, use_theme, violations
from wrb_web.leaderboard.publishing import publish


def violations_in_both_themes(page):
    found = []
    for theme in THEMES:
        use_theme(page, theme)
        found += [f"{page.url}, {theme}: {line}" for line in violations(page)]
    return found


def test_axe_finds_nothing_in_either_theme(live_server, page, sign_in, make_user):
    admin, expert, [cube] = make_user("admin"), make_user("expert"), simulate("trial", events=1, seed=1)
    tasks = Selection(cubes=("trial",), tracks=("T0", "T4"), limit=4)
    run = wait_for_run(start_run(admin, RunSettings(agent="fixed-sop"), tasks))
    publish(admin, "v1", [run])
    rubric = campaigns.newest_rubrics()["communication_rigour"]
    campaign, rater = campaigns.create_campaign("Rigour", rubric, [run], size=1), raters.consent(expert)
    Member.objects.create(campaign=campaign, rater=rater, practice=[])
    episode = run.episodes.get(position=0)
    visits = {
        admin: ["/leaderboard/", "/runs/new/", f"/runs/episodes/{episode.pk}/", f"/cubes/{cube.pk}/"],
        expert: [f"/queue/seats/{seats.claim(rater, campaign).pk}/"],
    }
    found = []
    for user, addresses in visits.items():
        sign_in(page, user)
        for address in addresses:
            open_page(page, live_server.url + address)
            assert page.locator("main h1").inner_text() not in ("Sign in", "Not found"), address
            found += violations_in_both_themes(page)
    assert found == []


def test_a_colour_that_fails_only_in_the_dark_is_found(live_server, page):
    open_page(page, f"{live_server.url}/sign-in/")
    assert violations_in_both_themes(page) == []
    page.locator("h1").evaluate("heading => heading.style.color = 'black'")
    [found] = violations_in_both_themes(page)
    assert "dark: color-contrast" in found
