"""Which decision times and tasks a run takes. The server and `agentrun.evaluate` both choose here."""

import random
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Literal, NamedTuple, Protocol, TypeVar

from pydantic import Field, NonNegativeInt, PositiveInt

from benchmark.contracts import protocol as rules
from benchmark.contracts.base import Record, UtcTime, derive_seed, iso
from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import TIMELESS
from benchmark.contracts.snapshot import Cube
from benchmark.contracts.task import TRACKS, Mode, Track
from benchmark.tasks.choosing import SampleName
from benchmark.tasks.episodes import TaskT, group_tasks, spread

Progress = Callable[[int, int, str], None]
_SNAPSHOTS_FOR_A_LIMIT = 60


class Selection(Record):
    cubes: tuple[str, ...] = ()
    suite: str = Field("", exclude_if=lambda name: not name)
    """In place of cubes. A suite brings its own tasks and protocol."""
    draw: NonNegativeInt = Field(0, exclude_if=lambda number: not number)
    tracks: tuple[Track, ...] = ()
    """Empty means all, here and for splits."""
    splits: tuple[str, ...] = ()
    at: UtcTime | None = None
    every_time: bool = False
    limit: PositiveInt | None = None
    """Of episodes."""
    seed: int = 0
    mode: Mode = "oracle"
    protocol: Literal[1, 2] = Field(1, exclude_if=lambda number: number == 1)
    sample: SampleName = "all"
    tags: tuple[str, ...] = ()
    """Only cases with one of these outcome tags, which makes the sample a diagnostic."""
    hold_out: tuple[str, ...] = ()
    """Each as AXIS=VALUE."""
    faults: tuple[str, ...] = ()
    """Those that the run injects, which count toward a held-out combination."""

    @property
    def protocol_format(self) -> int:
        return 2 if self.suite else self.protocol

    def check(self) -> None:
        """Refuses options that contradict each other."""
        if self.draw and not self.suite:
            raise Refusal("only a suite has draws")
        if self.suite and (self.at or self.every_time or self.tags or self.hold_out):
            raise Refusal("a suite brings its own tasks: choose among them by split, track, sample and limit")
        if self.suite and len(self.splits) > 1:
            raise Refusal("a suite is played one split at a time")


class DecisionTime(NamedTuple):
    time: datetime
    tracks: tuple[Track, ...]
    thinning: float
    """One in this many of the cube's decision times was drawn."""


class Clocks:
    """When each track of one cube decides."""

    def __init__(self, cube: Cube, protocol: rules.Protocol, selection: Selection) -> None:
        from benchmark.tracks import registry

        self.protocol, self.selection, self.tracks = protocol, selection, selection.tracks or TRACKS
        self.of_track = {track: set(registry.decision_times(cube, protocol, {track})) for track in TRACKS}
        own = sorted(set().union(*(self.of_track[track] for track in self.tracks)))
        self.wanted = [selection.at] if selection.at else own
        self.span = sorted(set().union(*self.of_track.values())) or self.wanted
        """The times that the cube's families must cover, whatever is selected."""

    def draw(self, cube_name: str, split_at: Callable[[datetime], str]) -> list[DecisionTime]:
        """The wanted times in the selection's splits: all, or a seeded sample of the protocol's size."""
        selection, most = self.selection, self.protocol.max_decision_times
        times = [time for time in self.wanted if not selection.splits or split_at(time) in selection.splits]
        in_all = len(times)
        if in_all > most and not selection.every_time:
            times = sorted(random.Random(derive_seed(selection.seed, cube_name)).sample(times, most))
        together = selection.at or selection.mode == "chain"
        return [
            DecisionTime(
                time,
                tuple(t for t in self.tracks if together or time in self.of_track[t]),
                in_all / len(times),
            )
            for time in times
        ]


class _Decision(Protocol):
    @property
    def tracks(self) -> tuple[Track, ...]: ...


DecisionT = TypeVar("DecisionT", bound=_Decision)


def gather(
    decisions: Iterable[DecisionT],
    pose: Callable[[Sequence[DecisionT]], Iterable[tuple[DecisionT, list[TaskT]]]],
    selection: Selection,
    progress: Progress,
    *,
    at_once: int,
) -> list[TaskT]:
    """The tasks of all the decisions; or, under a limit, of as few as give a well-spread sample.

    `pose` gives the tasks of each decision that it takes. Without a limit it is handed `at_once` at a time.
    """
    waiting, limit = list(decisions), selection.limit
    if limit:
        random.Random(selection.seed).shuffle(waiting)
        at_once = 1
    tasks: list[TaskT] = []
    tried: set[Track] = set()
    snapshots = episodes = 0
    for done in range(0, len(waiting), at_once):
        if at_once > 1 or done % max(len(waiting) // 100, 1) == 0:
            progress(done, len(waiting), "Building tasks")
        # One snapshot can give dozens of tasks, but a sample from a single one says little.
        enough = limit and snapshots >= min(limit / 4, _SNAPSHOTS_FOR_A_LIMIT) and episodes >= limit
        # Past the limit, only a track that is still untried is worth building, such as T2 among nowcasts.
        if enough and tried.issuperset(waiting[done].tracks):
            continue
        for decision, posed in pose(waiting[done : done + at_once]):
            tried.update(decision.tracks)
            tasks += posed
            snapshots += bool(posed)
            episodes += len(group_tasks(posed, selection.mode, selection.protocol))
    groups = group_tasks(tasks, selection.mode, selection.protocol)
    return spread(groups, limit) if limit else [task for group in groups for task in group]


def why_none(cubes: Iterable[Cube], selection: Selection) -> str:
    """Says why a selection gave no task."""
    what = f"{' or '.join(selection.tracks)} tasks".strip()
    when = f" at {iso(selection.at)}" if selection.at else ""
    opening = f"{', '.join(selection.cubes)} gives no {what}{when}"
    held = [item for cube in cubes for item in cube.truth().objects()]
    arrivals = [item.available_time for item in held if item.available_time and item.valid_time != TIMELESS]
    if not arrivals:
        return f"{opening}: all its objects are retrospective_only. Give them a latency, such as with --latency 5min"
    if selection.sample != "all" or selection.tags or selection.hold_out:
        return f"{opening} under this sample, tag or hold-out; `wrb splits --cube NAME` counts its cases"
    if selection.splits:
        opening += (
            f" in the split {' or '.join(selection.splits)}. A few events may all fall in other splits, as "
            "`wrb splits --cube NAME` shows: add events, or choose another split or a task set"
        )
    return (
        f"{opening}. Its evidence arrives from {iso(min(arrivals))} to {iso(max(arrivals))}. "
        "A nowcast needs fresh radar and frames at least 30 minutes later; T2 needs forecasts and their observations"
    )
