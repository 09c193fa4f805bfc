"""Who may open a view. A view that carries none of these marks refuses everyone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.cache import patch_cache_control
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRefresh

from wrb_web.accounts.models import Role, User

__all__ = ["Role", "SignedInRequest", "public", "roles_required", "signed_in"]

View = TypeVar("View", bound=Callable[..., Any])


class SignedInRequest(HttpRequest):
    """The type of `request` in a view that strangers cannot reach."""

    user: User


@dataclass(frozen=True)
class Access:
    strangers: bool = False
    roles: tuple[str, ...] = ()  # None named: anybody who is signed in.

    def __call__(self, view: View) -> View:
        view.access = self  # type: ignore[attr-defined]
        return view


public = Access(strangers=True)
signed_in = Access()


def roles_required(role: str, *others: str) -> Access:
    """Any one of the roles is enough, and an admin always passes."""
    return Access(roles=tuple(Role(name) for name in (role, *others)))


def is_api(request: HttpRequest) -> bool:
    return request.path_info.startswith("/api/")


def is_rest_view(view: Callable[..., Any]) -> bool:
    """Such a view is guarded by its permission classes, which deny by default."""
    return hasattr(getattr(view, "cls", None), "permission_classes")


def unauthenticated() -> JsonResponse:
    detail = {"detail": "Authentication credentials were not provided."}
    return JsonResponse(detail, status=401, headers={"WWW-Authenticate": "Bearer"})


class AccessMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_: Any) -> HttpResponse | None:
        access: Access | None = getattr(view, "access", None)
        if access is None:
            if is_rest_view(view):
                return None
            raise PermissionDenied("This page does not say who may open it, so nobody may.")
        if access.strangers:
            return None
        if not isinstance(request.user, User):
            if is_api(request):
                return unauthenticated()
            if request.headers.get("HX-Request"):  # Or the sign-in page would land inside a fragment.
                return HttpResponseClientRefresh()
            return redirect_to_login(request.get_full_path())
        if access.roles and not request.user.may_act_as(*access.roles):
            wanted = " or ".join(Role(role).label.lower() for role in access.roles)
            raise PermissionDenied(f"This page needs the role {wanted}. An admin can give it to you.")
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if "Cache-Control" not in response:
            patch_cache_control(response, private=True, no_cache=True)
        return response
