import pytest
from django.test import Client
from rest_framework.response import Response
from rest_framework.test import APIRequestFactory
from rest_framework.views import APIView

from wrb_web.accounts import services
from wrb_web.accounts.api import HasRole, HasScope, find_token

OLD, NEW = "a long mesoscale phrase", "another synoptic phrase"


def test_a_password_change_needs_the_old_one_and_ends_other_sessions(client_as):
    here, elsewhere = client_as("expert", password=OLD), Client()
    elsewhere.force_login(here.user)
    form = {"new_password1": NEW, "new_password2": NEW}
    assert here.post("/account/", {**form, "old_password": "wrong"}).status_code == 200
    assert here.post("/account/", {**form, "old_password": OLD}).status_code == 302
    assert [client.get("/account/").status_code for client in (here, elsewhere)] == [200, 302]


def test_details_are_saved_and_roles_are_not(client_as):
    client = client_as("expert")
    client.post("/account/", {"name": "Kim", "roles": "admin"})
    client.user.refresh_from_db()
    assert (client.user.name, client.user.roles) == ("Kim", ["expert"])


def test_a_token_is_shown_once_and_revoked_only_by_its_owner(client_as):
    client = client_as("researcher")
    secret = client.post("/account/tokens/", {"name": "laptop", "scopes": "read"}).context["secret"]
    assert secret not in client.get("/account/tokens/").text
    revoke = f"/account/tokens/{find_token(secret).pk}/revoke/"
    assert client_as("researcher").post(revoke).status_code == 404
    client.post(revoke)
    assert find_token(secret) is None


class Endpoint(APIView):
    def get(self, request):
        return Response({})

    post = get


@pytest.mark.parametrize(
    ("rules", "role", "scope", "method", "status"),
    [
        (None, "admin", "read", "get", 403),
        ([HasRole("researcher")], "researcher", "read", "get", 200),
        ([HasRole("researcher")], "expert", "read", "get", 403),
        ([HasRole("researcher")], "researcher", "read", "post", 403),
        ([HasRole("researcher")], "researcher", "episodes", "get", 403),
        ([HasRole("researcher"), HasScope("episodes")], "admin", "episodes", "post", 200),
    ],
)
def test_a_token_needs_both_role_and_scope(make_user, rules, role, scope, method, status):
    _, secret = services.issue_token(make_user(role), "test", [scope])
    view = Endpoint.as_view(permission_classes=rules) if rules else Endpoint.as_view()
    request = APIRequestFactory().generic(method, "/api/x/", HTTP_AUTHORIZATION=f"Bearer {secret}")
    assert view(request).status_code == status
