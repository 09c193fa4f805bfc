import uuid
from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Lower


class Role(models.TextChoices):
    FORECASTER = "forecaster"
    EXPERT = "expert"
    AUDIENCE_RATER = "audience_rater", "Audience rater"
    RESEARCHER = "researcher"
    ANALYST = "analyst"
    ADMIN = "admin"


class Scope(models.TextChoices):
    """What a token may do, within what its owner's roles allow."""

    READ = "read", "read: look things up"
    WRITE = "write", "write: start and change things"
    EPISODES = "episodes", "episodes: answer tasks as an agent"


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username__iexact=username)


class User(AbstractBaseUser):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    username = models.CharField(max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    name = models.CharField("full name", max_length=200, blank=True)
    email = models.EmailField(blank=True)
    institution = models.CharField(max_length=200, blank=True)
    roles = ArrayField(models.CharField(max_length=20, choices=Role.choices), default=list, blank=True)
    simulated = models.BooleanField(default=False, help_text="A program that stands in for a person.")
    is_active = models.BooleanField("may sign in", default=True)
    times_disabled = models.PositiveIntegerField(default=0, db_default=0, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects: ClassVar[UserManager] = UserManager()
    USERNAME_FIELD = "username"

    class Meta:
        ordering = ["username"]
        constraints = [
            models.UniqueConstraint(
                Lower("username"),
                name="username_unique_in_any_case",
                violation_error_message="That username is taken.",
            ),
            models.CheckConstraint(condition=models.Q(roles__contained_by=Role.values), name="known_roles"),
        ]

    def __str__(self) -> str:
        return self.name or self.username

    def _get_session_auth_hash(self, secret: str | None = None) -> str:
        """A session lasts while this stays the same. So it ends for good when the account is disabled."""
        of_password: str = super()._get_session_auth_hash(secret)  # type: ignore[misc]
        return f"{of_password}-{self.times_disabled}" if self.times_disabled else of_password

    def has_role(self, *roles: str) -> bool:
        """Holds one of these very roles. Being an admin does not make somebody an expert."""
        return any(role in self.roles for role in roles)

    def may_act_as(self, *roles: str) -> bool:
        """Holds one of the roles, or is an admin."""
        return self.has_role(Role.ADMIN, *roles)

    @property
    def is_admin(self) -> bool:
        return self.has_role(Role.ADMIN)

    @property
    def role_labels(self) -> list[str]:
        return [role.label for role in Role if role in self.roles]


class SecretHolder(models.Model):
    """A row that a random secret unlocks. Only the secret's SHA-256 is kept."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class ApiToken(SecretHolder):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    prefix = models.CharField(max_length=12, help_text="The secret's first characters, to tell tokens apart.")
    scopes = ArrayField(models.CharField(max_length=20, choices=Scope.choices))
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-created_at"]


class Invitation(SecretHolder):
    invited_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    note = models.CharField(max_length=200)
    roles = ArrayField(models.CharField(max_length=20, choices=Role.choices))
    expires_at = models.DateTimeField()
    accepted_by = models.OneToOneField(User, models.PROTECT, null=True, related_name="invitation")

    class Meta:
        ordering = ["-created_at"]

    @property
    def role_labels(self) -> list[str]:
        return [role.label for role in Role if role in self.roles]


class SignInLink(SecretHolder):
    """Signs one person in, once."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()


class SignInAttempt(models.Model):
    """A recent attempt that has not succeeded. In the database, so that all web processes count together."""

    username = models.CharField(max_length=150, db_index=True)
    address = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(auto_now_add=True, db_index=True)
