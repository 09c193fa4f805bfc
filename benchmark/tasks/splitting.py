"""Which family and split a decision belongs to. They follow from names and times, so all installations agree."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple, Protocol, TypeVar

from benchmark.contracts import protocol as rules
from benchmark.contracts.base import derive_seed


class Block(NamedTuple):
    """An event family, or with times one block of a stream."""

    name: str
    split: str
    starts_at: datetime | None = None
    ends_at: datetime | None = None


class _Dated(Protocol):
    @property
    def split(self) -> str: ...
    @property
    def starts_at(self) -> datetime | None: ...


FamilyT = TypeVar("FamilyT", bound=_Dated)


def _split_at(position: float, protocol: rules.Protocol) -> str:
    train, dev, _ = protocol.split_shares
    return "train" if position < train else "dev" if position < train + dev else "test"


def event_split(family: str, protocol: rules.Protocol) -> str:
    return _split_at(derive_seed("split", family) / 2**63, protocol)


def is_stream(
    times: Sequence[datetime], protocol: rules.Protocol, *, simulated: bool, continuous: bool
) -> bool:
    """Whether a cube with these decision times is cut into blocks."""
    return continuous or (not simulated and max(times) - min(times) > timedelta(days=protocol.family_days))


def stream_blocks(
    stream: str, first: datetime, last: datetime, protocol: rules.Protocol, known: Sequence[_Dated] = ()
) -> list[Block]:
    """The blocks that a stream needs, beside the known ones, to cover `first` to `last`.

    Train, dev and test follow each other. Blocks that are added later are test, and earlier ones train.
    """
    length = timedelta(days=protocol.family_days)
    anchor = known[0].starts_at if known and known[0].starts_at else first.replace(hour=0, minute=0, second=0)
    numbers = range(min((first - anchor) // length, 0), (last - anchor) // length + 1)
    blocks = []
    for number in numbers:
        if number < 0 or number >= len(known):
            start = anchor + number * length
            position = float(number > 0) if known else (number + 0.5) / len(numbers)
            blocks.append(
                Block(f"{stream}/{start:%Y-%m-%d}", _split_at(position, protocol), start, start + length)
            )
    return blocks


def family_at(blocks: Sequence[FamilyT], moment: datetime, protocol: rules.Protocol) -> tuple[FamilyT, str]:
    """The family and split of a decision. One whose truth would reach into the next split is in `buffer`."""

    def block_at(time: datetime) -> FamilyT:
        return blocks[max(bisect_right(blocks, time, key=lambda block: block.starts_at or time) - 1, 0)]

    family, later = block_at(moment), block_at(moment + timedelta(hours=protocol.split_gap_hours))
    return family, family.split if later.split == family.split else "buffer"
