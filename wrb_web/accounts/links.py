"""The navigation bar, gathered from the `LINKS` of each app's navigation.py."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from wrb_web.accounts.models import Role, User
from wrb_web.discovery import app_modules

BAR_SIZE = 7
HOUSEKEEPING = 80
# Somebody with several roles lands on the work of the first, which is the most likely to be waiting.
_LANDING_ORDER = (
    Role.ADMIN,
    Role.FORECASTER,
    Role.EXPERT,
    Role.AUDIENCE_RATER,
    Role.RESEARCHER,
    Role.ANALYST,
)


@dataclass(frozen=True)
class Link:
    """Shown to the roles and to admins; with no roles, to all who are signed in; if public, to everybody.

    `landing` names the roles whose work starts here. An `order` from 80 up marks housekeeping.
    """

    label: str
    url_name: str
    roles: Collection[str] = ()
    order: int = 50
    public: bool = False
    landing: Collection[str] = ()

    @property
    def url(self) -> str:
        return reverse(self.url_name)

    def shown_to(self, user: object) -> bool:
        return self.public or (isinstance(user, User) and (not self.roles or user.may_act_as(*self.roles)))


@cache
def _all_links() -> list[Link]:
    found = [link for module in app_modules("navigation") for link in module.LINKS]
    return sorted(found, key=lambda link: (link.order, link.label))


def links_for(user: object) -> list[Link]:
    return [link for link in _all_links() if link.shown_to(user)]


def _working_roles(user: User) -> list[Role]:
    """An admin's everyday work is a researcher's."""
    roles = [role for role in _LANDING_ORDER if role in user.roles]
    return [*roles, Role.RESEARCHER] if user.is_admin else roles


def landing_link(user: User) -> Link | None:
    """The page that claims one of the user's roles, or else the nearest thing to their own work."""
    links = links_for(user)
    claimed = [link for role in _working_roles(user) for link in links if role in link.landing]
    own = [link for link in links if user.has_role(*link.roles) and link.order < HOUSEKEEPING]
    return next(iter(claimed or own or links), None)


def split_bar(links: list[Link], user: object) -> tuple[list[Link], list[Link]]:
    """The links for the bar, where the user's own work has first claim, and those for the More menu."""
    if len(links) <= BAR_SIZE:
        return links, []
    held = set(_working_roles(user)) if isinstance(user, User) else set()

    def claim(link: Link) -> tuple[bool, bool, bool]:
        others_work = bool(link.roles) and held.isdisjoint(link.roles)
        return link.order >= HOUSEKEEPING, held.isdisjoint(link.landing), others_work

    chosen = sorted(links, key=claim)[: BAR_SIZE - 1]
    return [link for link in links if link in chosen], [link for link in links if link not in chosen]


def navigation(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    links = links_for(user)
    above = [link for link in links if request.path.startswith(link.url)]
    bar, more = split_bar(links, user)
    current = max(above, key=lambda link: len(link.url), default=None)
    return {"nav_links": bar, "nav_more": more, "nav_current": current}
