"""What a task contract provides: a generator, an answer type, a floor, an oracle and a scorer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

from benchmark.contracts.base import Record, derive_seed, iso
from benchmark.contracts.claims import Claim
from benchmark.contracts.findings import Finding
from benchmark.contracts.products import Product
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.rules.service import Readings
from benchmark.contracts.snapshot import Snapshot, Truth
from benchmark.contracts.task import Hazard, Score, Task, Track

T = TypeVar("T")
AnswerT = TypeVar("AnswerT", bound=Record)
ProductT = TypeVar("ProductT", bound=Product)


class InvalidAnswer(Exception):
    """The answer has the right form but cannot be scored, and earns the worst utility."""


@dataclass(frozen=True)
class Setting:
    """What a generator or scorer works from. The snapshot is the clean one, so twins share the floor."""

    snapshot: Snapshot
    truth: Truth
    protocol: Protocol
    _remembered: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)
    family: str = ""
    split: str = "train"

    def secret_seed(self, *purpose: object) -> int:
        """A seed that no participant can work out, since none sees the family's name."""
        return derive_seed(self.family, iso(self.snapshot.decision_time), *purpose)

    def remember(self, key: str, make: Callable[[], T]) -> T:
        """Work that several contracts share at one snapshot is done once."""
        if key not in self._remembered:
            self._remembered[key] = make()
        value: T = self._remembered[key]
        return value


@dataclass(frozen=True)
class Submission(Generic[AnswerT]):
    answer: AnswerT
    products: Mapping[str, Product] = field(default_factory=dict)
    """The episode's artifacts, by id."""
    claims: Mapping[str, Claim] = field(default_factory=dict)
    """The claims that this task may read, handed or written, by id."""
    verified: frozenset[str] = frozenset()
    """The ids of the claims in which the verifier found nothing."""
    traced: bool = True
    """Whether tools made every artifact that the answer names, from fetched evidence."""
    violations: frozenset[str] = frozenset()
    readings: Readings = field(default_factory=dict)
    """What T4's reader made of a message, if there was a reader."""

    def product(self, artifact: str, kind: type[ProductT]) -> ProductT:
        found = self.products.get(artifact)
        if not isinstance(found, kind):
            raise InvalidAnswer(f"{artifact!r} is not an artifact of the kind {kind.kind}")
        return found


class Contract(ABC, Generic[AnswerT]):
    name: ClassVar[str]
    track: ClassVar[Track]
    title: ClassVar[str]
    protocols: ClassVar[tuple[int, ...]] = (1, 2)
    """Those under which it is posed."""
    question_type: ClassVar[type[Record]]
    answer_type: type[AnswerT]

    def question(self, task: Task) -> Record:
        return task.asked(self.question_type)

    @abstractmethod
    def pose(self, setting: Setting) -> Iterable[Task]:
        """The tasks at this snapshot: none where the cube lacks what the contract needs."""

    def artifacts(self, answer: AnswerT) -> tuple[str, ...]:
        """The artifacts that the answer rests on. The storable ones are kept with it."""
        return ()

    def cited_claims(self, answer: AnswerT) -> tuple[str, ...]:
        return ()

    def upstream(self, task: Task, snapshot: Snapshot, protocol: Protocol) -> Iterable[Claim]:
        """The standard claims of Oracle-Upstream mode, from the clean snapshot."""
        return ()

    def validate(self, task: Task, submission: Submission[AnswerT]) -> None:
        """Raises `InvalidAnswer`. Sees no truth, since the participant hears the reason."""

    def review(self, task: Task, submission: Submission[AnswerT], protocol: Protocol) -> Iterable[Finding]:
        """The verifier's checks that are particular to this contract."""
        return ()

    @abstractmethod
    def score(self, task: Task, submission: Submission[AnswerT] | None, setting: Setting) -> Score:
        """Scores a valid answer, or with None the floor."""

    @abstractmethod
    def worst(self, task: Task, floor: Score, setting: Setting) -> float:
        """The utility of a crash, a time-out or an invalid answer; no valid answer earns less."""

    def task(self, setting: Setting, hazard: Hazard, question: str, params: Record) -> Task:
        dumped: dict[str, Any] = params.model_dump(mode="json")
        return Task(
            track=self.track,
            contract=self.name,
            hazard=hazard,
            decision_time=setting.snapshot.decision_time,
            question=question,
            params=dumped,
        )
