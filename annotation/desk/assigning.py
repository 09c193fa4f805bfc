"""Which case a forecaster may have next."""

import random
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from agentrun.runs.models import Run, StoredEpisode
from agentrun.runs.services import new_episode
from annotation.desk.models import Assignment, Forecaster, Study, StudyCase
from annotation.desk.studies import run_for
from benchmark.evidence.models import EventCube, Sighting
from benchmark.evidence.partner_access import (
    barred_cubes,
)
from benchmark.evidence.services import record_sighting
from wrb_web.accounts.models import User


def studies_of(user: User) -> QuerySet[Study]:
    return Study.objects.filter(Q(open_to_all=True) | Q(forecasters=user), closed=False).distinct()


def languages_of(user: User) -> list[str]:
    return Forecaster.objects.filter(user=user).values_list("languages", flat=True).first() or ["en"]


def _saw_more(user: User) -> Exists:
    """Later data or truth of the case's weather, in any cube of its family and any part of the product."""
    later = Q(up_to=None) | Q(up_to__gt=OuterRef("decision_time"))
    return Exists(Sighting.objects.filter(later, user=user, cube__family=OuterRef("cube__family")))


def eligible(user: User, study: Study | None = None) -> QuerySet[StudyCase]:
    """A case must be later than all that they have worked in its storm or stream, which also rules out its twin."""
    cases = StudyCase.objects.filter(study__in=[study] if study else studies_of(user).filter(practice=False))
    if study and study.practice:
        return cases
    mine = StoredEpisode.objects.filter(
        ~Q(run__kind=Run.Kind.BUILT_IN), ~Q(state="planned") | Q(run__kind=Run.Kind.PERSON), run__owner=user
    )
    worked = Exists(
        mine.filter(cube__family=OuterRef("cube__family"), decision_time__gte=OuterRef("decision_time"))
    )
    writable = Q(language__in=["", *languages_of(user)])
    return cases.filter(~_saw_more(user), ~worked, writable).exclude(cube__in=barred_cubes(user))


def has_seen_more(assignment: Assignment) -> bool:
    return StudyCase.objects.filter(_saw_more(assignment.user), pk=assignment.case_id).exists()


def open_assignment(user: User) -> Assignment | None:
    return Assignment.objects.filter(user=user).exclude(episode__state=StoredEpisode.State.CLOSED).first()


@transaction.atomic
def assign(user: User, study: Study) -> Assignment | None:
    """One of the cases that have been given out least, at random; of those in its family, the earliest."""
    Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    if unfinished := open_assignment(user):
        return unfinished
    if not (
        cases := list(
            eligible(user, study).annotate(given=Count("assignments")).select_related("study", "cube")
        )
    ):
        return None
    fewest = min(case.given for case in cases)
    random.shuffle(least := [case for case in cases if case.given == fewest])
    case = min(
        (case for case in least if case.cube.family == least[0].cube.family),
        key=lambda case: case.decision_time,
    )
    run = run_for(
        case,
        owner=user,
        kind=Run.Kind.PERSON,
        agent="A forecaster",
        practice=study.practice,
        task_set=None if study.practice else study.task_set,
    )
    run.save()
    episode = new_episode(run, 0, case.stored_tasks())
    episode.deadline = timezone.now() + timedelta(minutes=study.minutes)
    episode.save()
    record_sighting(user, case.cube, case.decision_time)
    return Assignment.objects.create(user=user, case=case, episode=episode)


def cases_at_stake(user: User, cube: EventCube) -> int:
    """How many cases a look at this cube's truth would cost the person."""
    return eligible(user).filter(cube__family=cube.family).count()
