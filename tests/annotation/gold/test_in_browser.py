import os

from playwright.sync_api import expect

from annotation.gold.models import Campaign
from benchmark.labels.models import Label
from wrb_web.accounts.models import User
from wrb_web.accounts.services import invite

SLOW = {"timeout": 60_000}


def test_two_experts_and_an_arbitrator_go_from_invitation_to_gold(live_server, page, run, sign_in):
    def click(name):
        page.get_by_role("button", name=name).click()

    def ready():
        page.locator("#label[data-ready]").wait_for()

    def shot(name):
        if folder := os.environ.get("WRB_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{name}.png")

    def arrive(name, start="Start", then="Start labelling"):
        page.context.clear_cookies()
        page.goto(f"{live_server.url}/join/{invite(run.owner, name, ['expert'])}/")
        page.get_by_label("Username").fill(name)
        for box in page.locator("[type=password]").all():
            box.fill("a long way from guessable")
        click("Create account")
        page.get_by_label("Chinese").check()
        shot("consent")
        page.get_by_label("I consent").check()
        User.objects.filter(username=name).update(simulated=True)
        click("Continue")
        shot("queue")
        click(start)
        for group in page.get_by_role("group").all():
            group.get_by_role("radio").first.check()
        click("Check my answers")
        click(then)

    sign_in(page, run.owner)
    page.goto(f"{live_server.url}/campaigns/new/")
    page.get_by_label("Name").fill("Pilot")
    page.get_by_label("Rubric").select_option("communication_rigour")
    page.get_by_label("Runs").select_option(str(run.pk))
    page.get_by_label("Most items").fill("1")
    click("Create")

    arrive("first")
    ready()
    page.locator(".map-panel").wait_for(**SLOW)
    page.context.set_offline(True)
    page.keyboard.press("2")
    expect(page.locator("#saved")).to_contain_text("Offline")
    page.context.set_offline(False)
    expect(page.locator("#saved")).to_have_text("Saved", **SLOW)
    page.reload()
    expect(page.get_by_label("A serious error")).to_be_checked()
    seat = Campaign.objects.get().seats.get(rater__isnull=False)
    type(seat).objects.filter(pk=seat.pk).update(draft={"rating": "3"}, revision=9)  # As a second tab would.
    page.keyboard.press("1")
    click("Keep this one")
    page.keyboard.press("ArrowDown")
    page.keyboard.type(seat.item.result.answer["text"][:4] + "\n")
    expect(page.locator("#subject mark")).to_have_count(1)
    page.locator(".map-panel").wait_for(**SLOW)
    expect(page.locator("#saved")).to_have_text("Saved", **SLOW)
    shot("seat")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#messages")).to_contain_text("Nothing is left", **SLOW)

    arrive("second")
    ready()
    page.keyboard.type("5\n")
    expect(page.locator("#messages")).to_contain_text("Nothing is left", **SLOW)

    arrive("third", "Arbitrate (1)", "Start arbitrating")
    ready()
    page.keyboard.press(page.locator(".sides > div", has_text="Faithful").locator("kbd").inner_text().lower())
    page.keyboard.type("It matches the claims.")
    expect(page.locator(".sides")).to_contain_text(f"“{seat.item.result.answer['text'][:4]}”")
    shot("arbitration")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#messages")).to_contain_text("Nothing is left", **SLOW)

    gold = Label.objects.get(tier="D")
    assert (gold.value, gold.simulated, len(set(gold.provenance["raters"]))) == (5, True, 3)
    seat.refresh_from_db()
    assert seat.answers == {"rating": 1, "faults": [[0, 4]]}
    sign_in(page, run.owner)
    page.goto(f"{live_server.url}/campaigns/{seat.campaign_id}/")
    expect(page.locator(".stats")).to_contain_text("1 of 1")
    shot("dashboard")
