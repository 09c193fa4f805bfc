from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from wrb_web.accounts import services
from wrb_web.accounts.models import Invitation, SignInAttempt, User

PASSWORD = "a long mesoscale phrase"


def attempt(client, password, username="kim", **extra):
    return client.post("/sign-in/", {"username": username, "password": password}, **extra).status_code


def test_five_failures_close_sign_in_for_a_while(client, make_user):
    make_user("expert", username="kim", password=PASSWORD)
    assert [attempt(client, "wrong", name) for name in ("kim", "KIM", "Kim", "kim", "kim")] == [200] * 5
    assert attempt(client, PASSWORD) == 429
    SignInAttempt.objects.update(at=F("at") - timedelta(minutes=16))
    assert attempt(client, PASSWORD) == 302
    assert not SignInAttempt.objects.exists()


def test_failures_elsewhere_do_not_lock_a_person_out(client, make_user):
    make_user("expert", username="kim", password=PASSWORD)
    assert [attempt(client, "wrong", REMOTE_ADDR="127.0.0.2") for _ in range(6)][-1] == 429
    assert attempt(client, PASSWORD) == 302


@pytest.mark.parametrize("username", ["", "a\0b", "x" * 500])
def test_odd_usernames_get_the_form_again(client, db, username):
    assert attempt(client, "wrong", username) == 200


def test_a_link_survives_a_preview_and_works_once(client, wrb):
    path = wrb("user", "link", "admin")["path"]
    assert client.get(path).status_code == 200
    assert client.post(path).status_code == 302
    client.post("/account/", {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert User.objects.get(username="admin").check_password(PASSWORD)
    assert client.post(path).status_code == 400


def join(client, path, username):
    form = {"username": username, "password1": PASSWORD, "password2": PASSWORD, "roles": "admin"}
    return client.post(path, form)


def test_an_invitation_makes_one_account_with_its_own_roles(client, wrb):
    path = wrb("user", "invite", "a colleague", "--role", "expert", "forecaster")["path"]
    assert "taken" in join(client, path, "ADMIN").text
    assert join(client, path, "kim").status_code == 302
    assert User.objects.get(username="kim").roles == ["expert", "forecaster"]
    assert join(client, path, "lee").status_code == 400


def test_expired_and_withdrawn_invitations_are_refused(client, client_as):
    admin = client_as("admin")
    old, withdrawn = (services.invite(admin.user, note, ["expert"]) for note in ("old", "withdrawn"))
    Invitation.objects.filter(note="old").update(expires_at=timezone.now())
    admin.post(f"/people/invitations/{Invitation.objects.get(note='withdrawn').pk}/withdraw/")
    assert [join(client, f"/join/{secret}/", "kim").status_code for secret in (old, withdrawn)] == [400, 400]
