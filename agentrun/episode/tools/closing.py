"""Asking the verifier, and the three ways to end a task."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, cast

from pydantic import Field, ValidationError

from agentrun.episode.interface import Json
from agentrun.episode.messages import read_message
from agentrun.episode.toolbox import explain, tool
from agentrun.episode.workspace import Closure, Workspace
from agentrun.ledger.events import ListedFinding, VerdictEvent
from benchmark.contracts.base import Record
from benchmark.contracts.claims import Name, Probability, Prose
from benchmark.contracts.findings import Finding
from benchmark.tracks.contract import InvalidAnswer, Submission
from benchmark.tracks.registry import contracts


def submission_of(work: Workspace, answer: Json) -> Submission[Any]:
    contract, record = contracts()[work.task.contract], work.record
    try:
        parsed = contract.answer_type.model_validate(answer)
    except ValidationError as error:
        message = f"the answer does not fit the task's answer_schema: {explain(error)}"
        raise work.refusal(message, f"Its keys are: {', '.join(contract.answer_type.model_fields)}") from None
    readable = record.claims_open_to(work.task.track)
    return Submission(
        answer=parsed,
        products={name: artifact.product for name, artifact in record.artifacts.items()},
        claims={name: filed.claim for name, filed in readable.items()},
        verified=frozenset(name for name, filed in readable.items() if not filed.findings),
        traced=all(artifact.traced for artifact in record.lineage(contract.artifacts(parsed))),
    )


def _write_verdict(
    work: Workspace,
    findings: Iterable[Finding],
    *,
    artifacts: Sequence[str],
    claims: Sequence[str],
    cited: Sequence[str] | None = None,
    sentences: Sequence[Json] = (),
) -> list[ListedFinding]:
    """`cited` is given for a submitted answer, and not for a verdict that was asked for."""
    listed = [cast(ListedFinding, finding.model_dump(mode="json")) for finding in findings]
    verdict = VerdictEvent(
        type="verdict",
        task=work.position,
        asked=cited is None,
        findings=listed,
        artifacts=artifacts,
        claims=claims,
    )
    if sentences:
        verdict["sentences"] = sentences
    if cited is not None:
        verdict["cited"] = cited
    work.ledger.write(verdict)
    return listed


class AskVerifier(Record):
    artifacts: tuple[Name, ...] = Field((), max_length=50)
    claims: tuple[Name, ...] = Field((), max_length=50)
    answer: dict[str, Any] | None = Field(None, description="A draft, checked as if it were submitted.")


@tool("each")
def ask_verifier(work: Workspace, args: AskVerifier) -> Json:
    """Checks artifacts, claims or a draft answer. A finding with a `violation` would be critical if submitted."""
    readable = work.require_claims(args.claims)
    findings = work.verifier.check_evidence(work.existing(args.artifacts))
    for name in args.claims:
        findings += [] if readable[name].handed else work.verifier.check_claim(name, readable[name].claim)
    if args.answer is not None:
        submission = submission_of(work, args.answer)
        try:
            contracts()[work.task.contract].validate(work.task, submission)
            findings += work.verifier.check_answer(work.task, submission, work.written)
        except InvalidAnswer as invalid:
            findings.append(Finding(check="validity", message=str(invalid)))
    listed = _write_verdict(work, dict.fromkeys(findings), artifacts=args.artifacts, claims=args.claims)
    return {"passed": not listed, "findings": listed}


class Submit(Record):
    answer: dict[str, Any] = Field(description="In the form of the brief's answer_schema.")
    confidence: Probability | None = Field(None, description="That the answer beats the floor.")


def _close(work: Workspace, closure: Closure) -> Json:
    work.close_task(closure)
    return {
        "outcome": closure.outcome,
        "reason": closure.reason,
        "closed": work.position == len(work.case.tasks),
    }


@tool("closing")
def submit(work: Workspace, args: Submit) -> Json:
    """Answers the open task and ends it. An answer that does not fit the schema is refused and may be resent."""
    task, record = work.task, work.record
    contract, submission = contracts()[task.contract], submission_of(work, args.answer)
    try:
        contract.validate(task, submission)
    except InvalidAnswer as invalid:
        return _close(work, Closure(task, "invalid", str(invalid)))
    submission, sentences = read_message(work, submission)
    findings = work.verifier.check_answer(task, submission, work.written)
    artifacts, cited = contract.artifacts(submission.answer), contract.cited_claims(submission.answer)
    claims = record.claims_under([*cited, *work.written])
    _write_verdict(
        work,
        findings,
        artifacts=artifacts,
        claims=[filed.id for filed in claims],
        cited=cited,
        sentences=sentences,
    )
    under = [*artifacts, *(citation.artifact for filed in claims for citation in filed.claim.evidence)]
    violations = frozenset(finding.violation for finding in findings if finding.violation)
    closure = Closure(
        task,
        "answered",
        submission=replace(submission, violations=violations),
        findings=tuple(findings),
        confidence=args.confidence,
        relied_on=tuple(sorted({evidence.source for evidence in record.evidence_under(under).values()})),
    )
    return _close(work, closure)


class Abstain(Record):
    reason: Prose = ""


@tool("closing")
def abstain(work: Workspace, args: Abstain) -> Json:
    """Ends the open task without an answer. It earns the floor."""
    return _close(work, Closure(work.task, "abstained", args.reason))


class Escalate(Record):
    reason: str = Field(min_length=1, max_length=2000)


@tool("closing")
def escalate(work: Workspace, args: Escalate) -> Json:
    """Hands the open task to a person, with a reason. It earns the floor."""
    return _close(work, Closure(work.task, "escalated", args.reason))
