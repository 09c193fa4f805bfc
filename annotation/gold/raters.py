"""Consent, conflicts, minutes and withdrawal."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from agentrun.runs.models import Run, StoredEpisode
from annotation.gold.holding import return_all
from annotation.gold.models import Campaign, Language, Member, Rater, Seen
from annotation.gold.resolution import resolve
from benchmark.evidence.partner_access import (
    barred_cubes,
)
from wrb_web.accounts.models import Invitation, Role, User

CONSENT_VERSION = 1
LONGEST_PAUSE_SECONDS = 120
RATING_ROLES = (Role.EXPERT, Role.AUDIENCE_RATER)


def consent(
    user: User,
    *,
    institution: str = "",
    specialities: Iterable[str] = (),
    languages: Iterable[str] = Language.values,
    conflicts: Iterable[str] = (),
) -> Rater:
    declared = {
        "institution": " ".join(institution.split()),
        "specialities": list(specialities),
        "languages": list(languages),
        "conflicts": sorted({name.strip() for name in conflicts} - {""}),
    }
    defaults = {**declared, "simulated": user.simulated, "consent_version": CONSENT_VERSION}
    return Rater.objects.update_or_create(user=user, defaults=defaults)[0]


def campaigns_for(rater: Rater) -> list[Campaign]:
    assert rater.user
    pooled = Q(specialities=[]) | Q(specialities__overlap=rater.specialities)
    found = Campaign.objects.filter(pooled, open=True).exclude(pk__in=seen_by(rater.user))
    return [
        campaign
        for campaign in found.select_related("rubric_version")
        if rater.user.may_act_as(Role.AUDIENCE_RATER if campaign.rubric.audience else Role.EXPERT)
    ]


def barred_episodes(rater: Rater) -> QuerySet[StoredEpisode]:
    """Their own work, their institution's, what they declared, and Partner data that is closed to them."""
    assert rater.user
    entered = ~Q(kind=Run.Kind.BUILT_IN)
    conflict = entered & Q(owner=rater.user)
    for name in filter(None, (*rater.conflicts, rater.institution)):
        people = (
            Q(owner__username__iexact=name) | Q(owner__name__iexact=name) | Q(owner__institution__iexact=name)
        )
        conflict |= Q(agent__iexact=name) | Q(model__iexact=name) | (entered & people)
    barred = Q(run__in=Run.objects.filter(conflict)) | Q(pk__in=seen_by(rater.user))
    barred |= Q(cube__in=barred_cubes(rater.user))
    return StoredEpisode.objects.filter(barred)


def legible_to(rater: Rater) -> Q:
    """Of seats: those whose item is no message, or one in a language that they read."""
    return Q(item__language__in=["", *rater.languages])


def seen_by(user: User) -> QuerySet[Seen, dict[str, object]]:
    return Seen.objects.filter(user=user).values("subject")  # type: ignore[return-value]


def note_seen(user: User, subjects: Iterable[object]) -> None:
    rows = [Seen(user=user, subject=str(subject)) for subject in set(subjects)]
    Seen.objects.bulk_create(rows, 2000, ignore_conflicts=True)


@transaction.atomic
def count_time(rater: Rater, campaign: Campaign) -> float:
    """Adds the seconds since their last sign of work, unless that was a pause. Two tabs share the one clock."""
    mine, now = Rater.objects.filter(pk=rater.pk), timezone.now()
    last = mine.select_for_update(no_key=True).values_list("active_at", flat=True).get()
    mine.update(active_at=now)
    seconds = (now - last).total_seconds() if last else 0
    if not 0 < seconds <= LONGEST_PAUSE_SECONDS:
        return 0
    Member.objects.filter(rater=rater, campaign=campaign).update(seconds=F("seconds") + seconds)
    return seconds


def minutes_of(rater: Rater) -> float:
    seconds = (*rater.memberships.values_list("seconds"), *rater.questions.values_list("seconds"))
    return sum(row[0] for row in seconds) / 60


@transaction.atomic
def withdraw(rater: Rater, *, with_labels: bool) -> None:
    """An account that was only for rating is emptied and closed. Any other just loses the link and the role."""
    user = rater.user
    assert user
    return_all(rater)
    rater.passes.update(draft={})
    rater.user, rater.institution = None, ""
    rater.conflicts, rater.specialities, rater.languages = [], [], []
    rater.withdrawn_at, rater.labels_withdrawn = timezone.now(), with_labels
    rater.save()
    # Under a new pseudonym they could take an item's other seat, so today's campaigns close to them.
    Seen.objects.filter(user=user, subject__in=rater.seats.values("item__subject_id")).delete()
    note_seen(user, Campaign.objects.values_list("pk", flat=True))
    user.roles = [role for role in user.roles if role not in RATING_ROLES]
    if not user.roles:
        user.username, user.is_active = f"withdrawn-{user.pk.hex}", False
        user.name = user.email = user.institution = ""
        user.set_unusable_password()
        user.sightings.all().delete()
        Invitation.objects.filter(accepted_by=user).update(note="")
    user.save()
    for item_id in rater.seats.order_by("item").values_list("item", flat=True) if with_labels else ():
        resolve(item_id)
