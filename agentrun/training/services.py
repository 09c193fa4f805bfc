"""Starting a training, and finding its fit."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from django.db import transaction
from pydantic import TypeAdapter

from agentrun.training.models import Training
from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import EventCube
from benchmark.evidence.partner_access import (
    without_partner_data,
)
from benchmark.evidence.services import find_cubes
from benchmark.tasks.models import Family, Split
from wrb_web.accounts.models import User
from wrb_web.jobs import services as jobs
from wrb_web.jobs.groups import JobGroup

if TYPE_CHECKING:
    from agentrun.controller.bayes.fit import BayesFit
    from agentrun.controller.fit import Fit

FEWEST_FAMILIES = 3
MORE_DATA = "add data, such as with `wrb simulate --cube practice --events 60`"


def start_training(owner: User, cubes: Sequence[str] = (), seed: int = 0) -> Training:
    """Queues a replay of each cube that may have training families. The last to end queues the fit."""
    held_out = Family.objects.filter(stream="").exclude(split=Split.TRAIN).values("name")
    # Everybody's runs use the fit, so Partner data stays out of it.
    found = without_partner_data(EventCube.objects.exclude(family__in=held_out))
    if cubes:
        found = found.filter(pk__in=[cube.pk for cube in find_cubes(cubes)])
    if not (names := sorted(found.values_list("name", flat=True))):
        raise Refusal(f"no cube has a family in the training split; {MORE_DATA}")
    with transaction.atomic():
        training = Training.objects.create(owner=owner, seed=seed, parts=len(names))
        parts = (
            (f"Replay {name} for training", {"training_id": training.pk, "cube": name}) for name in names
        )
        JobGroup(training).fan_out("training.replay", parts)
    return training


def wait_for_training(training: Training, watcher: jobs.Watcher) -> Training:
    group = JobGroup(training)
    try:
        group.wait(lambda *_: watcher(training.replays.count(), training.parts, "Cubes replayed"))
    finally:
        group.cancel()
    training.refresh_from_db()
    return training


def newest_training() -> Training | None:
    return Training.objects.exclude(version=None).defer("document").order_by("-version").first()


@lru_cache(maxsize=4)
def load_fit(sha256: str) -> "Fit | BayesFit":
    """The shipped fit, or a stored one of either protocol."""
    from agentrun.controller.bayes.fit import BayesFit, shipped_fit, shipped_sha256
    from agentrun.controller.fit import Fit

    if sha256 == shipped_sha256():
        return shipped_fit()
    if not (training := Training.objects.filter(sha256=sha256).first()):
        raise Refusal("this run began with the fit of another release; start a new run")
    return TypeAdapter(Fit | BayesFit).validate_json(training.document)
