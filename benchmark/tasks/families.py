"""Gives a cube its families, and each family its split."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet

from benchmark.contracts.base import derive_seed
from benchmark.contracts.protocol import Protocol
from benchmark.evidence.models import EventCube
from benchmark.tasks.models import Family, Split


def _split_at(position: float, protocol: Protocol) -> Split:
    train, dev, _ = protocol.split_shares
    return Split.TRAIN if position < train else Split.DEV if position < train + dev else Split.TEST


def is_stream(cube: EventCube, times: Sequence[datetime], protocol: Protocol) -> bool:
    long = not cube.simulated and max(times) - min(times) > timedelta(days=protocol.family_days)
    return cube.continuous or long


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
        """The family and split of a decision. One whose truth would reach into the next split is in neither."""
        family = self._block(moment)
        later = self._block(moment + timedelta(hours=self.protocol.split_gap_hours))
        return family, family.split if later.split == family.split else Split.BUFFER

    def _block(self, moment: datetime) -> Family:
        index = bisect_right(self.blocks, moment, key=lambda block: block.starts_at or moment)
        return self.blocks[max(index - 1, 0)]


def event_family(cube: EventCube, protocol: Protocol, split: Split | None = None) -> Family:
    """The split follows from the family's name, so it is the same on every installation.

    `split` chooses another, for as long as the family has no tasks.
    """
    if split and not is_used(cube.family):
        forget_families(cube.family)
    drawn = split or _split_at(derive_seed("split", cube.family) / 2**63, protocol)
    family, _ = Family.objects.get_or_create(name=cube.family, defaults={"split": drawn})
    if family.split == Split.TEST:
        EventCube.objects.filter(family=cube.family).update(restricted=True)
    return family


def _blocks(cube: EventCube, first: datetime, last: datetime, protocol: Protocol) -> list[Family]:
    """Train, dev and test follow each other. Blocks that come later are test, and earlier ones train."""
    length = timedelta(days=protocol.family_days)
    known = list(Family.objects.filter(stream=cube.family).order_by("starts_at"))
    anchor = known[0].starts_at if known and known[0].starts_at else first.replace(hour=0, minute=0, second=0)
    numbers = range(min((first - anchor) // length, 0), (last - anchor) // length + 1)
    new = []
    for number in numbers:
        if number < 0 or number >= len(known):
            start = anchor + number * length
            position = (number + 0.5) / len(numbers) if not known else float(number > 0)
            name, split = f"{cube.family}/{start:%Y-%m-%d}", _split_at(position, protocol)
            new.append(
                Family(name=name, split=split, stream=cube.family, starts_at=start, ends_at=start + length)
            )
    Family.objects.bulk_create(new, ignore_conflicts=True)
    blocks = list(Family.objects.filter(stream=cube.family).order_by("starts_at"))
    hidden_from = next((block.starts_at for block in blocks if block.split == Split.TEST), None)
    EventCube.objects.filter(family=cube.family).update(restricted_from=hidden_from)
    return blocks
