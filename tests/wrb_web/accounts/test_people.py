import pytest

from benchmark.contracts.errors import Refusal
from wrb_web.accounts.api import find_token
from wrb_web.accounts.models import Role, User


@pytest.mark.parametrize("role", sorted(set(Role.values) - {"admin"}))
def test_only_admins_manage_people(client_as, role):
    client = client_as(role)
    assert client.get("/people/").status_code == 403
    assert client.post(f"/people/{client.user.pk}/", {"roles": "admin", "is_active": "on"}).status_code == 403


def test_the_last_admin_stays(client_as):
    admin = client_as("admin")
    assert (
        "only admin" in admin.post(f"/people/{admin.user.pk}/", {"roles": "expert", "is_active": "on"}).text
    )
    assert User.objects.get().is_admin


def test_disabling_ends_sessions_and_tokens(client_as, wrb):
    expert = client_as("expert", username="kim")
    secret = wrb("user", "token", "kim")["token"]
    assert find_token(secret)
    client_as("admin").post(f"/people/{expert.user.pk}/", {"roles": "expert"})
    assert expert.get("/account/").status_code == 302
    assert find_token(secret) is None


def test_the_command_adds_and_changes_people(wrb):
    password = wrb("user", "add", "kim", "--role", "expert")["password"]
    assert User.objects.get(username="kim").check_password(password)
    assert wrb("user", "reset-password", "KIM")["password"] != password
    assert wrb("user", "roles", "kim", "--role", "researcher", "analyst")["roles"] == [
        "analyst",
        "researcher",
    ]
    for arguments, cause in [
        (["add", "Kim", "--role", "expert"], "taken"),
        (["add", "lee"], "--role"),
        (["link", "lee"], "no such user"),
        (["disable", "admin"], "only admin"),
    ]:
        with pytest.raises(Refusal, match=cause):
            wrb("user", *arguments)


def test_an_invited_person_joins_in_the_browser(live_server, page, make_user, sign_in):
    sign_in(page, make_user("admin"))
    page.goto(live_server.url + "/people/")
    page.get_by_label("Whom it is for").fill("a colleague")
    page.get_by_label("Forecaster").check()
    page.get_by_role("button", name="Create invitation").click()
    page.goto(page.locator("#secret").inner_text())
    page.get_by_label("Username").fill("kim")
    for field in page.locator("[type=password]").all():
        field.fill("a long mesoscale phrase")
    page.get_by_role("button", name="Create account").click()
    page.get_by_text("Your account is ready.").wait_for()
    assert User.objects.get(username="kim").roles == ["forecaster"]


def test_somebody_without_a_role_is_told_so(client_as):
    assert "Your account has no role" in client_as().get("/").text


def test_enabling_an_account_again_revives_no_session_token_or_link(client_as, wrb, client):
    person = client_as("researcher")
    name, cookie = person.user.username, person.cookies["sessionid"].value
    bearer = {"Authorization": f"Bearer {wrb('user', 'token', name)['token']}"}
    link = wrb("user", "link", name)["path"]
    assert person.get("/account/").status_code == client.get("/api/runs/", headers=bearer).status_code == 200
    wrb("user", "disable", name)
    wrb("user", "enable", name)
    assert person.cookies["sessionid"].value == cookie and person.get("/account/").status_code == 302
    assert client.get("/api/runs/", headers=bearer).status_code == 401
    assert client.post(link).status_code == 400
    client.post(wrb("user", "link", name)["path"])
    assert client.get("/account/").status_code == 200
