"""Sealing systems and submitting them."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from agentrun.runs import services
from agentrun.runs.models import Run, StoredEpisode
from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import EventCube, Sighting
from benchmark.evidence.partner_access import (
    barred_cubes,
)
from benchmark.partners.services import log_access
from benchmark.tasks.models import TaskSet
from wrb_web.accounts.models import User
from wrb_web.leaderboard import disclosure
from wrb_web.leaderboard.models import Offering, Quota, Submission, System

QUOTA_PERIOD = timedelta(days=30)


def seal(system: System) -> None:
    System.objects.filter(pk=system.pk, sealed_at=None).update(sealed_at=timezone.now())
    system.refresh_from_db()


def open_offerings(user: User) -> QuerySet[Offering]:
    """One with Partner data is offered to those who belong to a group for each of its Partner cubes."""
    barred = barred_cubes(user)
    return (
        Offering.objects.filter(open=True)
        .exclude(task_set__tasks__cube__in=barred)
        .select_related("task_set")
    )


def submissions_left(user: User) -> int:
    quota = Quota.objects.filter(user=user).values_list("submissions", flat=True).first()
    recent = Submission.objects.filter(
        system__owner=user, season=None, created_at__gte=timezone.now() - QUOTA_PERIOD
    )
    return max((Quota.DEFAULT if quota is None else quota) - recent.count(), 0)


def run_of(system: System, task_set: TaskSet | None, details: dict[str, Any], **options: Any) -> Run:
    declared = {
        name: getattr(system, name) for name in ("container_digest", "model_snapshot", "prompts_sha256")
    }
    settings = services.RunSettings.model_validate({"agent": system.name, "memory": system.memory, **options})
    details = {"system": declared, "model_class": system.model_class, **details}
    return services.create_run(system.owner, settings, task_set, kind=Run.Kind.OUTSIDE, details=details)


def submit(system: System, offering: Offering) -> Submission:
    """Returns the system's earlier submission if it has one, so that a retry resumes the same run."""
    if system.sealed_at is None:
        raise Refusal(f"seal {system} first: a system is fixed before it meets any task")
    with transaction.atomic():
        owner = User.objects.select_for_update(no_key=True).get(pk=system.owner_id)
        # A release under way finishes first, so that no run starts after it.
        Offering.objects.select_for_update(no_key=True).get(pk=offering.pk)
        if earlier := system.submissions.filter(offering=offering).first():
            return earlier
        if not open_offerings(owner).filter(pk=offering.pk).exists():
            raise Refusal(f"{offering} is not open to you")
        if not submissions_left(owner):
            raise Refusal("your quota of submissions for these 30 days is used; an admin can raise it")
        cubes = EventCube.objects.filter(tasks__sets=offering.task_set).distinct()
        met = Run.objects.filter(
            ~Q(kind=Run.Kind.BUILT_IN),
            owner=owner,
            episodes__family__tasks__sets=offering.task_set,
            episodes__length__gt=0,
        )
        pending = Submission.objects.filter(system__owner=owner, offering__task_set=offering.task_set)
        seen = (
            met.exists() or pending.exists() or Sighting.objects.filter(user=owner, cube__in=cubes).exists()
        )
        details = {"unranked": "Its team had already met these cases"} if seen else {}
        if disclosure.answers_are_out(offering.task_set):
            details = {"unranked": "The answers to these cases were already public"}
        run = run_of(
            system,
            offering.task_set,
            details,
            budget=offering.budget,
            mode=offering.mode,
            fault=offering.fault,
        )
        services.plan_episodes(run)
        for cube in cubes.filter(partner_groups__isnull=False):
            log_access(owner, cube)
        return Submission.objects.create(system=system, offering=offering, run=run)


def aggregates(submission: Submission) -> dict[str, Any] | None:
    """The scores that its team may know by now."""
    return disclosure.scores_for_team(submission)


def newest_with_progress(count: int) -> QuerySet[Submission]:
    """Submissions to offerings, each with `closed`, its number of episodes played. For admins."""
    unclosed = StoredEpisode.objects.filter(run=OuterRef("run")).exclude(state="closed").order_by()
    left = Subquery(unclosed.values("run").annotate(count=Count("pk")).values("count"))
    made = Submission.objects.exclude(offering=None).select_related("offering", "system__owner", "run")
    return made.defer("run__summary").annotate(closed=F("run__planned") - Coalesce(left, 0))[:count]
