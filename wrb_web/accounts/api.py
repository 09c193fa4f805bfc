"""Authentication and permissions of the HTTP API."""

from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.utils import timezone
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from wrb_web.accounts.models import ApiToken, Role, Scope, User
from wrb_web.accounts.services import digest

if TYPE_CHECKING:
    from rest_framework.views import APIView


def find_token(secret: str) -> ApiToken | None:
    """The live token with this secret, noting its use."""
    live = ApiToken.objects.filter(digest=digest(secret), revoked_at=None, user__is_active=True)
    token = live.select_related("user").first()
    now = timezone.now()
    if token and (token.last_used_at is None or now - token.last_used_at > timedelta(minutes=1)):
        ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


class TokenAuthentication(BaseAuthentication):
    """`Authorization: Bearer SECRET`."""

    def authenticate(self, request: Request) -> tuple[User, ApiToken] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() not in ("bearer", "token"):
            return None
        if token := find_token(secret.strip()):
            return token.user, token
        raise AuthenticationFailed("This token is unknown or was revoked.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class DenyAll(BasePermission):
    message = "This endpoint does not say who may call it, so nobody may."

    def has_permission(self, request: Request, view: "APIView") -> bool:
        return False


class _Requirement(BasePermission):
    roles: tuple[str, ...] = ()
    scope: str | None = None

    def has_permission(self, request: Request, view: "APIView") -> bool:
        if not isinstance(request.user, User):
            return False
        if self.roles and not request.user.may_act_as(*self.roles):
            self.message = f"This needs the role {' or '.join(self.roles)}."
            return False
        if not isinstance(request.auth, ApiToken):
            return True
        # An endpoint that names no scope is still closed to a token that was made only for episodes.
        named: list[Any] = [getattr(rule, "scope", None) for rule in view.permission_classes]
        usual = Scope.READ if request.method in SAFE_METHODS else Scope.WRITE
        scope = self.scope or next(filter(None, named), usual)
        self.message = f"This token lacks the scope {scope}."
        return scope in request.auth.scopes


def HasRole(*roles: str) -> type[BasePermission]:
    """One of the roles, or admin. With none named, anybody who is authenticated."""
    return type("HasRole", (_Requirement,), {"roles": tuple(Role(role) for role in roles)})


def HasScope(scope: str) -> type[BasePermission]:
    """A token with this scope, or a browser session."""
    return type("HasScope", (_Requirement,), {"scope": Scope(scope)})
