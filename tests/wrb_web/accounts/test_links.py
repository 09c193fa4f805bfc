import pytest

from wrb_web.accounts import links
from wrb_web.accounts.links import Link
from wrb_web.accounts.models import User

PAGE = "jobs:list"
FULL = [
    Link("Desk", PAGE, ["forecaster"], 10, landing=["forecaster"]),
    Link("Queue", PAGE, ["expert"], 12, landing=["expert"]),
    Link("Data", PAGE, ["researcher"], 20),
    Link("Runs", PAGE, ["researcher"], 30, landing=["researcher"]),
    *(Link(label, PAGE, ["researcher"], 40) for label in ("Tasks", "Experiments", "Gates", "Memory")),
    *(Link(label, PAGE, ["admin"], 50) for label in ("Campaigns", "Agreement", "Governance")),
    Link("Leaderboard", PAGE, (), 60, public=True, landing=["admin"]),
    Link("Jobs", PAGE, ["researcher"], 80),
    Link("People", "accounts:people", ["admin"], 90),
]


@pytest.mark.parametrize(
    ("roles", "absent", "expected"),
    [
        (["forecaster"], [], "Desk"),
        (["expert", "researcher"], [], "Queue"),
        (["researcher"], [], "Runs"),
        (["admin", "expert"], [], "Leaderboard"),
        (["admin"], ["Leaderboard"], "Runs"),
        (["researcher"], ["Runs"], "Data"),
        (["forecaster"], ["Desk"], "Leaderboard"),
        (["forecaster"], ["Desk", "Leaderboard"], None),
    ],
)
def test_each_role_lands_on_its_own_work(monkeypatch, roles, absent, expected):
    monkeypatch.setattr(links, "_all_links", lambda: [link for link in FULL if link.label not in absent])
    assert getattr(links.landing_link(User(roles=roles)), "label", None) == expected


def test_fourteen_links_fit_on_one_line(monkeypatch, live_server, page, make_user, sign_in):
    monkeypatch.setattr(links, "_all_links", lambda: FULL)
    sign_in(page, make_user("admin"))
    page.goto(live_server.url + "/jobs/")
    bar = page.get_by_role("navigation", name="Main")
    assert page.locator(".site-header").bounding_box()["height"] < 60
    assert bar.get_by_role("link", name="Leaderboard").is_visible()
    bar.get_by_text("More").click()
    assert bar.get_by_role("link").count() == 14
    page.keyboard.press("Escape")
    assert bar.get_by_role("link").count() == 6
