"""Who may learn a hidden result, and when. Pages, the API, commands, bundles and `publish` all ask here.

Until an offering's scores are released, its teams learn nothing and its runs cannot be published. After that,
a team and the readers of a version learn aggregates. One task's own figures, answer and ledger come out only
when a version's answers are released.

The run viewer and the episode API never show a hidden run's results to anybody but an admin.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from agentrun.runs.models import Result, Run, StoredEpisode
from agentrun.runs.services import give_up
from benchmark.contracts.errors import Refusal
from benchmark.ranking.boards import Json
from benchmark.ranking.withholding import without_figures
from benchmark.tasks.models import TaskSet
from wrb_web.leaderboard.items import PEOPLE
from wrb_web.leaderboard.models import Offering, Release, Submission, Version

UNRELEASED = Q(submission__offering__released=False) | Q(
    submission__season__isnull=False, submission__season__closed_at=None
)
"""Of runs."""
_BARS = {
    "is an experiment's": ~Q(experiment=""),
    "is spoiled: its forecaster saw later data": Q(spoiled=True),
    "is a simulated person's": Q(kind=Run.Kind.PERSON, owner__simulated=True),
    "is a submission whose scores are not released": UNRELEASED,
}


def publishable_runs() -> QuerySet[Run]:
    """The finished runs that nothing bars from a version."""
    runs = Run.objects.filter(state=Run.State.FINISHED)
    for bar in _BARS.values():
        runs = runs.exclude(pk__in=Run.objects.filter(bar).values("pk"))
    return runs.select_related("task_set__protocol", "owner")


def barred_runs(runs: Sequence[Run]) -> Iterator[str]:
    """Every run may be disclosed"""
    for reason, bar in _BARS.items():
        for run in Run.objects.filter(bar, pk__in=[run.pk for run in runs]):
            yield f"{run} {reason}"


def scores_for_team(submission: Submission) -> dict[str, Any] | None:
    """All that a team learns of hidden tasks, and only after release. An open set hides nothing."""
    is_practice = bool(submission.offering and not submission.offering.task_set.hidden)
    return submission.run.headline if submission.released or is_practice else None


def is_open(item: Mapping[str, Any], version: Version) -> bool:
    """Whether an item's answer and ledger may be read. A person's own work never may."""
    return item["entry"] != PEOPLE and (not item["hidden"] or version.release.labels_public_at is not None)


def as_disclosed(item: Any, version: Version) -> Json:
    """An item of a version with only what its readers may know by now."""
    if is_open(item, version):
        return dict(item)
    item = {**item, "answer": None, "products": {}}
    # A person's item is marked hidden even on an open task, so the card says whether there is anything to hide.
    has_secrets = item["entry"] != PEOPLE or version.document["card"]["hidden_tasks"]
    return without_figures(item) if has_secrets and not version.release.labels_public_at else item


def as_exported(item: Any, version: Version) -> Json:
    """A version that was published before figures were withheld keeps the bytes of the bundles that went out."""
    if "hidden_means" in version.document or is_open(item, version):
        return as_disclosed(item, version)
    return {**item, "answer": None, "products": {}}


def check_playable(run: Run) -> None:
    """Refuses to go on with a submission while its offering is closed."""
    if offering := Offering.objects.filter(submissions__run=run, open=False).first():
        then = (
            "What was left undone has timed out" if offering.released else "You can go on if it is reopened"
        )
        raise Refusal(f"the offering {offering} is closed. {then}")


@transaction.atomic
def release_scores(offering: Offering) -> None:
    """Closes an offering for good, and times out what its teams have left undone."""
    Offering.objects.filter(pk=offering.pk).update(open=False, released=True)
    finish_released_runs()


def finish_released_runs() -> None:
    """Queues the end of each run that is still under way although its offering's scores are out."""
    for run in Run.objects.filter(submission__offering__released=True, state=Run.State.RUNNING):
        give_up(run)


def release_answers(version: Version) -> None:
    """Opens a version's hidden items for good, unless a team may still be tested on that weather."""
    families = StoredEpisode.objects.filter(run__versions=version).values("family")
    pending = Offering.objects.filter(
        released=False, task_set__hidden=True, task_set__tasks__family__in=families
    )
    if names := sorted(set(pending.values_list("name", flat=True))):
        raise Refusal(
            f"the answers of {version} would give away tasks of {', '.join(names)}; "
            "close that offering and release its scores first"
        )
    Release.objects.filter(version=version, labels_public_at=None).update(labels_public_at=timezone.now())


def answers_are_out(task_set: TaskSet) -> bool:
    """Whether a version has released the answers of some of this hidden set's weather."""
    released = Result.objects.filter(run__versions__release__labels_public_at__isnull=False)
    return task_set.hidden and released.filter(family__in=task_set.tasks.values("family")).exists()
