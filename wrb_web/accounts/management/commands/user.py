from argparse import ArgumentParser
from typing import Any

from django.urls import reverse

from benchmark.contracts.errors import Refusal
from wrb_web.accounts import services, throttle
from wrb_web.accounts.models import Role, Scope, User
from wrb_web.cli import WrbCommand
from wrb_web.launcher.instance import base_url

ACTIONS = [
    "list",
    "add",
    "invite",
    "roles",
    "disable",
    "enable",
    "reset-password",
    "link",
    "token",
    "free-seats",
]


class Command(WrbCommand):
    help = "List, add and invite people; set roles; make passwords, sign-in links and API tokens."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", nargs="?", choices=ACTIONS, default="list")
        parser.add_argument("name", nargs="?", help="the username; for invite, whom it is for")
        many: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
        parser.add_argument("--role", choices=Role.values, help="for add, invite and roles", **many)
        parser.add_argument("--scope", choices=Scope.values, help="for token (default: all)", **many)

    def run(self, **options: Any) -> dict[str, Any]:
        action, name, roles = options["action"], options["name"], options["role"]
        if action == "list":
            return {"users": [_summary(user) for user in User.objects.all()]}
        if not name:
            raise Refusal(f"wrb user {action}: a name is needed.")
        if action in ("add", "invite", "roles") and not roles:
            raise Refusal(f"wrb user {action}: give --role with one or more of {', '.join(Role.values)}.")
        if action == "invite":
            return _address("accounts:join", services.invite(self.admin, name[:200], roles))
        user = services.create_user(name, roles) if action == "add" else self._find(name)
        if action == "link":
            return _address("accounts:link", services.issue_sign_in_link(user))
        if action == "free-seats":
            return {**_summary(user), "freed": services.free_seats(user)}
        if action == "token":
            token, secret = services.issue_token(user, "command line", options["scope"] or Scope.values)
            return {"username": user.username, "scopes": token.scopes, "token": secret}
        if action in ("add", "reset-password"):
            throttle.forget_attempts(user.username)
            return {**_summary(user), "password": services.reset_password(user)}
        active = {"disable": False, "enable": True}.get(action, user.is_active)
        services.set_access(user, roles=roles if action == "roles" else user.roles, is_active=active)
        return _summary(user)

    def _find(self, name: str) -> User:
        services.first_admin()  # So that `admin` can be named before the first `wrb up`.
        if user := User.objects.filter(username__iexact=name).first():
            return user
        raise Refusal(f"{name}: no such user. `wrb user list` shows them.")

    def describe(self, document: dict[str, Any]) -> str:
        if "url" in document or "token" in document:
            return document.get("url") or document["token"]
        lines = [
            f"{user['username']:<24}{', '.join(user['roles']) or 'no role'}"
            + ("" if user["active"] else "  (disabled)")
            for user in document.get("users", [document])
        ]
        if "freed" in document:
            lines.append(f"Seats freed: {document['freed']}")
        if "password" in document:
            lines.append(f"Password: {document['password']}")
        return "\n".join(lines) or "There are no users yet. `wrb user add NAME --role ROLE` makes one."


def _summary(user: User) -> dict[str, Any]:
    return {
        "username": user.username,
        "roles": user.roles,
        "active": user.is_active,
        "simulated": user.simulated,
    }


def _address(route: str, secret: str) -> dict[str, Any]:
    path = reverse(route, args=[secret])
    return {"url": base_url() + path, "path": path}
