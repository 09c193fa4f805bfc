"""Gives a cube its families, and each family its split."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet

from benchmark.contracts.protocol import Protocol
from benchmark.evidence.models import EventCube
from benchmark.tasks import splitting
from benchmark.tasks.models import Family, Split


def is_stream(cube: EventCube, times: Sequence[datetime], protocol: Protocol) -> bool:
    return splitting.is_stream(times, protocol, simulated=cube.simulated, continuous=cube.continuous)


def _named(name: str) -> QuerySet[Family]:
    return Family.objects.filter(Q(name=name) | Q(stream=name))


def is_used(name: str) -> bool:
    """Whether a task rests on the event family or stream of this name."""
    return _named(name).filter(tasks__isnull=False).exists()


def forget_families(name: str) -> None:
    """Of an event or stream that is not used, with the restrictions that they brought."""
    cubes = EventCube.objects.filter(family=name)
    if Family.objects.filter(name=name, split=Split.TEST).exists():
        cubes.update(restricted=False)
    cubes.update(restricted_from=None)
    _named(name).delete()


class Families:
    """The families of one cube, made if need be so as to cover `times`."""

    def __init__(self, cube: EventCube, times: Sequence[datetime], protocol: Protocol) -> None:
        self.protocol = protocol
        stream = is_stream(cube, times, protocol) or Family.objects.filter(stream=cube.family).exists()
        with transaction.atomic():
            EventCube.objects.select_for_update().get(pk=cube.pk)
            if stream and not Family.objects.filter(name=cube.family).exists():
                self.blocks = _blocks(cube, min(times), max(times), protocol)
            else:
                self.blocks = [event_family(cube, protocol)]

    def at(self, moment: datetime) -> tuple[Family, str]:
        return splitting.family_at(self.blocks, moment, self.protocol)


def event_family(cube: EventCube, protocol: Protocol, split: Split | None = None) -> Family:
    """The split follows from the family's name, so it is the same on every installation.

    `split` chooses another, for as long as the family has no tasks.
    """
    if split and not is_used(cube.family):
        forget_families(cube.family)
    drawn = split or splitting.event_split(cube.family, protocol)
    family, _ = Family.objects.get_or_create(name=cube.family, defaults={"split": drawn})
    if family.split == Split.TEST:
        EventCube.objects.filter(family=cube.family).update(restricted=True)
    return family


def _blocks(cube: EventCube, first: datetime, last: datetime, protocol: Protocol) -> list[Family]:
    known = list(Family.objects.filter(stream=cube.family).order_by("starts_at"))
    added = splitting.stream_blocks(cube.family, first, last, protocol, known)
    new = [Family(stream=cube.family, **block._asdict()) for block in added]
    Family.objects.bulk_create(new, ignore_conflicts=True)
    blocks = list(Family.objects.filter(stream=cube.family).order_by("starts_at"))
    hidden_from = next((block.starts_at for block in blocks if block.split == Split.TEST), None)
    EventCube.objects.filter(family=cube.family).update(restricted_from=hidden_from)
    return blocks
