"""A built suite, and the recipe that it is built by."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from benchmark.contracts.base import Record, digest
from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import PROTOCOL_2, Protocol
from benchmark.evidence.folders import CubeFolder
from benchmark.tasks.episodes import group_tasks, spread
from benchmark.tasks.posed import Mapper, PosedSet, PosedTask, TaskCounts, count_tasks
from benchmark.tasks.selection import Progress, Selection

SPLITS = ("train", "dev", "test")
INDEX = "suite.json"
"""In a suite's folder, while its cubes are as it describes them."""
SECRET_DRAWS_FROM = 10**18
"""A smaller draw could be found by trying each in turn."""


class SplitCard(TaskCounts):
    by_track: dict[str, TaskCounts]
    conditions: dict[str, int]
    """Of the tasks on T1, T2 and T3: how many are clean, look-alikes and faulty."""


class SuiteCard(Record):
    summary: str
    simulated: bool
    public_truth: bool = True
    """Anyone can obtain the outcomes, so its test split is hidden on trust alone."""
    limits: tuple[str, ...]
    credits: tuple[str, ...] = ()
    """Each producer's citation and terms."""
    gaps: dict[str, int] = {}
    """By event: how many things the archives lacked. The lock names them."""
    splits: dict[str, SplitCard]


class Suite(Record):
    format: Literal["wrb-suite-1"] = "wrb-suite-1"
    name: str
    """With its draw, if it is not the suite's own, as in `sim-1-draw-7`."""
    digest: str
    card: SuiteCard
    protocol: Protocol
    cubes: dict[str, CubeFolder]
    tasks: tuple[PosedTask, ...]

    def select(self, selection: Selection) -> PosedSet:
        """The tasks of one split, dev by default, spread over all its families if there is a limit."""
        [split] = selection.splits or ["dev"]
        if split not in self.card.splits:
            raise Refusal(f"{self.name} has no split {split!r}; it has: {', '.join(self.card.splits)}")
        if selection.sample != "all" and not any(cube.sample for cube in self.cubes.values()):
            raise Refusal(f"{self.name} is not divided into samples")
        tasks = [
            t
            for t in self.tasks
            if t.split == split
            and (not selection.tracks or t.track in selection.tracks)
            and selection.sample in ("all", self.cubes[t.cube_id].sample)
        ]
        groups = group_tasks(tasks, selection.mode, self.protocol.format)
        if not (tasks := spread(groups, selection.limit or len(groups))):
            raise Refusal(f"{self.name} has no such tasks in {split}")
        return PosedSet(
            title=", ".join([self.name, split, *selection.tracks, *{selection.sample} - {"all"}]),
            protocol=self.protocol,
            cubes={name: self.cubes[name] for name in {task.cube_id for task in tasks}},
            tasks=tuple(tasks),
            suite_digest=self.digest,
        )


@dataclass(frozen=True)
class Build:
    """What a recipe is asked for, and works with."""

    folder: Path
    """For its cubes."""
    draw: int = 0
    origin: Path | None = None
    """A folder that holds the input files, which then need no download."""
    mapper: Mapper = map
    progress: Progress = lambda *_: None
    events: int = 0
    lock: Path | None = None
    archives: Mapping[str, str] = field(default_factory=dict)
    """Of a recipe over the archives: how many events, another build's lock, and the archives' addresses."""


class Contents(NamedTuple):
    cubes: Sequence[CubeFolder]
    tasks: Sequence[PosedTask]
    checksums: Sequence[str] = ()
    """Of the input files."""
    gaps: Mapping[str, int] = {}


class Recipe(ABC):
    name: ClassVar[str]
    summary: ClassVar[str]
    limits: ClassVar[tuple[str, ...]]
    credits: ClassVar[tuple[str, ...]] = ()
    on_demand: ClassVar[bool] = False
    """It needs no download, so whoever asks for it builds it."""
    has_draws: ClassVar[bool] = False
    has_events: ClassVar[bool] = False
    """It is built to a chosen size, and keeps the events of earlier builds."""
    protocol: ClassVar[Protocol] = PROTOCOL_2

    @abstractmethod
    def contents(self, build: Build) -> Contents: ...

    def name_of(self, draw: int) -> str:
        if draw and not self.has_draws:
            raise Refusal(f"{self.name} is real weather, and has no other draw")
        if draw >= SECRET_DRAWS_FROM:  # Cubes, task sets and boards show the name.
            return f"{self.name}-secret-{digest(self.name, draw)[:8]}"
        return f"{self.name}-draw-{draw}" if draw else self.name

    def suite(self, contents: Contents, draw: int = 0) -> Suite:
        """The digest covers the protocol, the inputs, and each task's identity, split and hidden fault."""
        cubes, tasks, checksums, gaps = contents
        identities = (
            (posed.id, posed.split, hidden and (hidden.seed, hidden.fault, hidden.series))
            for posed in sorted(tasks, key=lambda posed: posed.id)
            for hidden in [posed.task.hidden]
        )
        by_split = {
            split: own for split in SPLITS if (own := [task for task in tasks if task.split == split])
        }
        return Suite(
            name=self.name_of(draw),
            digest=digest(self.name, draw, self.protocol.sha256, *sorted(checksums), *identities),
            card=SuiteCard(
                summary=self.summary,
                simulated=any(cube.simulated for cube in cubes),
                public_truth=draw < SECRET_DRAWS_FROM,
                limits=self.limits,
                credits=self.credits,
                gaps=dict(gaps),
                splits={split: _split_card(own) for split, own in by_split.items()},
            ),
            protocol=self.protocol,
            cubes={cube.name: cube for cube in cubes},
            tasks=tuple(tasks),
        )


def _split_card(tasks: Sequence[PosedTask]) -> SplitCard:
    states = Counter(t.task.hidden.state for t in tasks if t.task.hidden and t.track in ("T1", "T2", "T3"))
    counts = count_tasks(tasks)
    by_track = {track: count_tasks([t for t in tasks if t.track == track]) for track in counts.tracks}
    return SplitCard(**dict(counts), by_track=by_track, conditions=dict(sorted(states.items())))
