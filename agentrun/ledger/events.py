"""The events of ledger format 1, as a union tagged by `type`. Each is exactly the JSON of its entry."""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, get_args, get_type_hints

from typing_extensions import TypedDict

from benchmark.contracts.findings import Violation
from benchmark.contracts.task import Mode, Outcome, Track

_Json = dict[str, Any]
"""Its form belongs to a tool, a contract or a service, and not to the ledger."""


class _Frame(TypedDict, total=False):
    """The ledger adds these as it writes: its format, the entry's number, and the hash of the entry before."""

    v: int
    seq: int
    prev: str


class OpenEvent(_Frame):
    type: Literal["open"]
    mode: Mode
    budget: dict[str, float]
    tasks: int


class TaskEvent(_Frame):
    type: Literal["task"]
    position: int
    task: _Json


class CallEvent(_Frame):
    type: Literal["call"]
    tool: str
    arguments: _Json
    task: int


class ReplyEvent(_Frame):
    """What a service, such as memory or an expert, said. A replay takes it from here."""

    type: Literal["reply"]
    service: str
    reply: _Json


class ArtifactEvent(_Frame):
    type: Literal["artifact"]
    id: str
    kind: str
    tool: str
    inputs: Sequence[str]
    traced: bool


class CallError(TypedDict):
    code: str
    message: str


class ResultEvent(_Frame):
    """It has either `error`, or `value`, `charge` and `bought`."""

    type: Literal["result"]
    call: int
    """The `seq` of its call."""
    error: NotRequired[CallError]
    value: NotRequired[_Json]
    charge: NotRequired[dict[str, float]]
    bought: NotRequired[list[str]]


class BeliefEvent(_Frame):
    type: Literal["belief"]
    text: str
    details: _Json


class HealthEvent(_Frame):
    type: Literal["health"]
    source: str
    status: Literal["healthy", "suspect", "corrupt", "expired"]
    probability_faulty: float | None
    reason: str


class ClaimEvent(_Frame):
    type: Literal["claim"]
    id: str
    claim: _Json
    """A `Claim`, less the fields that have their defaults."""
    track: Track
    handed: bool


class ListedFinding(TypedDict):
    """A `Finding`, as JSON."""

    check: str
    message: str
    violation: Violation | None
    subject: str


class VerdictEvent(_Frame):
    type: Literal["verdict"]
    task: int
    asked: bool
    """False for the verdict on a submitted answer, which alone has `cited`."""
    findings: list[ListedFinding]
    artifacts: Sequence[str]
    claims: Sequence[str]
    cited: NotRequired[Sequence[str]]
    sentences: NotRequired[Sequence[dict[str, Any]]]
    """Of a message under protocol 2: each sentence's `Verdict`."""


class DeviationEvent(_Frame):
    type: Literal["deviation"]
    workflow: str
    step: str
    reason: str
    evidence: Sequence[str]
    valid: bool


class MemoryEvent(_Frame):
    """A proposal of an item for memory."""

    type: Literal["memory"]
    task: int
    kind: str
    text: str
    source: str
    bias: float | None


class StopEvent(_Frame):
    type: Literal["stop"]
    task: int
    outcome: Outcome
    reason: str
    confidence: float | None
    relied_on: Sequence[str]


Event = (
    OpenEvent
    | TaskEvent
    | CallEvent
    | ReplyEvent
    | ArtifactEvent
    | ResultEvent
    | BeliefEvent
    | HealthEvent
    | ClaimEvent
    | VerdictEvent
    | DeviationEvent
    | MemoryEvent
    | StopEvent
)
TAGS: dict[type, str] = {kind: get_args(get_type_hints(kind)["type"])[0] for kind in get_args(Event)}
