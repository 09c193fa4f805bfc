"""The cubes and the fitted controller that an experiment plays with. It makes those that are missing."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.db import connection

from agentrun.training.models import Training
from agentrun.training.services import newest_training, start_training
from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import EventCube
from benchmark.tasks.models import ProtocolVersion, Split
from wrb_web.accounts.models import User
from wrb_web.experiments.plan import Data, Plan
from wrb_web.jobs import services as jobs
from wrb_web.jobs.groups import JobGroup, work_through

if TYPE_CHECKING:
    from benchmark.suites.suite import Suite
    from wrb_web.leaderboard.items import CubeFacts

# Seeds far from the small numbers that people give `wrb simulate`, so that the weather is new.
_SEEDS = {"train": 9011, "dev": 9022, "test": 9033}


def data_of(cube: EventCube, facts: "CubeFacts") -> Data:
    return "simulated" if cube.simulated else "assumed" if facts.axes["availability"] == "assumed" else "real"


class Materials:
    def __init__(self, plan: Plan, owner: User, job: jobs.JobContext) -> None:
        self.plan, self.size, self.owner, self.job = plan, plan.size, owner, job
        self.protocol = ProtocolVersion.objects.get(number=plan.protocol)
        self.training: Training | None = None
        self.remembered: dict[object, Any] = {}

    @cached_property
    def suite(self) -> "Suite":
        from benchmark.suites.cache import open_suite

        assert self.plan.suite
        suite = open_suite(self.plan.suite.name, progress=self.job.progress)
        if suite.digest != self.plan.suite.digest:
            raise Refusal(
                f"{suite.name} has another digest than when this plan was registered; start a new experiment"
            )
        return suite

    @cached_property
    def _registered(self) -> list[EventCube]:
        return list(EventCube.objects.filter(name__in=self.plan.cubes))

    def facts(self, cube: EventCube) -> "CubeFacts":
        from wrb_web.leaderboard.items import cube_facts

        if cube.pk not in self.remembered:
            self.remembered[cube.pk] = cube_facts(cube)
        return self.remembered[cube.pk]  # type: ignore[no-any-return]

    def held(self, data: Data) -> list[EventCube]:
        """The registered cubes of this kind."""
        return [cube for cube in self._registered if data_of(cube, self.facts(cube)) == data]

    def cubes(self, data: Data, *, streams: bool = False) -> list[EventCube]:
        if (held := self.held(data)) or data != "simulated":
            return held
        if streams:
            return [self.stream(self.size.stream_days)]
        return self.events(self.size.split, self.size.events)

    def events(self, split: str, count: int) -> list[EventCube]:
        """Simulated events that all lie in one split, so that none is made in vain."""
        from benchmark.evidence.simulation import simulate
        from benchmark.tasks.families import event_family

        if (split, count) not in self.remembered:
            cubes = simulate(
                f"experiment-{split}",
                events=count,
                seed=_SEEDS[split],
                progress=lambda done, total: self.job.progress(done, total, f"Simulating {split} events"),
            )
            for cube in cubes:
                event_family(cube, self.protocol.rules, Split(split))
            self.remembered[split, count] = list(EventCube.objects.filter(pk__in=[cube.pk for cube in cubes]))
        return self.remembered[split, count]  # type: ignore[no-any-return]

    def stream(self, days: int) -> EventCube:
        """A simulated stream whose blocks all lie in the size's split."""
        from benchmark.evidence.simulation import simulate_stream
        from benchmark.tasks.families import Families, forget_families, is_used
        from benchmark.tasks.models import Footprint

        split = self.size.split
        self.job.progress(0, 0, "Simulating a stream")
        cube = simulate_stream(f"experiment-{split}-stream-{days}", days=days, seed=_SEEDS[split])
        if not is_used(cube.family):
            span = Footprint.objects.values_list("first_decision", "last_decision").get(cube=cube)
            shares = (0, 1, 0) if split == "dev" else (0, 0, 1)
            forget_families(cube.family)
            Families(
                cube,
                list(filter(None, span)),
                self.protocol.rules.model_copy(update={"split_shares": shares}),
            )
        cube.refresh_from_db()
        return cube


def newest_fit(materials: Materials) -> Training:
    """The full size does not make do with a fit from fewer families than it would simulate."""
    size, newest = materials.size, newest_training()
    full = size.split == "test"
    if newest and newest.card:
        families = newest.card["simulated_families"] + newest.card["real_families"]
        if not full or families >= size.training_events:
            return newest
    own = [cube.name for cube in materials.events("train", size.training_events)]
    training = start_training(materials.owner, () if full else own)
    group = JobGroup(training)
    try:
        work_through(
            training.jobs.all(),
            lambda: materials.job.progress(
                training.replays.count(), training.parts + 1, "Training the controller"
            ),
        )
        if stopped := group.first_stopped():
            jobs.result_of(stopped)
    finally:
        group.cancel()
    training.refresh_from_db()
    return training


@contextmanager
def one_at_a_time(
    job: jobs.JobContext,
    work: str,
    waiting: str = "Waiting for another experiment's data",
) -> Iterator[None]:
    """Experiments that start together would otherwise each simulate and train."""
    with connection.cursor() as cursor:
        while True:
            cursor.execute("SELECT pg_try_advisory_lock(hashtext(%s))", [work])
            if cursor.fetchone()[0]:
                break
            job.progress(0, 0, waiting)
            time.sleep(1)
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(hashtext(%s))", [work])
