"""What a tool works with."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from agentrun.episode.budget import Account, add
from agentrun.episode.interface import ErrorCode, Json, ToolError
from agentrun.ledger.chain import Ledger
from agentrun.ledger.events import ArtifactEvent, ClaimEvent, ReplyEvent, StopEvent
from agentrun.ledger.record import Artifact, CaseRecord, FiledClaim, artifact_id
from agentrun.ledger.verifier import Verifier
from benchmark.contracts.claims import Claim
from benchmark.contracts.findings import Finding
from benchmark.contracts.objects import SourceCard
from benchmark.contracts.products import Product
from benchmark.contracts.protocol import BudgetName, Charge, Protocol, Terms
from benchmark.contracts.snapshot import NoSuchObject, Snapshot
from benchmark.contracts.task import Mode, Outcome, Task
from benchmark.tracks.contract import Submission

ProductT = TypeVar("ProductT", bound=Product)
Service = Callable[[Json], Json]
_MADE_BY = {
    "evidence": "fetch",
    "measurement": "statistics",
    "probability_grid": "run_nowcast",
    "distribution": "blend",
    "threat_probabilities": "nowcast_threats or threat_probabilities",
    "exposure": "exposure",
    "decision_cards": "cost_loss",
}


@dataclass(frozen=True)
class Case:
    """Everything that determines an episode, apart from the participant's calls."""

    tasks: Sequence[Task]
    snapshot: Snapshot
    """The twin's, if the case has a fault."""
    protocol: Protocol = field(default_factory=Protocol)
    budget: BudgetName = "standard"
    mode: Mode = "oracle"
    seed: int = 0
    terms: Terms = field(default_factory=Terms)
    handed: Mapping[int, Sequence[Claim]] = field(default_factory=dict)
    """The standard claims of Oracle-Upstream mode, by the task's position."""
    services: Mapping[str, Service] = field(default_factory=dict)
    """What lies outside the episode, such as `expert` and `memory`. The ledger records each reply."""


@dataclass(frozen=True)
class Closure:
    """How one task ended."""

    task: Task
    outcome: Outcome
    reason: str = ""
    submission: Submission[Any] | None = None
    findings: tuple[Finding, ...] = ()
    confidence: float | None = None
    relied_on: tuple[str, ...] = ()
    """The sources under the answer."""


class Workspace:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.snapshot = case.snapshot
        self.protocol = case.protocol
        budget = case.protocol.budget_for(case.budget, tasks=len(case.tasks), factor=case.terms.budget)
        self.account = Account(case.protocol, case.terms, budget)
        self.ledger = Ledger()
        self.record = CaseRecord()
        self.verifier = Verifier(case.snapshot, case.protocol, self.record)
        self.closures: list[Closure] = []
        self.written: list[str] = []
        """The claims written during the open task."""
        self.recorded_replies: deque[Json] = deque()
        self.artifact_bytes = 0
        self.token_reports = 0
        self.begin_call("", Charge())

    @property
    def position(self) -> int:
        return len(self.closures)

    @property
    def task(self) -> Task:
        return self.case.tasks[self.position]

    def begin_call(self, tool: str, charge: Charge) -> None:
        self.tool = tool
        self.charge = charge
        self.basket: set[str] = set()

    def refusal(self, message: str, remedy: str, code: ErrorCode = "bad_arguments") -> ToolError:
        """Says what would work, except under protocol 1, whose stored ledgers hold the message alone."""
        return ToolError(f"{message}. {remedy}" if self.protocol.format > 1 else message, code)

    def card(self, source: str) -> SourceCard:
        try:
            return self.snapshot.card(source)
        except NoSuchObject:
            names = ", ".join(dict.fromkeys(name for name, _ in self.snapshot.series()))
            message = f"there is no source {source!r}; list_sources names them"
            raise self.refusal(message, f"There are: {names}", "not_found") from None

    def buy(self, source: str) -> SourceCard:
        """Call this before reading a source. The price is charged only if the tool then succeeds."""
        card = self.card(source)
        if source not in self.account.bought | self.basket:
            charge = add(self.charge, self.account.source_price(card))
            self.account.require(charge)
            self.charge = charge
            self.basket.add(source)
        return card

    def get(self, artifact: str, kind: type[ProductT]) -> ProductT:
        if artifact not in self.record.artifacts:
            raise self.refusal(
                f"there is no artifact {artifact!r} in this episode", self._held(kind), "not_found"
            )
        product = self.record.artifacts[artifact].product
        if not isinstance(product, kind):
            wanted = getattr(kind, "kind", kind.__name__)
            raise self.refusal(
                f"{artifact} is of the kind {product.kind}, and this needs {wanted}", self._held(kind)
            )
        return product

    def _held(self, kind: type[Product]) -> str:
        names = [
            name for name, artifact in self.record.artifacts.items() if isinstance(artifact.product, kind)
        ]
        if names:
            return f"These would fit: {', '.join(names[-10:])}"
        return (
            f"Give the `artifact` that {_MADE_BY.get(getattr(kind, 'kind', ''), 'an earlier call')} returns"
        )

    def require_claims(self, names: Iterable[str]) -> Mapping[str, FiledClaim]:
        """The claims that the open task may read, which must include these."""
        readable = self.record.claims_open_to(self.task.track)
        if unknown := [name for name in names if name not in readable]:
            message = f"there is no claim {unknown[0]!r} that this track may read"
            raise self.refusal(message, f"It may read: {', '.join(readable) or 'none yet'}", "not_found")
        return readable

    def existing(self, artifacts: Sequence[str]) -> Sequence[str]:
        for name in artifacts:
            self.get(name, Product)  # type: ignore[type-abstract]
        return artifacts

    def keep(self, product: Product, inputs: Iterable[str] = (), *, traced: bool = True) -> Json:
        """Files a product, and returns its id and summary. Pass `traced=False` for the participant's numbers."""
        inputs = tuple(dict.fromkeys(inputs))
        traced = traced and all(self.record.artifacts[name].traced for name in inputs)
        name = artifact_id(self.case.seed, product.kind, product.content(), inputs, traced)
        summary = product.summary()
        if name not in self.record.artifacts:
            self.record.artifacts[name] = Artifact(name, product, self.tool, inputs, traced)
            self.artifact_bytes += product.array_bytes
            self.ledger.write(
                ArtifactEvent(
                    type="artifact", id=name, kind=product.kind, tool=self.tool, inputs=inputs, traced=traced
                )
            )
        return {"artifact": name, "kind": product.kind, **summary}

    def drop_artifacts(self) -> None:
        """Frees the memory of an episode that is closed and scored. Its brief and its ledger stay."""
        self.record.artifacts.clear()
        self.closures[:] = [replace(closure, submission=None) for closure in self.closures]
        self.artifact_bytes = 0

    def file_claim(self, claim: Claim, *, handed: bool = False) -> str:
        name = f"c{len(self.record.claims) + 1}"
        findings = () if handed else tuple(self.verifier.check_claim(name, claim))
        self.record.claims[name] = FiledClaim(name, claim, self.task.track, handed, findings)
        body = claim.model_dump(mode="json", exclude_defaults=True)
        self.ledger.write(ClaimEvent(type="claim", id=name, claim=body, track=self.task.track, handed=handed))
        if not handed:
            self.written.append(name)
        return name

    def ask(self, service: str, request: Json, default: Service | None = None) -> Json:
        """A replay takes the recorded reply, since the world outside has moved on.

        `default` answers if the case has no such service.
        """
        if self.recorded_replies:
            reply = self.recorded_replies.popleft()
        elif service in self.case.services:
            reply = self.case.services[service](request)
        else:
            reply = default(request) if default else {"unavailable": True}
        self.ledger.write(ReplyEvent(type="reply", service=service, reply=reply))
        if reply.get("unavailable"):
            raise ToolError(f"this episode has no {service}", "not_found")
        return reply

    def close_task(self, closure: Closure) -> None:
        self.ledger.write(
            StopEvent(
                type="stop",
                task=self.position,
                outcome=closure.outcome,
                reason=closure.reason,
                confidence=closure.confidence,
                relied_on=closure.relied_on,
            )
        )
        self.closures.append(closure)
        self.written = []
