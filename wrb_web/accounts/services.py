"""Changes to accounts, shared by pages and commands."""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone

from benchmark.contracts.errors import Refusal
from wrb_web.accounts.models import ApiToken, Invitation, Role, Scope, SignInLink, User

INVITATION_LIFE = timedelta(days=14)
SIGN_IN_LINK_LIFE = timedelta(hours=12)
seats_wanted_back = Signal()
"""Sent with `user`. An app that lends people work takes it back, and returns how many pieces that was."""


def digest(secret: str) -> str:
    # The secrets are long and random, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


def first_admin() -> User:
    """The oldest active admin. If there is none, one is made that has no password yet."""
    admins = User.objects.filter(roles__contains=[Role.ADMIN], is_active=True).order_by("created_at")
    if admin := admins.first():
        return admin
    name, suffix = "admin", 1
    while True:
        user, _ = User.objects.get_or_create(
            username__iexact=name,
            defaults={"username": name, "roles": [Role.ADMIN], "password": make_password(None)},
        )
        if user.is_admin and user.is_active:
            return user
        suffix += 1
        name = f"admin{suffix}"


def create_user(username: str, roles: Iterable[str], *, password: str | None = None, **details: Any) -> User:
    user = User(username=username, roles=sorted(set(roles)), **details)
    user.set_password(password)
    try:
        user.full_clean()
    except ValidationError as error:
        raise Refusal(f"{username}: {' '.join(error.messages)}") from error
    user.save()
    return user


def reset_password(user: User) -> str:
    """Sets and returns a generated password. It signs the user out everywhere."""
    password = "-".join(
        "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(5)) for _ in range(4)
    )
    user.set_password(password)
    user.save(update_fields=["password"])
    return password


@transaction.atomic
def set_access(user: User, *, roles: Iterable[str], is_active: bool) -> None:
    """Disabling ends the person's sessions, tokens and links for good. It, or a lost role, frees their seats."""
    roles = sorted(set(roles))
    admins = User.objects.select_for_update().filter(roles__contains=[Role.ADMIN], is_active=True)
    if list(admins) == [user] and not (is_active and Role.ADMIN in roles):
        raise Refusal(f"{user.username} is the only admin. Make somebody else an admin first.")
    if not is_active or set(user.roles) - set(roles):
        free_seats(user)
    if not is_active:
        user.times_disabled += 1
        user.tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
        SignInLink.objects.filter(user=user).delete()
    user.roles, user.is_active = roles, is_active
    user.save(update_fields=["roles", "is_active", "times_disabled"])


def free_seats(user: User) -> int:
    """Puts the items that a person holds back in their queues, and returns their number."""
    return sum(int(count or 0) for _, count in seats_wanted_back.send(User, user=user))


def issue_token(user: User, name: str, scopes: Iterable[str]) -> tuple[ApiToken, str]:
    """The token's row, and its secret, which cannot be had again."""
    scopes = sorted(set(scopes))
    if not scopes or not set(scopes) <= set(Scope.values):
        raise Refusal(f"A token needs one or more of these scopes: {', '.join(Scope.values)}.")
    secret = f"wrb_{secrets.token_urlsafe(32)}"
    token = user.tokens.create(name=name[:100], scopes=scopes, digest=digest(secret), prefix=secret[:10])
    return token, secret


def revoke_token(token: ApiToken) -> None:
    ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now())


def invite(invited_by: User, note: str, roles: Iterable[str]) -> str:
    """The secret of a new invitation."""
    secret = secrets.token_urlsafe(32)
    Invitation.objects.create(
        invited_by=invited_by,
        note=note,
        roles=sorted(set(roles)),
        digest=digest(secret),
        expires_at=timezone.now() + INVITATION_LIFE,
    )
    return secret


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(accepted_by=None, expires_at__gt=timezone.now())


def find_invitation(secret: str, *, lock: bool = False) -> Invitation:
    found = open_invitations().filter(digest=digest(secret))
    if invitation := (found.select_for_update() if lock else found).first():
        return invitation
    raise Refusal("This invitation has been used, has expired or was withdrawn. Ask an admin for a new one.")


@transaction.atomic
def accept_invitation(secret: str, username: str, password: str, **details: Any) -> User:
    invitation = find_invitation(secret, lock=True)
    invitation.accepted_by = user = create_user(username, invitation.roles, password=password, **details)
    invitation.save(update_fields=["accepted_by"])
    return user


def issue_sign_in_link(user: User) -> str:
    """The secret of a new one-time link, which replaces the user's earlier ones."""
    if not user.is_active:
        raise Refusal(f"{user.username} is disabled, and so cannot sign in.")
    secret = secrets.token_urlsafe(24)
    SignInLink.objects.filter(user=user).delete()
    SignInLink.objects.create(user=user, digest=digest(secret), expires_at=timezone.now() + SIGN_IN_LINK_LIFE)
    return secret


def sign_in_link_user(secret: str, *, spend: bool) -> User:
    links = SignInLink.objects.filter(
        digest=digest(secret), expires_at__gt=timezone.now(), user__is_active=True
    )
    link = links.select_related("user").first()
    if link is None or (spend and not links.delete()[0]):
        raise Refusal("This sign-in link has been used or has expired. `wrb user link NAME` makes a new one.")
    return link.user
